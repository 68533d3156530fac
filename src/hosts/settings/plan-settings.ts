import { type Problem, warningAt } from '../../errors/diagnostics.js';
import { ConfigText } from '../../text/edit/config-text.js';
import { groupBy } from '../../util/collections.js';
import { READING_TOOLS } from '../../workspace/host-table.js';
import type { Scope } from '../../workspace/scopes.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type HostChange, type HostChanges, replanOnApply, UserFile } from '../file-change.js';
import { type HostPaths, hostPathsOf } from '../host-paths.js';
import { planIgnore } from '../ignore-file.js';
import type { Launcher } from '../launcher.js';
import { findHook, hookSettings, planHookFile } from './hook-entries.js';
import { switchSettings } from './listing-switch.js';
import { readServer, serverSetting } from './server-entry.js';
import { addToList, readSettings, removeFromList, type Setting } from './setting.js';

/** What `connect` wants in a host's settings. */
export interface Wanted {
  readonly launcher: Launcher;
  readonly switchesListing: boolean;
}

const FOREIGN: Problem = {
  code: 'own-entry',
  message: 'its "skillfold" server was written by hand, so it was left as it is',
  hint: 'Remove that entry to have it managed.',
};

/** Adds the server, the hooks, the grants and the listing's switch; with nothing wanted, removes them. */
export function planSettings(host: HostPaths, workspace: Workspace, wanted: Wanted | undefined): HostChanges {
  const { launcher, switchesListing = false } = wanted ?? {};
  const server = readServer(readSettings(host.mcp.path, workspace, host.tier), host);
  const isForeign = server.state === 'foreign';
  const isMarked = switchesListing && ['setting', 'plugin'].includes(host.row.listing.switch?.by ?? '');
  const settings = [
    serverSetting(host, launcher, isMarked),
    ...hookSettings(host, launcher),
    // A grant goes by the server's name, so it would be a grant to whatever that entry starts.
    ...grantSettings(host, launcher !== undefined && !isForeign),
    ...switchSettings(host, workspace, server, switchesListing),
  ];
  const { editor, hooks } = host.row;
  const isProject = host.tier === 'project';
  const ofEditor =
    editor && isProject
      ? planSettings(
          hostPathsOf(editor, workspace, 'project'),
          workspace,
          launcher && { launcher, switchesListing: false },
        )
      : undefined;
  return {
    changes: [
      ...(hooks?.localFile && isProject ? planIgnore(host.folder, launcher ? [hooks.localFile] : [], workspace) : []),
      ...[...groupBy(settings, ({ path }) => path)].flatMap(([path, group]) =>
        planFile(path, group, workspace, host.tier),
      ),
      ...planHookFile(host, workspace, launcher),
      ...(ofEditor?.changes ?? []),
    ],
    diagnostics: [...(isForeign ? [warningAt(host.mcp.path, FOREIGN)] : []), ...(ofEditor?.diagnostics ?? [])],
  };
}

function planFile(path: string, settings: readonly Setting[], workspace: Workspace, tier: Scope['tier']): HostChange[] {
  return replanOnApply(() => {
    const wanted = settings.filter(({ add }) => add);
    const isThere = ({ remove }: Setting): boolean => {
      const config = readSettings(path, workspace, settings[0]?.tier ?? tier);
      const { text } = config;
      remove(config);
      return config.text !== text;
    };
    const what = (wanted.length > 0 ? wanted : settings.filter(isThere)).map((setting) => setting.what).join(', ');
    const file = new UserFile(path, what, workspace, settings[0]?.tier ?? tier);
    const [added, removed] = [new ConfigText(path, file.text), new ConfigText(path, file.text)];
    for (const { remove } of settings.toReversed()) remove(removed);
    if (wanted.length === 0) return file.planRemoval(removed.text);
    for (const { add, remove } of settings) (add ?? remove)(added);
    return file.planAddition(added.text, removed.text);
  });
}

/** The tools that `connect` lets a host run unasked. Other hosts do so for any tool that only reads. */
export function grantedTools({ row, mcp }: HostPaths): string[] {
  return row.allowList || mcp.trustsWholeServers ? READING_TOOLS.map((tool) => row.toolPrefix + tool) : [];
}

function grantSettings(host: HostPaths, isWanted: boolean): Setting[] {
  const [keys, tools] = [host.row.allowList, grantedTools(host)];
  if (!keys) return [];
  return host.hookFiles.map((path) => ({
    path,
    what: 'permissions',
    add: isWanted ? (config) => addToList(config, keys, tools) : undefined,
    remove(config) {
      // The grants are ours only if our prompt hook is there. Otherwise the user added them.
      if (findHook(config, host.row.hooks?.events.prompt?.name ?? '', host)) removeFromList(config, keys, tools);
    },
  }));
}
