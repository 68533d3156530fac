import * as z from 'zod';
import type { ConfigText } from '../../text/edit/config-text.js';
import type { Keys } from '../../text/edit/format.js';
import { quoteShell } from '../../util/escape.js';
import type { HostPaths } from '../host-paths.js';
import { isOurCommand, type Launcher } from '../launcher.js';

// The hooks that `connect` puts in Claude Code's settings, and how they are recognised later.

const HOOK_TIMEOUT_SECONDS = 30;

/** A resumed session still has its catalog. */
const HOOK_EVENTS = { SessionStart: { matcher: 'startup|clear|compact' }, SubagentStart: {} } as const;

const groupsSchema = z
  .array(z.object({ hooks: z.array(z.object({ command: z.string().catch('') })) }).catch({ hooks: [] }))
  .catch([]);

export function addHooks(config: ConfigText, { name }: HostPaths, { words, isRelative }: Launcher): void {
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

export function removeHooks(config: ConfigText, { name }: HostPaths): void {
  for (const event of Object.keys(HOOK_EVENTS)) {
    for (let found = findHook(config, event, name); found; found = findHook(config, event, name)) {
      const isAlone = config.get([...found.slice(0, -1), 'length']) === 1;
      config.remove(isAlone ? found.slice(0, -2) : found);
    }
  }
}

export function hookCommands(config: ConfigText, { name }: HostPaths): string[] {
  return Object.keys(HOOK_EVENTS).flatMap((event) => {
    const keys = findHook(config, event, name);
    return keys ? String(config.get([...keys, 'command'])) : [];
  });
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
