import { resolve } from 'node:path';
import { type Diagnostic, type Problem, warningAt } from '../errors/diagnostics.js';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import type { RootOptions } from '../registry/roots.js';
import { ConfigText } from '../text/edit/config-text.js';
import { unique } from '../util/collections.js';
import type { LocationOptions } from '../workspace/environment.js';
import { AGENTS_MD, HOST_NAMES, type HostName, TARGETS } from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import { openWorkspace, type Workspace, writableScope } from '../workspace/workspace.js';
import { planBlock, planBlockRemoval } from './agents-md.js';
import { addHooks, removeHooks } from './claude/hook-entries.js';
import { exportConfigFor, type HostChanges, planExport } from './export.js';
import { type Change, UserFile } from './file-change.js';
import { type HostPaths, hostPathsOf } from './host-paths.js';
import { findLauncher, type Launcher } from './launcher.js';
import { addServer, removeServer, serverState } from './server-entry.js';

export interface ConnectOptions extends LocationOptions, RootOptions {
  /** Whose settings to change. Defaults to `project`. */
  readonly tier?: Scope['tier'];
  /** `false` leaves the user tier out of an export. */
  readonly user?: boolean;
  /** Copy skills into the host's own folder, instead of adding the server. */
  readonly export?: boolean;
  /** Export only the skills that this agent declares. */
  readonly agent?: string;
  /** Replace or remove exported copies that were edited. */
  readonly force?: boolean;
  /** Report the changes, and make none. */
  readonly dryRun?: boolean;
}

export interface ConnectReport {
  readonly hosts: readonly string[];
  readonly changes: readonly (Omit<Change, 'apply'> & { readonly host: string })[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Gives coding agents the registry. With no host named, those that are in use. */
export async function connect(names: readonly string[] = [], options: ConnectOptions = {}): Promise<ConnectReport> {
  const { workspace, tier } = await open(names, options);
  const launcher = findLauncher(workspace, tier === 'project' ? 'shared' : 'private');
  const dirs = options.dirs?.map((dir) => resolve(workspace.cwd, dir));
  const report = await carryOut(names.length > 0 ? names : detect(workspace, tier), options, async (name) => {
    if (name === AGENTS_MD) return { changes: await planBlock(workspace, { ...options, dirs }), diagnostics: [] };
    const host = hostPathsOf(name as HostName, workspace, tier);
    return options.export
      ? planExport(host, workspace, exportConfigFor(workspace, options), options.force)
      : planSettings(host, workspace, launcher);
  });
  const warnings = options.export ? [] : [launcher.isMissing && NOT_ON_PATH, !!dirs?.length && DIRS_NOT_KEPT];
  return { ...report, diagnostics: [...report.diagnostics, ...warnings.filter((warning) => warning !== false)] };
}

/** Undoes `connect`. With no host named, for all. */
export async function disconnect(names: readonly string[] = [], options: ConnectOptions = {}): Promise<ConnectReport> {
  const { workspace, tier } = await open(names, options);
  const all = tier === 'project' && !options.export ? TARGETS : HOST_NAMES;
  return carryOut(names.length > 0 ? names : all, options, async (name) => {
    if (name === AGENTS_MD) return { changes: planBlockRemoval(workspace), diagnostics: [] };
    const host = hostPathsOf(name as HostName, workspace, tier);
    const plans = [await planExport(host, workspace, undefined, options.force)];
    if (!options.export) plans.push(planSettings(host, workspace, undefined));
    return {
      changes: plans.flatMap(({ changes }) => changes),
      diagnostics: plans.flatMap(({ diagnostics }) => diagnostics),
    };
  });
}

export const NOT_ON_PATH: Diagnostic = {
  severity: 'warning',
  code: 'not-on-path',
  message: 'skillfold is neither on PATH nor a dependency of this project, so a host cannot start it yet',
  hint: 'Install it globally; or install it in the project, and connect again.',
};

const DIRS_NOT_KEPT: Diagnostic = {
  severity: 'warning',
  code: 'dirs-not-kept',
  message: 'a host will not see the folders given with --dir',
  hint: 'List them under paths: in registry.yaml.',
};

async function open(
  names: readonly string[],
  options: ConnectOptions,
): Promise<{ workspace: Workspace; tier: Scope['tier'] }> {
  const usage = (message: string, hint: string): SkillfoldError => new SkillfoldError('USAGE', message, { hint });
  const unknown = names.find((name) => !TARGETS.includes(name));
  if (unknown !== undefined) {
    throw usage(`"${unknown}" is not a host`, didYouMean(nearNames(unknown, TARGETS), `Use ${TARGETS.join(', ')}.`));
  }
  if (options.agent !== undefined && !options.export) throw usage('an agent is only for an export', 'Add --export.');
  if (names.includes(AGENTS_MD) && (options.export || options.tier === 'user')) {
    throw usage('AGENTS.md belongs to a project, and holds no copies', 'Leave out --user and --export.');
  }
  const workspace = await openWorkspace({ ...options, project: options.tier !== 'user' });
  return { workspace, tier: writableScope(workspace, options.tier === 'user').tier };
}

/** The hosts that the project shows signs of; failing that, those that the user has. */
function detect(workspace: Workspace, tier: Scope['tier']): HostName[] {
  const found = [tier, 'user' as const]
    .map((scope) => HOST_NAMES.filter((name) => hostPathsOf(name, workspace, scope).isInUse))
    .find(({ length }) => length > 0);
  if (found) return found;
  throw new SkillfoldError('NOT_FOUND', 'no host seems to be in use here', {
    hint: `Name one: ${TARGETS.join(', ')}.`,
    candidates: TARGETS,
  });
}

/** Everything is planned before anything is written, so a file that is refused leaves all as they were. */
async function carryOut(
  names: readonly string[],
  { dryRun }: ConnectOptions,
  plan: (name: string) => Promise<HostChanges>,
): Promise<ConnectReport> {
  const plans: (HostChanges & { host: string })[] = [];
  for (const host of unique(names)) plans.push({ host, ...(await plan(host)) });
  if (!dryRun) for (const { apply } of plans.flatMap(({ changes }) => changes)) apply();
  return {
    hosts: unique(names),
    changes: plans.flatMap(({ host, changes }) =>
      changes.map(({ path, action, what }) => ({ host, path, action, what })),
    ),
    diagnostics: plans.flatMap(({ diagnostics }) => diagnostics),
  };
}

/** Adds the server and any hooks; without a launcher, removes them. */
function planSettings(host: HostPaths, workspace: Workspace, launcher: Launcher | undefined): HostChanges {
  const parts = [
    { path: host.mcp.path, what: 'MCP server', add: addServer, remove: removeServer },
    ...(host.hooksFile ? [{ path: host.hooksFile, what: 'hooks', add: addHooks, remove: removeHooks }] : []),
  ];
  const diagnostics: Diagnostic[] = [];
  const changes = parts.flatMap(({ path, what, add, remove }) => {
    const file = new UserFile(path, what, workspace);
    const [added, removed] = [new ConfigText(path, file.text), new ConfigText(path, file.text)];
    if (path === host.mcp.path && serverState(added, host) === 'foreign') diagnostics.push(warningAt(path, FOREIGN));
    remove(removed, host);
    if (!launcher) return file.planRemoval(removed.text);
    add(added, host, launcher);
    return file.planAddition(added.text, removed.text);
  });
  return { changes, diagnostics };
}

const FOREIGN: Problem = {
  code: 'own-entry',
  message: 'its "skillfold" server was written by hand, so it was left as it is',
  hint: 'Remove that entry to have it managed.',
};
