import { join } from 'node:path';
import type { Environment } from './environment.js';

/** A coding agent that keeps skills of its own, in `skills` under each of these folders. */
export interface Host {
  readonly projectFolder: string;
  readonly userFolder: (environment: Environment) => string;
}

/** The folder that several hosts share. It is searched before any host's own. */
export const SHARED_FOLDER = '.agents';

/** In the order in which their folders are searched. */
export const HOSTS = {
  claude: {
    projectFolder: '.claude',
    userFolder: ({ home, variables }) => variables.CLAUDE_CONFIG_DIR || join(home, '.claude'),
  },
  codex: {
    projectFolder: '.codex',
    userFolder: ({ home, variables }) => variables.CODEX_HOME || join(home, '.codex'),
  },
  gemini: {
    projectFolder: '.gemini',
    userFolder: ({ home, variables }) => join(variables.GEMINI_CLI_HOME || home, '.gemini'),
  },
  cursor: {
    projectFolder: '.cursor',
    userFolder: ({ home }) => join(home, '.cursor'),
  },
  copilot: {
    projectFolder: '.github',
    userFolder: ({ home, variables }) => variables.COPILOT_HOME || join(home, '.copilot'),
  },
  opencode: {
    projectFolder: '.opencode',
    userFolder: ({ home, variables }) => join(variables.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'),
  },
} as const satisfies Record<string, Host>;

/** AIOS was renamed, and projects of both spellings are in use. */
export const AIOS_FOLDERS = ['.aiox-core', '.aios-core'] as const;
