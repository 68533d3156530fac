import { join, relative } from 'node:path';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { isFile, namesIn, toPosix } from '../fs/paths.js';
import type { Delivery } from '../hosts/delivery.js';
import { listedBy, unconnected } from '../hosts/delivery.js';
import { hostPathsOf, tiersOf } from '../hosts/host-paths.js';
import { findLauncher } from '../hosts/launcher.js';
import { planConnection } from '../hosts/plan-connection.js';
import { openView } from '../hosts/view.js';
import type { Kind } from '../items/kinds.js';
import { SKILL_FILE } from '../items/kinds.js';
import type { Snapshot } from '../registry/snapshot.js';
import { quoteShell } from '../util/escape.js';
import type { HostName } from '../workspace/host-table.js';
import { HOOKED_HOSTS, HOST_NAMES } from '../workspace/host-table.js';
import { commandForTier } from '../workspace/scope-commands.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import { countRoots } from './doctor.js';

/** What a project has, for someone who has only just come to Skillfold. */
export interface Overview {
  /** Without the bundled ones. */
  readonly found: {
    readonly skills: number;
    readonly hidden: number;
    readonly agents: number;
    readonly folders: readonly FoundFolder[];
  };
  readonly hosts: readonly HostOverview[];
  /** The one command to run now. */
  readonly next: string;
  /** The word of that command that the user has to fill in. */
  readonly placeholder?: 'SOURCE' | 'HOST';
}

interface FoundFolder {
  readonly path: string;
  readonly items: number;
}

interface HostOverview extends Pick<Delivery, 'tokensBefore' | 'tokensAfter'> {
  readonly host: string;
  readonly state: 'connected' | 'in use' | 'not found';
  /** How many skills its model is told of on its own, and when connected. */
  readonly skillsBefore: number;
  readonly skillsAfter: number;
}

export async function overview(snapshot: Snapshot, { tier }: Scope): Promise<Overview> {
  const count = (kind: Kind): number => snapshot.winners(kind).filter((item) => item.tier !== 'bundled').length;
  const folders = countRoots(snapshot)
    .filter((root) => root.tier !== 'bundled' && root.items > 0)
    .map(({ path, items }) => ({ path, items }));
  const hidden = snapshot.winners('skill').filter((skill) => skill.hidden).length;
  const found = { skills: count('skill'), hidden, agents: count('agent'), folders };
  const hosts: HostOverview[] = [];
  for (const host of HOST_NAMES) hosts.push(...(await overviewOf(host, snapshot, tier)));

  const waiting = hosts.filter(({ state }) => state === 'in use').map(({ host }) => host);
  const isConnected = hosts.some(({ state }) => state === 'connected');
  const isEmpty = found.skills + found.agents === 0;
  const unread = isEmpty && tier === 'project' ? unreadFolder(snapshot.workspace) : undefined;
  const steps: [boolean, string, Overview['placeholder']?][] = [
    [snapshot.setupDiagnostics.some(({ code }) => code === 'install-outdated'), 'install'],
    [isEmpty && unread !== undefined, `add ${unread}`],
    [isEmpty, 'add SOURCE', 'SOURCE'],
    [waiting.length > 0, `connect ${waiting.join(' ')}`],
    [!isConnected, 'connect HOST', 'HOST'],
  ];
  const [, command, placeholder] = steps.find(([applies]) => applies) ?? [];
  return { found, hosts, next: command ? commandForTier(tier, command) : 'skillfold stats', placeholder };
}

/** Plans a connection without making it. A host whose settings cannot be read is left out; `connect` says why. */
async function overviewOf(host: HostName, snapshot: Snapshot, tier: Scope['tier']): Promise<HostOverview[]> {
  const { workspace } = snapshot;
  const isInUse = tiersOf(host, workspace).some((paths) => paths.isInUse);
  if (!isInUse && !HOOKED_HOSTS.includes(host)) return [];
  try {
    const view = await openView(host, snapshot);
    const launcher = findLauncher(workspace, 'private');
    const { connection } = await planConnection(hostPathsOf(host, workspace, tier), workspace, { launcher });
    const { tokensBefore, tokensAfter, listedByHost, listedByUs } = connection;
    const state = view.connection.tiers.length > 0 ? 'connected' : isInUse ? 'in use' : 'not found';
    const skillsBefore = listedBy(unconnected(view)).length;
    return [{ host, state, skillsBefore, tokensBefore, skillsAfter: listedByHost + listedByUs, tokensAfter }];
  } catch (error) {
    if (error instanceof SkillfoldError) return [];
    throw error;
  }
}

/** A repository of skills keeps them at its top or in `skills`, where no host looks. */
function unreadFolder({ root, cwd }: Workspace): string | undefined {
  const holdsSkills = (folder: string): boolean =>
    namesIn(folder).some((name) => isFile(join(folder, name, SKILL_FILE)));
  const folder = [join(root, 'skills'), root].find(holdsSkills);
  return folder && quoteShell(`./${toPosix(relative(cwd, folder))}`);
}
