import * as z from 'zod';
import type { ConfigText } from '../../text/edit/config-text.js';
import type { Keys } from '../../text/edit/format.js';
import { quoteShell } from '../../util/escape.js';
import { printJson } from '../../util/wording.js';
import type { Hooks } from '../../workspace/host.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type Change, planAfresh, UserFile } from '../file-change.js';
import type { HostPaths } from '../host-paths.js';
import { argumentsOf, hostWords, type Launcher, programWords } from '../launcher.js';
import { openCodePlugin } from './opencode-plugin.js';
import { readSettings, type Setting } from './setting.js';

// The hooks that `connect` gives a host, and how they are recognised later.

const groupsSchema = z
  .array(z.object({ hooks: z.array(z.object({ command: z.string().catch('') })) }).catch({ hooks: [] }))
  .catch([]);

/** For a host whose hooks are entries in the user's files. */
export function hookSettings(host: HostPaths, launcher: Launcher | undefined): Setting[] {
  const { hooks } = host.row;
  if (hooks?.form !== 'settings') return [];
  const add = (config: ConfigText, command: string): void => {
    for (const { name: event, matcher } of Object.values(hooks.events)) {
      const found = findHook(config, event, host);
      const group = { ...(matcher && { matcher }), hooks: [{ type: 'command', command, ...hooks.fields }] };
      if (found) config.set([...found, 'command'], command);
      else config.set(['hooks', event, groupsOf(config, event).length], group);
    }
  };
  const remove = (config: ConfigText): void => {
    for (const { name: event } of Object.values(hooks.events).reverse()) {
      for (let found = findHook(config, event, host); found; found = findHook(config, event, host)) {
        const isAlone = config.get([...found.slice(0, -1), 'length']) === 1;
        config.remove(isAlone ? found.slice(0, -2) : found);
      }
    }
  };
  // The host runs a command once, however many of its files name it.
  return host.hookFiles.map((path) => ({
    path,
    what: 'hooks',
    add: launcher && ((config) => add(config, commandOf(host, launcher))),
    remove,
  }));
}

/** For a host that takes hooks as a whole file. One that does not start Skillfold is someone else's, and is left. */
export function planHookFile(host: HostPaths, workspace: Workspace, launcher: Launcher | undefined): Change[] {
  const [{ hooks }, [path]] = [host.row, host.hookFiles];
  if (!hooks || hooks.form === 'settings' || path === undefined) return [];
  return planAfresh(() => {
    const file = new UserFile(path, 'hooks', workspace, host.tier);
    if (file.text !== '' && !isOurFile(file.text, host)) return [];
    return launcher ? file.planAddition(renderHookFile(host, hooks, launcher), '') : file.planRemoval('');
  });
}

function renderHookFile(host: HostPaths, { form, events, fields }: Hooks, launcher: Launcher): string {
  if (form === 'plugin') return openCodePlugin([...programWords(launcher), ...argumentsFor(host)]);
  const entries = Object.values(events).map(({ name, matcher }) => [
    name,
    [{ type: 'command', matcher, command: commandOf(host, launcher), ...fields }],
  ]);
  return printJson({ version: 1, hooks: Object.fromEntries(entries) });
}

function isOurFile(text: string, { name }: HostPaths): boolean {
  return text.includes(` hook ${name}`) || text.includes(`"hook","${name}"`);
}

/** Whether any of our hooks is there, and the command lines of those that are entries. */
export function readHooks(
  host: HostPaths,
  workspace: Workspace,
): { isThere: boolean; lines: { path: string; line: string }[] } {
  const { form, events = {} } = host.row.hooks ?? {};
  if (form !== 'settings') {
    const isThere = host.hookFiles.some((path) => isOurFile(new UserFile(path, '', workspace, host.tier).text, host));
    return { isThere, lines: [] };
  }
  const lines = host.hookFiles.flatMap((path) => {
    const config = readSettings(path, workspace, host.tier);
    return Object.values(events).flatMap(({ name }) => {
      const keys = findHook(config, name, host);
      return keys ? { path, line: String(config.get([...keys, 'command'])) } : [];
    });
  });
  return { isThere: lines.length > 0, lines };
}

function argumentsFor({ name, tier }: HostPaths): string[] {
  return ['hook', name, ...(tier === 'user' ? ['--user'] : [])];
}

function commandOf(host: HostPaths, launcher: Launcher): string {
  return [...hostWords(launcher), ...argumentsFor(host)].map(quoteShell).join(' ');
}

function groupsOf(config: ConfigText, event: string): z.output<typeof groupsSchema> {
  return groupsSchema.parse(config.get(['hooks', event]));
}

function findHook(config: ConfigText, event: string, { name }: HostPaths): Keys | undefined {
  for (const [group, { hooks }] of groupsOf(config, event).entries()) {
    const index = hooks.findIndex(({ command }) => argumentsOf(command)?.replace(/ --user$/, '') === `hook ${name}`);
    if (index >= 0) return ['hooks', event, group, 'hooks', index];
  }
  return undefined;
}
