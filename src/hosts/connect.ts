import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Diagnostic, skippedFileWarning } from '../errors/diagnostics.js';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { hasCode, SkillfoldError } from '../errors/skillfold-error.js';
import { companionsOf, withMutex } from '../fs/mutex.js';
import type { RootOptions } from '../registry/roots.js';
import { unique } from '../util/collections.js';
import type { LocationOptions } from '../workspace/environment.js';
import { AGENTS_MD, type ExportName, HOST_NAMES, type HostName, isHostName, TARGETS } from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import { EXPORT_MARKER } from '../workspace/well-known-names.js';
import { openWorkspace, type Workspace, writableScope } from '../workspace/workspace.js';
import { planBlock, planBlockRemoval } from './agents-md.js';
import { HostCopies } from './export/copies.js';
import { exportConfigFor, planExport } from './export/export.js';
import { type HostChange, type HostChanges, joinPlans, removeEmptyFoldersAbove } from './file-change.js';
import { allExportTargets, type ExportTarget, exportTargetOf, hostPathsOf } from './host-paths.js';
import { findLauncher } from './launcher.js';
import { type HostConnection, planConnection } from './plan-connection.js';
import { planSettings } from './settings/plan-settings.js';
import { planStubs } from './stubs/plan-stubs.js';

export interface ConnectOptions extends LocationOptions, RootOptions {
  /** Whose settings to change. Defaults to `project`. */
  readonly tier?: 'project' | 'user';
  /** `false` leaves the user tier out of an export. */
  readonly user?: boolean;
  /** Copy skills into the host's own folder, instead of adding the server. */
  readonly export?: boolean;
  /** Export only the skills that this agent declares. */
  readonly agent?: string;
  /** Replace or remove exported copies that were edited. */
  readonly force?: boolean;
  /** Leave the host's own listing of skills as it is, whatever it costs. */
  readonly keepNative?: boolean;
  /** Report the changes, and make none. */
  readonly dryRun?: boolean;
}

export interface ConnectReport {
  readonly hosts: readonly string[];
  readonly changes: readonly (Omit<HostChange, 'apply'> & { readonly host: string })[];
  /** For each host that is given the server. */
  readonly connections: readonly HostConnection[];
  readonly diagnostics: readonly Diagnostic[];
}

type Plan = HostChanges & { readonly connection?: HostConnection };
type Planner = (name: string, copiesOf: (host: ExportTarget) => HostCopies) => Promise<Plan>;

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
      if (name === AGENTS_MD) {
        const diagnostics = hostPathsOf('gemini', workspace, tier).isInUse ? [NOT_READ_BY_GEMINI] : [];
        return { changes: await planBlock(workspace, { ...options, dirs }), diagnostics };
      }
      if (options.export) {
        const host = exportTargetOf(name as ExportName, workspace, tier);
        return planExport(copiesOf(host), host, workspace, exportConfigFor(workspace, options), options);
      }
      if (isHostName(name))
        return planConnection(hostPathsOf(name, workspace, tier), workspace, { ...options, launcher });
      throw new SkillfoldError('USAGE', `${name} can only be given copies of the skills`, {
        hint: 'Add --export, or connect agents-md.',
      });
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
  const exported = allExportTargets(workspace, tier).flatMap(({ name, skillsFolder }) =>
    isHostName(name) || !existsSync(join(skillsFolder, EXPORT_MARKER)) ? [] : name,
  );
  const all = [...HOST_NAMES, ...(tier === 'project' && !options.export ? [AGENTS_MD] : []), ...exported];
  const planRemoval: Planner = async (name, copiesOf) => {
    if (name === AGENTS_MD) return { changes: planBlockRemoval(workspace), diagnostics: [] };
    const folder = exportTargetOf(name as ExportName, workspace, tier);
    const copies = await planExport(copiesOf(folder), folder, workspace, undefined, options);
    if (options.export || !isHostName(name)) return copies;
    const host = hostPathsOf(name, workspace, tier);
    return joinPlans([copies, await planStubs(host, workspace, false), planSettings(host, workspace, undefined)]);
  };
  // A file that leads outside the project is not the project's to change, and costs no other host.
  return carryOut(target, names.length > 0 ? names : all, options, (name, copiesOf) =>
    planRemoval(name, copiesOf).catch((error) => {
      if (names.length > 0 || !hasCode(error, 'FORBIDDEN_PATH')) throw error;
      return { changes: [], diagnostics: [skippedFileWarning(error.path ?? '', error)] };
    }),
  );
}

export const NOT_ON_PATH: Diagnostic = {
  severity: 'warning',
  code: 'not-on-path',
  message: 'skillfold is neither on PATH nor a dependency of this project, so a host cannot start it yet',
  hint: 'Install it globally; or install it in the project, and connect again.',
};

const NOT_READ_BY_GEMINI: Diagnostic = {
  severity: 'warning',
  code: 'unread-file',
  message: 'Gemini CLI does not read AGENTS.md unless its context.fileName names it',
  hint: 'Use `skillfold connect gemini` for it.',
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
    throw usage(
      `"${unknown}" is not a host`,
      didYouMean(nearNames(shortNameOf(unknown), TARGETS), `Use ${TARGETS.join(', ')}.`),
    );
  }
  if (options.agent !== undefined && !options.export) throw usage('an agent is only for an export', 'Add --export.');
  if (options.keepNative && options.export)
    throw usage("an export is always in the host's own listing", 'Leave out --keep-native.');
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
  let plans: (Plan & { host: string })[] = [];
  const opened: HostCopies[] = [];
  const planAll = async (recovers: boolean): Promise<HostChange[]> => {
    const copiesOf = (host: ExportTarget): HostCopies => {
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
    connections: plans.flatMap(({ connection }) => connection ?? []),
    diagnostics: [...plans, ...opened].flatMap(({ diagnostics }) => diagnostics),
  };
}

/** People type a product's full name, such as claude-code. */
function shortNameOf(product: string): string {
  return /^vs-?code$|copilot/.test(product) ? 'copilot' : product.replace(/-(?:code|cli)$/, '');
}
