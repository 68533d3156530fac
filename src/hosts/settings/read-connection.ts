import type { StampRecorder } from '../../cache/stamps.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { unique } from '../../util/collections.js';
import type { Scope } from '../../workspace/scopes.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { HostPaths } from '../host-paths.js';
import { readHooks } from './hook-entries.js';
import { readSwitch, switchFileOf } from './listing-switch.js';
import { readServer } from './server-entry.js';
import { readSettings } from './setting.js';

/** How a host is set up, as far as that decides what its model is to be given. */
export interface Connection {
  /** The tiers that have a server for this host. Without one, its model is told of shell commands instead of tools. */
  readonly tiers: readonly Scope['tier'][];
  /** The user's hooks run in every project, so a project's own would say all twice. */
  readonly hasUserHooks: boolean;
  readonly isListingOff: boolean;
  readonly ignoredFolders: readonly string[];
}

export function readConnection(hosts: readonly HostPaths[], workspace: Workspace, recorder: StampRecorder): Connection {
  const tiers = hosts.flatMap((host) => {
    const rule = host.row.listing.switch;
    for (const path of [host.mcp.path, ...host.hookFiles, ...(rule ? [switchFileOf(rule, host, workspace).path] : [])])
      recorder.observe(path);
    try {
      const isConnected = readServer(readSettings(host.mcp.path, workspace, host.tier), host).namesHost;
      return {
        tier: host.tier,
        isConnected,
        hasHooks: readHooks(host, workspace).isThere,
        ...readSwitch(host, workspace),
      };
    } catch (error) {
      // The host cannot read such a file either, and says so itself.
      if (!(error instanceof SkillfoldError)) throw error;
      recorder.markIncomplete();
      return [];
    }
  });
  const connected = tiers.filter(({ isConnected }) => isConnected);
  return {
    tiers: connected.map(({ tier }) => tier),
    hasUserHooks: connected.some(({ tier, hasHooks }) => tier === 'user' && hasHooks),
    isListingOff: tiers.find(({ isOff }) => isOff !== undefined)?.isOff ?? false,
    ignoredFolders: unique(tiers.flatMap(({ ignored }) => ignored)),
  };
}
