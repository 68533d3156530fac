import * as z from 'zod';
import { quoteShell } from '../core/escape.js';
import type { ConfigText } from './config/config-text.js';
import type { Keys } from './config/format.js';
import { isOurCommand, type Launcher } from './launcher.js';
import type { HostPlace } from './place.js';

// The entries that `connect` puts in a host's settings, and how they are known again.

const SERVER_NAME = 'skillfold';
const HOOK_TIMEOUT_SECONDS = 30;
/** A resumed session still has its catalog. */
const HOOK_EVENTS = { SessionStart: { matcher: 'startup|clear|compact' }, SubagentStart: {} } as const;

const words = z.union([z.string(), z.array(z.string())]).optional();
const serverSchema = z.object({ command: words, args: words });
const groupsSchema = z
  .array(z.object({ hooks: z.array(z.object({ command: z.string().catch('') })) }).catch({ hooks: [] }))
  .catch([]);

/** `foreign` is an entry under our name that someone wrote by hand. It is never changed. */
export function serverState(config: ConfigText, { mcp }: HostPlace): 'absent' | 'ours' | 'foreign' {
  const entry = config.get([mcp.key, SERVER_NAME]);
  if (entry === undefined) return 'absent';
  const { command = [], args = [] } = serverSchema.safeParse(entry).data ?? {};
  return isOurCommand([command, args].flat().join(' '), 'mcp') ? 'ours' : 'foreign';
}

export function addServer(config: ConfigText, place: HostPlace, launcher: Launcher): void {
  const { key, fields, joinsWords } = place.mcp;
  // On Windows a global install is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && launcher.words.length === 1 ? ['cmd', '/c'] : [];
  const [command, ...args] = [...shell, ...launcher.words, 'mcp'];
  const start = joinsWords ? { command: [command, ...args] } : { command, args };
  const state = serverState(config, place);
  if (state === 'absent') config.set([key, SERVER_NAME], { ...fields, ...start });
  if (state === 'ours')
    for (const [field, value] of Object.entries(start)) config.set([key, SERVER_NAME, field], value);
}

export function removeServer(config: ConfigText, place: HostPlace): void {
  if (serverState(config, place) === 'ours') config.remove([place.mcp.key, SERVER_NAME]);
}

export function addHooks(config: ConfigText, { name }: HostPlace, { words, isRelative }: Launcher): void {
  // A hook runs in whichever folder the agent has moved to.
  const start = isRelative ? `node "\${CLAUDE_PROJECT_DIR:-.}/${words.at(-1)}"` : words.map(quoteShell).join(' ');
  const command = `${start} hook ${name}`;
  for (const [event, group] of Object.entries(HOOK_EVENTS)) {
    const found = findHook(config, event, name);
    const hooks = [{ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS }];
    if (found) config.set([...found, 'command'], command);
    else config.set(['hooks', event, groupsOf(config, event).length], { ...group, hooks });
  }
}

export function removeHooks(config: ConfigText, { name }: HostPlace): void {
  for (const event of Object.keys(HOOK_EVENTS)) {
    for (let found = findHook(config, event, name); found; found = findHook(config, event, name)) {
      const isAlone = config.get([...found.slice(0, -1), 'length']) === 1;
      config.remove(isAlone ? found.slice(0, -2) : found);
    }
  }
}

export function hasHooks(config: ConfigText, { name }: HostPlace): boolean {
  return Object.keys(HOOK_EVENTS).some((event) => findHook(config, event, name));
}

function groupsOf(config: ConfigText, event: string): z.output<typeof groupsSchema> {
  return groupsSchema.parse(config.get(['hooks', event]));
}

function findHook(config: ConfigText, event: string, host: string): Keys | undefined {
  for (const [group, { hooks }] of groupsOf(config, event).entries()) {
    const index = hooks.findIndex(({ command }) => isOurCommand(command, `hook ${host}`));
    if (index >= 0) return ['hooks', event, group, 'hooks', index];
  }
  return undefined;
}
