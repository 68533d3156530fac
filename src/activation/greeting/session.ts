import { randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import * as z from 'zod';
import { writeAtomically } from '../../core/atomic-write.js';
import { isRecord } from '../../core/collections.js';
import { readJsonFile } from '../../core/data-file.js';
import { SkillfoldError } from '../../core/errors.js';
import { withMutex } from '../../core/mutex.js';
import type { AiosFiles } from './aios-files.js';
import type { SessionType } from './options.js';
import { detectWorkflow, type Pattern, suggestNext } from './patterns.js';
import type { Persona } from './persona.js';

export interface Session {
  readonly type: SessionType;
  /** Oldest first. */
  readonly commands: readonly string[];
  readonly workflow: string | null;
  /** The ids of the agents that have worked in it, oldest first. */
  readonly agents: readonly string[];
  readonly story: string | null;
}

const STATE_FILE = 'session-state.json';
const FORMAT_VERSION = 1;
const EXPIRY_MS = 60 * 60_000;
/** Of a conversation's messages, and of a session's commands and agents. */
const MOST_RECENT = 10;
const COMMAND = /(?<![\w*])\*([a-z][\w-]*)(?![\w*-])/gi;
const NEW_SESSION: Session = { type: 'new', commands: [], workflow: null, agents: [], story: null };

const stateSchema = z.looseObject({
  lastActivity: z.union([z.number(), z.string().transform((time) => Number(time) || Date.parse(time))]).catch(0),
  workflowActive: z.unknown().optional(),
  lastCommands: z.array(z.unknown()).catch([]),
  agentSequence: z.array(z.unknown()).catch([]),
  currentStory: z.unknown().optional(),
});
type State = z.output<typeof stateSchema>;

/** A conversation decides where there is one. Whatever cannot be read means a new session. */
export function detectSession(
  files: AiosFiles,
  patterns: readonly Pattern[],
  conversation: readonly unknown[] = [],
): Session {
  const state = readState(files);
  const stored = state && isLive(state) ? toSession(state) : NEW_SESSION;
  if (conversation.length === 0) return stored;
  const commands = conversation
    .slice(-MOST_RECENT)
    .flatMap((message) => [...textOf(message).matchAll(COMMAND)].map(([, name = '']) => name.toLowerCase()))
    .slice(-MOST_RECENT);
  const workflow = detectWorkflow(commands, patterns);
  return { ...stored, type: workflow ? 'workflow' : 'existing', commands, workflow };
}

/** Keys that are not ours stay. A corrupt file is moved aside. */
export async function recordCommand(
  files: AiosFiles,
  patterns: readonly Pattern[],
  agent: Pick<Persona, 'id' | 'name'>,
  written: string,
): Promise<void> {
  const command = commandName(written);
  if (command === '')
    throw new SkillfoldError('USAGE', 'there is no command to record', { hint: 'Give its name, such as develop.' });
  const path = files.state(STATE_FILE);
  await withMutex(path, () => {
    const now = Date.now();
    const earlier = readState(files);
    if (!earlier && existsSync(path)) renameSync(path, `${path}.${now}.corrupt`);
    const fresh = {
      sessionId: randomUUID(),
      startTime: now,
      workflowActive: null,
      lastCommands: [],
      agentSequence: [],
      currentStory: null,
    };
    const state =
      earlier?.lastActivity && !isLive(earlier)
        ? { ...earlier, ...fresh }
        : { ...fresh, ...earlier, ...(!earlier?.lastActivity && { lastCommands: [] }) };
    const lastCommands = [...state.lastCommands, command].slice(-MOST_RECENT);
    const isSameAgent = namesIn(state.agentSequence, 'agentId').at(-1) === agent.id;
    const arrival = isSameAgent ? [] : [{ agentId: agent.id, agentName: agent.name, activatedAt: now }];
    // A workflow lasts until a command that leads somewhere in another one, and is no part of it.
    const isIn = ({ key_commands: keys }: Pattern): boolean => keys.includes(command);
    const goesOn =
      patterns.some((pattern) => pattern.name === state.workflowActive && isIn(pattern)) ||
      !patterns.some((pattern) => isIn(pattern) && suggestNext([command], null, [pattern]));
    const updated = {
      formatVersion: FORMAT_VERSION,
      ...state,
      lastActivity: now,
      workflowActive:
        (goesOn && state.workflowActive) || detectWorkflow(namesIn(lastCommands, 'command').map(commandName), patterns),
      lastCommands,
      agentSequence: [...state.agentSequence, ...arrival].slice(-MOST_RECENT),
    };
    writeAtomically(path, `${JSON.stringify(updated, null, 2)}\n`);
  });
}

function readState(files: AiosFiles): State | undefined {
  const path = files.state(STATE_FILE);
  try {
    return existsSync(path) ? readJsonFile(path, stateSchema, files.workspace.settings.limits) : undefined;
  } catch (error) {
    files.warn(path, error);
    return undefined;
  }
}

function isLive({ lastActivity }: State): boolean {
  return Date.now() - lastActivity <= EXPIRY_MS;
}

function toSession({ lastCommands, workflowActive, agentSequence, currentStory: story }: State): Session {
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
function namesIn(entries: readonly unknown[], key: string): string[] {
  return entries.map((entry) => (isRecord(entry) ? entry[key] : entry)).filter((name) => typeof name === 'string');
}

function commandName(written: string): string {
  return /^[\s*]*(\S*)/.exec(written)?.[1]?.toLowerCase() ?? '';
}

function textOf(message: unknown): string {
  if (Array.isArray(message)) return message.map(textOf).join('\n');
  if (isRecord(message)) return textOf(message.content ?? message.text ?? message.message);
  return typeof message === 'string' ? message : '';
}
