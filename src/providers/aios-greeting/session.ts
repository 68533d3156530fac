import { existsSync } from 'node:fs';
import * as z from 'zod';
import { readJsonFile } from '../../text/data-file.js';
import { isRecord } from '../../util/collections.js';
import type { AiosFiles } from './aios-files.js';
import type { SessionType } from './options.js';
import { detectWorkflow, type Pattern } from './patterns.js';

export interface AiosSession {
  readonly type: SessionType;
  /** Oldest first. */
  readonly commands: readonly string[];
  readonly workflow: string | null;
  /** The ids of the agents that have worked in it, oldest first. */
  readonly agents: readonly string[];
  readonly story: string | null;
}

export const STATE_FILE = 'session-state.json';
const MAX_IDLE_MS = 60 * 60_000;
/** The limit on the messages that are examined, and on the commands and agents that are remembered. */
export const MAX_RECENT_ENTRIES = 10;
const COMMAND = /(?<![\w*])\*([a-z][\w-]*)(?![\w*-])/gi;
const NEW_SESSION: AiosSession = { type: 'new', commands: [], workflow: null, agents: [], story: null };

const stateSchema = z.looseObject({
  lastActivity: z.union([z.number(), z.string().transform((time) => Number(time) || Date.parse(time))]).catch(0),
  workflowActive: z.unknown().optional(),
  lastCommands: z.array(z.unknown()).catch([]),
  agentSequence: z.array(z.unknown()).catch([]),
  currentStory: z.unknown().optional(),
});
export type State = z.output<typeof stateSchema>;

/** A conversation, if given, overrides the state file. A missing, expired or unreadable file means a new session. */
export function detectSession(
  files: AiosFiles,
  patterns: readonly Pattern[],
  conversation: readonly unknown[] = [],
): AiosSession {
  const state = readState(files);
  const stored = state && isLive(state) ? toSession(state) : NEW_SESSION;
  if (conversation.length === 0) return stored;
  const commands = conversation
    .slice(-MAX_RECENT_ENTRIES)
    .flatMap((message) => [...textOf(message).matchAll(COMMAND)].map(([, name = '']) => name.toLowerCase()))
    .slice(-MAX_RECENT_ENTRIES);
  const workflow = detectWorkflow(commands, patterns);
  return { ...stored, type: workflow ? 'workflow' : 'existing', commands, workflow };
}

export function readState(files: AiosFiles): State | undefined {
  const path = files.state(STATE_FILE);
  try {
    return existsSync(path) ? readJsonFile(path, stateSchema, files.workspace.guard) : undefined;
  } catch (error) {
    files.warn(path, error);
    return undefined;
  }
}

export function isLive({ lastActivity }: State): boolean {
  return Date.now() - lastActivity <= MAX_IDLE_MS;
}

function toSession({ lastCommands, workflowActive, agentSequence, currentStory: story }: State): AiosSession {
  const commands = namesIn(lastCommands, 'command').map(commandName);
  const type = commands.length === 0 ? 'new' : workflowActive ? 'workflow' : 'existing';
  return {
    type,
    commands,
    workflow: typeof workflowActive === 'string' ? workflowActive : null,
    agents: namesIn(agentSequence, 'agentId'),
    story: typeof story === 'string' ? story : null,
  };
}

/** AIOS writes these lists with plain names in some versions, and with objects in others. */
export function namesIn(entries: readonly unknown[], key: string): string[] {
  return entries.map((entry) => (isRecord(entry) ? entry[key] : entry)).filter((name) => typeof name === 'string');
}

export function commandName(written: string): string {
  return /^[\s*]*(\S*)/.exec(written)?.[1]?.toLowerCase() ?? '';
}

function textOf(message: unknown): string {
  if (Array.isArray(message)) return message.map(textOf).join('\n');
  if (isRecord(message)) return textOf(message.content ?? message.text ?? message.message);
  return typeof message === 'string' ? message : '';
}
