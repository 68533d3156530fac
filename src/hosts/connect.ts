import { resolve } from 'node:path';
import { type Diagnostic, type Problem, skippedFile, warningAt } from '../errors/diagnostics.js';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { hasCode, SkillfoldError } from '../errors/skillfold-error.js';
import { companionsOf, withMutex } from '../fs/mutex.js';
import type { RootOptions } from '../registry/roots.js';
import { ConfigText } from '../text/edit/config-text.js';
import { unique } from '../util/collections.js';
import type { LocationOptions } from '../workspace/environment.js';
import { AGENTS_MD, HOST_NAMES, type HostName, TARGETS } from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import { openWorkspace, type Workspace, writableScope } from '../workspace/workspace.js';
import { planBlock, planBlockRemoval } from './agents-md.js';
import { addHooks, removeHooks } from './claude/hook-entries.js';
import { HostCopies } from './copies.js';
import { exportConfigFor, type HostChanges, planExport } from './export.js';
import { type Change, planAfresh, removeEmptyFoldersAbove, UserFile } from './file-change.js';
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

type Planner = (name: string, copiesOf: (host: HostPaths) => HostCopies) => Promise<HostChanges>;

interface ConnectTarget {
  readonly workspace: Workspace;
  readonly scope: Scope;
}

/** Gives coding agents the registry. With no host named, those that are in use. */
export async function connect(names: readonly string[] = [], options: ConnectOptions = {}): Promise<ConnectReport> {
  const target = await open(names, options);
  const {
    workspace,
    scope: { tier },
  } = target;
  const launcher = findLauncher(workspace, tier === 'project' ? 'shared' : 'private');
  const dirs = options.dirs?.map((dir) => resolve(workspace.cwd, dir));
  const report = await carryOut(
    target,
    names.length > 0 ? names : detect(workspace, tier),
    options,
    async (name, copiesOf) => {
      if (name === AGENTS_MD) return { changes: await planBlock(workspace, { ...options, dirs }), diagnostics: [] };
      const host = hostPathsOf(name as HostName, workspace, tier);
      return options.export
        ? planExport(copiesOf(host), host, workspace, exportConfigFor(workspace, options), options)
        : planSettings(host, workspace, launcher);
    },
  );
  const warnings = options.export ? [] : [launcher.isMissing && NOT_ON_PATH, !!dirs?.length && DIRS_NOT_KEPT];
  return { ...report, diagnostics: [...report.diagnostics, ...warnings.filter((warning) => warning !== false)] };
}

/** Undoes `connect`. With no host named, for all. */
export async function disconnect(names: readonly string[] = [], options: ConnectOptions = {}): Promise<ConnectReport> {
  const target = await open(names, options);
  const {
    workspace,
    scope: { tier },
  } = target;
  const all = tier === 'project' && !options.export ? TARGETS : HOST_NAMES;
  const planRemoval: Planner = async (name, copiesOf) => {
    if (name === AGENTS_MD) return { changes: planBlockRemoval(workspace), diagnostics: [] };
    const host = hostPathsOf(name as HostName, workspace, tier);
    const plans = [await planExport(copiesOf(host), host, workspace, undefined, options)];
    if (!options.export) plans.push(planSettings(host, workspace, undefined));
    return {
      changes: plans.flatMap(({ changes }) => changes),
      diagnostics: plans.flatMap(({ diagnostics }) => diagnostics),
    };
  };
  // A file that leads outside the project is not the project's to change, and costs no other host.
  return carryOut(target, names.length > 0 ? names : all, options, (name, copiesOf) =>
    planRemoval(name, copiesOf).catch((error) => {
      if (names.length > 0 || !hasCode(error, 'FORBIDDEN_PATH')) throw error;
      return { changes: [], diagnostics: [{ ...skippedFile(error.path ?? '', error), severity: 'warning' }] };
    }),
  );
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

async function open(names: readonly string[], options: ConnectOptions): Promise<ConnectTarget> {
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
  return { workspace, scope: writableScope(workspace, options.tier === 'user') };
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
  { workspace, scope }: ConnectTarget,
  names: readonly string[],
  { dryRun }: ConnectOptions,
  plan: Planner,
): Promise<ConnectReport> {
  let plans: (HostChanges & { host: string })[] = [];
  const opened: HostCopies[] = [];
  const planAll = async (recovers: boolean): Promise<Change[]> => {
    const copiesOf = (host: HostPaths): HostCopies => {
      const copies = new HostCopies(host, workspace);
      if (recovers && copies.guard.mayRead(copies.folder)) copies.recover();
      opened.push(copies);
      return copies;
    };
    plans = [];
    for (const host of unique(names)) plans.push({ host, ...(await plan(host, copiesOf)) });
    return plans.flatMap(({ changes }) => changes);
  };
  const applyAll = async (): Promise<void> => {
    for (const { apply, action, path } of await planAll(true)) {
      apply();
      if (action === 'remove') removeEmptyFoldersAbove(path, workspace, scope.tier);
    }
  };
  // With nothing to do, the mutex is not taken, so a project that cannot be written gives no error.
  const preview = dryRun ? await planAll(false) : await planAll(false).catch(() => undefined);
  const hasLeftovers = opened.some((copies) => copies.hasLeftovers) || companionsOf(scope.lockFile).length > 0;
  if (!dryRun && (preview?.length !== 0 || hasLeftovers)) await withMutex(scope.lockFile, scope.guard, applyAll);
  return {
    hosts: unique(names),
    changes: plans.flatMap(({ host, changes }) =>
      changes.map(({ path, action, what }) => ({ host, path, action, what })),
    ),
    diagnostics: [...plans, ...opened].flatMap(({ diagnostics }) => diagnostics),
  };
}

/** Adds the server and any hooks; without a launcher, removes them. */
function planSettings(host: HostPaths, workspace: Workspace, launcher: Launcher | undefined): HostChanges {
  const parts = [
    { path: host.mcp.path, what: 'MCP server', add: addServer, remove: removeServer },
    ...(host.hooksFile ? [{ path: host.hooksFile, what: 'hooks', add: addHooks, remove: removeHooks }] : []),
  ];
  let isForeign = false;
  const changes = parts.flatMap(({ path, what, add, remove }) =>
    planAfresh(() => {
      const file = new UserFile(path, what, workspace, host.tier);
      const [added, removed] = [new ConfigText(path, file.text), new ConfigText(path, file.text)];
      if (path === host.mcp.path) isForeign = serverState(added, host) === 'foreign';
      remove(removed, host);
      if (!launcher) return file.planRemoval(removed.text);
      add(added, host, launcher);
      return file.planAddition(added.text, removed.text);
    }),
  );
  return { changes, diagnostics: isForeign ? [warningAt(host.mcp.path, FOREIGN)] : [] };
}

const FOREIGN: Problem = {
  code: 'own-entry',
  message: 'its "skillfold" server was written by hand, so it was left as it is',
  hint: 'Remove that entry to have it managed.',
};
