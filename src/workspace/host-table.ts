import { join } from 'node:path';
import type { Environment } from './environment.js';

/** Where a host keeps its MCP servers. The file's extension gives its format. */
export interface McpFile {
  /** Of several, the first that exists; else the first. */
  readonly paths: readonly string[];
  /** The key that holds the servers by name. */
  readonly key: string;
  /** What an entry needs beside its command. */
  readonly fields?: Readonly<Record<string, unknown>>;
  /** `command` is one list of words, with no `args` beside it. */
  readonly joinsWords?: boolean;
}

/** A coding agent that keeps skills of its own, in `skills` under its project and user folders. */
export interface Host {
  readonly projectFolder: string;
  readonly userFolder: (environment: Environment) => string;
  /** It prefers skills in the shared folder to those in its own. */
  readonly prefersShared?: boolean;
  /** Paths are relative to the project root. */
  readonly projectMcp: McpFile;
  /** Paths are relative to the user folder. */
  readonly userMcp: (environment: Environment) => McpFile;
  /** The file in either folder that takes hooks. */
  readonly hooksFile?: string;
  /** Files in a project that show it in use, beside its MCP file. */
  readonly signs: readonly string[];
}

/** The folder that several hosts share. It is searched before any host's own. */
export const SHARED_FOLDER = '.agents';

const STDIO = { type: 'stdio' };
const OPENCODE: McpFile = {
  paths: ['opencode.json', 'opencode.jsonc'],
  key: 'mcp',
  fields: { type: 'local' },
  joinsWords: true,
};

/** In the order in which their folders are searched. */
export const HOSTS = {
  claude: {
    projectFolder: '.claude',
    userFolder: ({ home, variables }) => variables.CLAUDE_CONFIG_DIR || join(home, '.claude'),
    projectMcp: { paths: ['.mcp.json'], key: 'mcpServers' },
    userMcp: ({ variables }) => ({
      paths: [variables.CLAUDE_CONFIG_DIR ? '.claude.json' : '../.claude.json'],
      key: 'mcpServers',
    }),
    hooksFile: 'settings.json',
    signs: ['.claude', 'CLAUDE.md'],
  },
  codex: {
    projectFolder: '.codex',
    userFolder: ({ home, variables }) => variables.CODEX_HOME || join(home, '.codex'),
    prefersShared: true,
    projectMcp: { paths: ['.codex/config.toml'], key: 'mcp_servers' },
    userMcp: () => ({ paths: ['config.toml'], key: 'mcp_servers' }),
    signs: ['.codex'],
  },
  gemini: {
    projectFolder: '.gemini',
    userFolder: ({ home, variables }) => join(variables.GEMINI_CLI_HOME || home, '.gemini'),
    projectMcp: { paths: ['.gemini/settings.json'], key: 'mcpServers' },
    userMcp: () => ({ paths: ['settings.json'], key: 'mcpServers' }),
    signs: ['.gemini', 'GEMINI.md'],
  },
  cursor: {
    projectFolder: '.cursor',
    userFolder: ({ home }) => join(home, '.cursor'),
    projectMcp: { paths: ['.cursor/mcp.json'], key: 'mcpServers', fields: STDIO },
    userMcp: () => ({ paths: ['mcp.json'], key: 'mcpServers', fields: STDIO }),
    signs: ['.cursor', '.cursorrules'],
  },
  copilot: {
    projectFolder: '.github',
    userFolder: ({ home, variables }) => variables.COPILOT_HOME || join(home, '.copilot'),
    projectMcp: { paths: ['.vscode/mcp.json'], key: 'servers', fields: STDIO },
    userMcp: () => ({ paths: ['mcp-config.json'], key: 'mcpServers', fields: { type: 'local', tools: ['*'] } }),
    signs: ['.github/copilot-instructions.md', '.github/skills'],
  },
  opencode: {
    projectFolder: '.opencode',
    userFolder: ({ home, variables }) => join(variables.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'),
    projectMcp: OPENCODE,
    userMcp: () => OPENCODE,
    signs: ['.opencode'],
  },
} as const satisfies Record<string, Host>;

export type HostName = keyof typeof HOSTS;
export const HOST_NAMES = Object.keys(HOSTS) as HostName[];
export const AGENTS_MD = 'agents-md';
/** What can be connected. */
export const TARGETS: readonly string[] = [...HOST_NAMES, AGENTS_MD];

/** In a skill's folder: that this is a copy made for a host. In the folder above: which copies were asked for. */
export const EXPORT_MARKER = '.skillfold-export.json';

/** Where the AIOS agent framework installs itself. It was renamed, and both spellings are in use. */
export const AIOS_FOLDERS = ['.aiox-core', '.aios-core'] as const;

/** Where the BMAD workflow framework installs itself, in newer and older versions. */
export const BMAD_FOLDERS = ['_bmad', '.bmad'] as const;
