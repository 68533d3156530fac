import * as z from 'zod';
import type { ConfigText } from '../../text/edit/config-text.js';
import type { Keys } from '../../text/edit/format.js';
import { quoteShell } from '../../util/escape.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type HostChange, replanOnApply, UserFile } from '../file-change.js';
import type { HostPaths } from '../host-paths.js';
import { argumentsOf, hostWords, type Launcher } from '../launcher.js';
import template from './opencode-plugin.template.js?raw';
import { listAt, readSettings, type Setting } from './setting.js';

// The hooks that `connect` gives a host, and how they are recognised later.

const entrySchema = z.object({ command: z.string().catch('') }).catch({ command: '' });
const entriesSchema = z.array(entrySchema).catch([]);
const groupsSchema = z.array(z.object({ hooks: entriesSchema }).catch({ hooks: [] })).catch([]);

/** For a host whose hooks are entries in the user's files. */
export function hookSettings(host: HostPaths, launcher: Launcher | undefined): Setting[] {
  const { hooks } = host.row;
  if (!hooks || hooks.form === 'plugin') return [];
  const isFlat = hooks.form === 'flat';
  const add = (config: ConfigText, command: string): void => {
    if (isFlat && config.get(['version']) === undefined) config.set(['version'], 1);
    for (const { name: event, matcher } of Object.values(hooks.events)) {
      const found = findHook(config, event, host);
      const entry = { type: 'command', command, ...hooks.fields };
      const group = { ...(matcher && { matcher }), ...(isFlat ? entry : { hooks: [entry] }) };
      if (found) config.set([...found, 'command'], command);
      else config.set(['hooks', event, listAt(config, ['hooks', event]).length], group);
    }
  };
  const remove = (config: ConfigText): void => {
    for (const { name: event } of Object.values(hooks.events).reverse()) {
      for (let found = findHook(config, event, host); found; found = findHook(config, event, host)) {
        const isAlone = !isFlat && config.get([...found.slice(0, -1), 'length']) === 1;
        config.remove(isAlone ? found.slice(0, -2) : found);
      }
    }
    if (isFlat && config.get(['hooks']) === undefined && config.get(['version']) === 1) config.remove(['version']);
  };
  // The host runs a command once, however many of its files name it.
  return host.hookFiles.map((path) => ({
    path,
    what: 'hooks',
    add: launcher && ((config) => add(config, commandOf(host, launcher))),
    remove,
  }));
}

/** For a host that takes a plugin. One that does not start Skillfold is someone else's, and is left. */
export function planHookFile(host: HostPaths, workspace: Workspace, launcher: Launcher | undefined): HostChange[] {
  const [{ hooks }, [path]] = [host.row, host.hookFiles];
  if (hooks?.form !== 'plugin' || path === undefined) return [];
  return replanOnApply(() => {
    const file = new UserFile(path, 'hooks', workspace, host.tier);
    if (file.text !== '' && !isOurFile(file.text, host)) return [];
    return launcher
      ? file.planAddition(openCodePlugin([...hostWords(launcher), ...argumentsFor(host)]), '')
      : file.planRemoval('');
  });
}

function isOurFile(text: string, { name }: HostPaths): boolean {
  return text.includes(`"hook","${name}"`);
}

/** Whether any of our hooks is there, and the command lines of those that are entries. */
export function readHooks(
  host: HostPaths,
  workspace: Workspace,
): { isThere: boolean; lines: { path: string; line: string }[] } {
  const { form, events = {} } = host.row.hooks ?? {};
  if (form === 'plugin') {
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

export function findHook(config: ConfigText, event: string, { name, row }: HostPaths): Keys | undefined {
  const isOurs = ({ command }: { command: string }): boolean =>
    argumentsOf(command)?.replace(/ --user$/, '') === `hook ${name}`;
  const list = config.get(['hooks', event]);
  if (row.hooks?.form === 'flat') {
    const index = entriesSchema.parse(list).findIndex(isOurs);
    return index < 0 ? undefined : ['hooks', event, index];
  }
  for (const [group, { hooks }] of groupsSchema.parse(list).entries())
    if (hooks.some(isOurs)) return ['hooks', event, group, 'hooks', hooks.findIndex(isOurs)];
  return undefined;
}

/** OpenCode has no command hooks, so it gets a plugin that asks the same questions of `skillfold hook`. */
function openCodePlugin(words: readonly string[]): string {
  return template.replace("['WORDS']", () => JSON.stringify(words));
}
