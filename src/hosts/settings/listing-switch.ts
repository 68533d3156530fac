import { join, resolve, sep } from 'node:path';
import { isFolder } from '../../fs/paths.js';
import type { ConfigText } from '../../text/edit/config-text.js';
import type { ListingSwitch } from '../../workspace/host.js';
import type { Scope } from '../../workspace/scopes.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type HostPaths, hostPathsOf, nativeFoldersOf } from '../host-paths.js';
import { readServer, type ServerEntry } from './server-entry.js';
import { addToList, listAt, readSettings, removeFromList, type Setting } from './setting.js';

// Switching off a host's own listing of skills, and telling whether it is off.

/** What one tier's files say. */
export interface SwitchState {
  /** Undefined where they leave it to the other tier. */
  readonly isOff?: boolean;
  /** Folders of skills that the host passes over. */
  readonly ignored: readonly string[];
}

export function readSwitch(host: HostPaths, workspace: Workspace): SwitchState {
  const rule = host.row.listing.switch;
  if (!rule) return { ignored: [] };
  const { path, tier } = switchFileOf(rule, host, workspace);
  const config = readSettings(path, workspace, tier);
  if (rule.by === 'plugin') return { isOff: readServer(config, host).ownsListing || undefined, ignored: [] };
  if (rule.by === 'folders') return { ignored: listAt(config, rule.keys).map((folder) => resolve(String(folder))) };
  const value = config.get(rule.keys);
  return { isOff: value === undefined ? undefined : value === rule.value, ignored: [] };
}

/** The file that holds the switch. */
export function switchFileOf(
  rule: ListingSwitch,
  host: HostPaths,
  workspace: Workspace,
): { path: string; tier: Scope['tier'] } {
  if (rule.by === 'folders')
    return { path: join(hostPathsOf(host.name, workspace, 'user').folder, rule.file), tier: 'user' };
  return { path: rule.by === 'budget' ? (host.hookFiles.at(-1) ?? '') : host.mcp.path, tier: host.tier };
}

/** Whether the user has set that key themselves, to any value. It is then theirs to keep. */
export function isSetByUser(host: HostPaths, workspace: Workspace, { ownsListing }: ServerEntry): boolean {
  const rule = host.row.listing.switch;
  if (rule?.by !== 'setting' && rule?.by !== 'budget') return false;
  const value = readSettings(switchFileOf(rule, host, workspace).path, workspace, host.tier).get(rule.keys);
  return value !== undefined && !(value === rule.value && (rule.by === 'budget' || ownsListing));
}

export function switchSettings(
  host: HostPaths,
  workspace: Workspace,
  server: ServerEntry,
  isWanted: boolean,
): Setting[] {
  const rule = host.row.listing.switch;
  if (!rule || rule.by === 'plugin' || isSetByUser(host, workspace, server)) return [];
  const place = { ...switchFileOf(rule, host, workspace), what: 'its own skill listing' };
  if (rule.by === 'folders') {
    // The closing dot tells our entries from the user's.
    const folders = nativeFoldersOf(host, { ...workspace, projectFolders: [workspace.root] }).map(
      (folder) => `${folder}${sep}.`,
    );
    const add = (config: ConfigText): void => addToList(config, rule.keys, folders.filter(isFolder));
    return [
      { ...place, add: isWanted ? add : undefined, remove: (config) => removeFromList(config, rule.keys, folders) },
    ];
  }
  const remove = (config: ConfigText): void => {
    if (config.get(rule.keys) === rule.value) config.remove(rule.keys);
  };
  return [{ ...place, add: isWanted ? (config) => config.set(rule.keys, rule.value) : undefined, remove }];
}
