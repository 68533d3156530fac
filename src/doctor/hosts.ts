import { type Diagnostic, errorAt, warningAt } from '../errors/diagnostics.js';
import { hasBlock, openAgentsMd } from '../hosts/agents-md.js';
import { type Delivery, deliveryOf, faultOfListing } from '../hosts/delivery.js';
import { readExportConfig } from '../hosts/export/export.js';
import { joinPlans } from '../hosts/file-change.js';
import { allExportTargets, type ExportTarget, type HostPaths, hostPathsOf } from '../hosts/host-paths.js';
import { missingProgram } from '../hosts/launcher.js';
import { derivedIn } from '../hosts/refresh.js';
import { readHooks } from '../hosts/settings/hook-entries.js';
import { readServer, type ServerEntry } from '../hosts/settings/server-entry.js';
import { readSettings } from '../hosts/settings/setting.js';
import { openView } from '../hosts/view.js';
import type { Snapshot } from '../registry/snapshot.js';
import { plural } from '../util/wording.js';
import { AGENTS_MD, HOST_NAMES, isHostName } from '../workspace/host-table.js';
import { commandForTier, commandIn } from '../workspace/scope-commands.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';

export interface HostCheckup {
  readonly name: string;
  readonly tier: Scope['tier'];
  /** Of `mcp`, `hooks`, `export` and `catalog`. */
  readonly connected: string[];
  /** What its model gets. Absent where the server is not set up for this host. */
  readonly delivery?: Delivery;
  /** Why it should be connected again. */
  readonly outdated?: string;
}

/** Runs a check, and turns its failure into a diagnostic of this path. */
export type Attempt = <Result>(path: string, check: () => Result | Promise<Result>) => Promise<Result | undefined>;

/** The hosts of one tier that are in use or connected. */
export async function checkHosts(
  snapshot: Snapshot,
  scope: Scope,
  attempt: Attempt,
): Promise<{ hosts: HostCheckup[]; diagnostics: Diagnostic[] }> {
  const [{ workspace }, { tier }] = [snapshot, scope];
  const hosts: HostCheckup[] = [];
  const diagnostics: Diagnostic[] = [];
  const exports = allExportTargets(workspace, tier);
  const hasExport = async (target: ExportTarget): Promise<boolean> =>
    (await attempt(target.skillsFolder, () => readExportConfig(target, workspace))) !== undefined;

  for (const host of HOST_NAMES.map((name) => hostPathsOf(name, workspace, tier))) {
    const found = await attempt(host.mcp.path, () => checkSettings(host, snapshot));
    const connected = [...(found?.connected ?? []), ...((await hasExport(host)) ? ['export'] : [])];
    diagnostics.push(...(found?.diagnostics ?? []));
    if (host.isInUse || connected.length > 0) hosts.push({ name: host.name, tier, connected, ...found?.state });
  }
  for (const target of exports)
    if (!isHostName(target.name) && (await hasExport(target)))
      hosts.push({ name: target.name, tier, connected: ['export'] });
  if (tier === 'project' && (await attempt(workspace.root, () => hasBlock(openAgentsMd(workspace)))))
    hosts.push({ name: AGENTS_MD, tier, connected: ['catalog'] });
  return { hosts, diagnostics: [...diagnostics, ...(await staleCopies(workspace, scope))] };
}

/** A hook refreshes stubs by itself, so they are never stale for long. */
export async function staleCopies(workspace: Workspace, scope: Scope): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  for (const { path, kind, plan } of derivedIn(workspace, scope).filter(({ kind }) => kind !== 'stubs')) {
    // What keeps it from being planned, such as a source that is not installed, has its own diagnostic.
    const { changes, diagnostics: found } = await plan(false).catch(() => joinPlans([]));
    diagnostics.push(...found.filter(({ code }) => code === 'edited-copy'));
    if (changes.length === 0) continue;
    const message =
      kind === 'block'
        ? 'its list of skills is out of date'
        : `${plural(changes.length, 'exported skill is', 'exported skills are')} out of date`;
    diagnostics.push(
      warningAt(path, {
        code: 'stale-copy',
        message,
        hint: `Run ${commandIn(scope, workspace, 'install')}.`,
      }),
    );
  }
  return diagnostics;
}

async function checkSettings(
  host: HostPaths,
  snapshot: Snapshot,
): Promise<{ connected: string[]; diagnostics: Diagnostic[]; state: Pick<HostCheckup, 'delivery' | 'outdated'> }> {
  const { workspace } = snapshot;
  const serverOf = (paths: HostPaths): ServerEntry & { path: string } => ({
    path: paths.mcp.path,
    ...readServer(readSettings(paths.mcp.path, workspace, host.tier), paths),
  });
  const server = serverOf(host);
  const servers = [
    server,
    ...(host.row.editor && host.tier === 'project'
      ? [serverOf(hostPathsOf(host.row.editor, workspace, 'project'))]
      : []),
  ];
  const hooks = readHooks(host, workspace);
  const connected = [
    ...(servers.some(({ state }) => state !== 'absent') ? ['mcp'] : []),
    ...(hooks.isThere ? ['hooks'] : []),
  ];
  const diagnostics = deadCommands([...servers, ...hooks.lines], host, workspace);
  if (!server.namesHost) {
    return {
      connected,
      diagnostics,
      state: servers.some(({ state }) => state === 'ours') ? { outdated: 'an earlier release connected it' } : {},
    };
  }
  const view = await openView(host.name, snapshot);
  const delivery = await deliveryOf(view);
  const fault = host.row.listing.switch && !delivery.isListingOff ? faultOfListing(view) : undefined;
  return {
    connected,
    diagnostics,
    state: { delivery, ...(fault && { outdated: `its own listing is on, and ${fault}` }) },
  };
}

/** A server or hook whose program was moved or uninstalled fails at every start of the host, often unseen. */
function deadCommands(
  lines: readonly { path: string; line: string }[],
  { name, tier }: HostPaths,
  workspace: Workspace,
): Diagnostic[] {
  const hint = `Run \`${commandForTier(tier, `connect ${name}`)}\` again.`;
  return [...new Map(lines.map(({ path, line }) => [path, missingProgram(line, workspace, tier)]))].flatMap(
    ([path, program]) =>
      program === undefined
        ? []
        : errorAt(path, { code: 'dead-command', message: `starts ${program}, which is not there`, hint }),
  );
}
