import fastGlob from 'fast-glob';
import { type Problem, warningAt } from '../errors/diagnostics.js';
import { isWithin, namesIn } from '../fs/paths.js';
import { openSnapshot } from '../registry/open-snapshot.js';
import { plural } from '../util/wording.js';
import { resolveSetting } from '../workspace/environment.js';
import { reopenWorkspace, type Workspace } from '../workspace/workspace.js';
import { type Delivery, deliveryOf, faultOfListing } from './delivery.js';
import { type HostChanges, joinPlans } from './file-change.js';
import { type HostPaths, hostPathsOf, nativeFoldersOf, tiersOf } from './host-paths.js';
import type { Launcher } from './launcher.js';
import { isSetByUser, readSwitch } from './settings/listing-switch.js';
import { grantedTools, planSettings } from './settings/plan-settings.js';
import type { Connection } from './settings/read-connection.js';
import { readServer } from './settings/server-entry.js';
import { listAt, readSettings } from './settings/setting.js';
import { planStubs } from './stubs/plan-stubs.js';
import { type HostView, openView } from './view.js';

/** What a connection gives one host. */
export interface HostConnection extends Delivery {
  readonly host: string;
  /** The tools that `connect` lets it run without approval. */
  readonly granted: readonly string[];
  /** What is wrong with the host's own listing. Null where it does well. */
  readonly listingFault: string | null;
  /** What is left for the user to do in the host. */
  readonly next: string | null;
}

interface ConnectionRequest {
  readonly launcher: Launcher;
  readonly keepNative?: boolean;
}

/** Past this, agents cost more than the catalog of a large library. */
const MAX_QUIET_AGENTS = 60;

const UNSCANNED: Problem = {
  code: 'unscanned-folder',
  message: 'only the host reads these skills, so its own listing was left on',
  hint: 'List the folder under paths: in registry.yaml, and connect again.',
};

export async function planConnection(
  host: HostPaths,
  workspace: Workspace,
  { launcher, keepNative }: ConnectionRequest,
): Promise<HostChanges & { connection: HostConnection }> {
  const { name, tier, row } = host;
  const view = await openView(name, await openSnapshot(await reopenWorkspace(workspace, { cwd: workspace.root }), {}));
  const server = readServer(readSettings(host.mcp.path, workspace, tier), host);
  const fault = faultOfListing(view);
  const rule = row.listing.switch;
  const maySwitch = rule !== undefined && server.state !== 'foreign' && !isSetByUser(host, workspace, server);
  const isWanted = fault !== undefined && maySwitch && !keepNative;
  const diagnostics = isWanted ? unscannedFolders(view).map((folder) => warningAt(folder, UNSCANNED)) : [];
  const switchesListing = isWanted && diagnostics.length === 0;
  if (switchesListing && rule.by === 'setting' && tier === 'project')
    diagnostics.push(warningAt(host.mcp.path, sharedSwitch(name)));
  const delivery = await deliveryOf(
    view.with({ tiers: [tier], ...(maySwitch && stateAfter(view, host, switchesListing)) }),
  );
  if (delivery.agents > MAX_QUIET_AGENTS) diagnostics.push(warningAt(host.folder, manyAgents(delivery.agents)));
  const isOurs = server.state !== 'foreign';
  return {
    ...joinPlans([
      planSettings(host, workspace, { launcher, switchesListing }),
      await planStubs(host, workspace, isOurs),
      { changes: [], diagnostics },
    ]),
    connection: {
      host: name,
      granted: isOurs ? grantedTools(host) : [],
      listingFault: fault ?? null,
      next: row.trustStep ?? null,
      ...delivery,
    },
  };
}

/** What the host's settings will say of its listing. The other tier's may have switched it off already. */
function stateAfter(
  { connection, snapshot: { workspace } }: HostView,
  host: HostPaths,
  isSwitched: boolean,
): Partial<Connection> {
  if (host.row.listing.switch?.by === 'folders') {
    const folders = nativeFoldersOf(host, workspace);
    return {
      ignoredFolders: [
        ...connection.ignoredFolders.filter((folder) => !folders.includes(folder)),
        ...(isSwitched ? folders : []),
      ],
    };
  }
  const isOffForUser =
    host.tier === 'project' &&
    connection.tiers.includes('user') &&
    readSwitch(hostPathsOf(host.name, workspace, 'user'), workspace).isOff;
  return { isListingOff: isSwitched || isOffForUser === true };
}

function sharedSwitch(host: string): Problem {
  return {
    code: 'shared-switch',
    message: `this switches off the skill listing of ${host}, which has no local settings. If you commit it, a teammate who lacks Skillfold loses that listing`,
    hint: 'Leave the file uncommitted, have the team install Skillfold, or connect with --keep-native.',
  };
}

function manyAgents(count: number): Problem {
  return {
    code: 'floods-host',
    message: `the host describes ${plural(count, 'agent')} in every request`,
    hint: 'Leave out those that you do not use, with `exclude` on their source or `skillfold disable`.',
  };
}

/** The folders whose skills would be lost with the host's listing. */
function unscannedFolders({ name, row, snapshot: { workspace, roots } }: HostView): string[] {
  const { unscanned = [], pathsKey } = row.listing;
  return tiersOf(name, workspace)
    .flatMap(({ folder, mcp, tier }) => [
      ...fastGlob.sync([...unscanned], { cwd: folder, absolute: true, onlyDirectories: true, suppressErrors: true }),
      ...(pathsKey ? listAt(readSettings(mcp.path, workspace, tier), pathsKey).map(String) : []),
    ])
    .map((path) => resolveSetting(workspace.root, path, workspace.home))
    .filter((folder) => namesIn(folder).length > 0 && !roots.some(({ path }) => isWithin(path, folder)));
}
