import { join } from 'node:path';
import { type Diagnostic, warningAt } from '../../errors/diagnostics.js';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { decodeText } from '../../fs/decode.js';
import { companionsOf } from '../../fs/mutex.js';
import { isEntry } from '../../fs/paths.js';
import type { SettingsEdit } from '../../sources/edit-config.js';
import type { LockedItem } from '../../sources/lock.js';
import { formatLock, isSameSource, type Lock, type LockedSource, readLock } from '../../sources/lock.js';
import { readReceipt } from '../../sources/receipt.js';
import { findInvisible } from '../../text/invisible.js';
import { sum } from '../../util/collections.js';
import { listSome, plural } from '../../util/wording.js';
import { BASELINE } from '../../workspace/baseline.js';
import type { SettingsFile } from '../../workspace/settings-file.js';
import { gainsOf } from './audit-content.js';
import { isInPlace } from './installed.js';
import { filesOfItem } from './item-files.js';
import { findEjected, lagOf, mergeEjected } from './merge/ejected.js';
import { withEditsMerged } from './merge/in-place.js';
import type { Conflict } from './merge/merge-files.js';
import { MergeConflict } from './merge/merge-files.js';
import { type ItemChanges, type Plan, planSource } from './plan.js';
import { describeFailure, moveOf, type SourceFailure, type SyncReport } from './report.js';
import { applyPlan, finishSwaps, outdatedGitFiles } from './swap.js';
import type { SyncRun } from './sync-run.js';

export interface ChangeOptions {
  /** Replace local edits, keeping a backup, and accept a source that has become empty. */
  readonly force?: boolean;
  /** Merge upstream's changes into local edits and ejected copies. */
  readonly merge?: boolean;
  /** Report what would change, and change nothing in the project. */
  readonly dryRun?: boolean;
}

/** What one source should become. */
export interface Goal {
  readonly name: string;
  /** Resolves to the lock entry, with its content in the store; or to nothing, for a source that is to go. */
  readonly obtain: () => Promise<LockedSource | undefined>;
  /** Asked under the mutex, since another process may have changed these files during the download. */
  readonly stillApplies: (settings: SettingsFile, lock: Lock) => boolean;
  /** Edits to files that it does not change are no obstacle. */
  readonly keepsEdits?: boolean;
  /** The change to registry.yaml that goes with it. */
  readonly editSettings?: () => SettingsEdit;
}

interface PlanResults {
  readonly plans: Plan[];
  readonly failed: SourceFailure[];
  readonly merged: string[];
  readonly conflicts: Conflict[];
  readonly warnings: Diagnostic[];
}

type Obtained = Goal & { readonly target: LockedSource | undefined };

/**
 * The one pipeline of every command that installs: verify and store the content, record the ETags, swap the
 * installed copies, write the lock. Downloads need no mutex, and a run with nothing to do never takes it.
 */
export async function reconcile(run: SyncRun, goals: readonly Goal[], options: ChangeOptions): Promise<SyncReport> {
  if (options.merge && options.force)
    throw new SkillfoldError('USAGE', 'a merge keeps your edits, and force replaces them', { hint: 'Choose one.' });
  const unreachable: SourceFailure[] = [];
  const obtained: Obtained[] = [];
  const results = await Promise.allSettled(goals.map(async (goal) => ({ ...goal, target: await goal.obtain() })));
  for (const [index, result] of results.entries()) {
    if (result.status === 'fulfilled') obtained.push(result.value);
    else unreachable.push(describeFailure(goals[index]?.name ?? '', result.reason));
  }
  await run.downloader.saveEtags();

  const preview =
    options.dryRun || (!options.merge && obtained.every(({ editSettings }) => !editSettings))
      ? planAll(run, obtained, options)
      : undefined;
  const isDone = preview && (options.dryRun || !hasWork(run, preview));
  const changesBaseline = isBaselineNew(run);
  const outcome = isDone ? preview : await holdAndApply(run, obtained, options, unreachable.length > 0);
  for (const { name, target, isUpToDate } of options.dryRun ? outcome.plans : []) {
    if (target && !isUpToDate) run.target.onPreview?.(name, { content: target, store: run.store });
  }
  if (!options.dryRun && outcome.plans.length > 0) await recordHistory(run, outcome.plans);
  const report = summarise(run, { ...outcome, failed: [...unreachable, ...outcome.failed] });
  const hasChanged = changesBaseline && (options.dryRun || !isBaselineNew(run));
  return hasChanged ? { ...report, changedSources: [BASELINE, ...report.changedSources] } : report;
}

/** Content that was only found in the store, and not fetched, may have been pruned since. */
async function holdAndApply(
  run: SyncRun,
  obtained: readonly Obtained[],
  options: ChangeOptions,
  hasFailures: boolean,
): Promise<PlanResults> {
  await run.store.hold();
  const goals: Obtained[] = [];
  for (const goal of obtained) {
    const isStored = [...(goal.target?.files.values() ?? [])].every(({ sha256 }) => run.store.lists(sha256));
    goals.push(isStored ? goal : { ...goal, target: await goal.obtain() });
  }
  return run.change(() => applyAll(run, goals, options, hasFailures));
}

/** Plans each source and, where `apply` is given, applies it. One that fails costs no other. */
function planAll(
  run: SyncRun,
  goals: readonly Obtained[],
  options: ChangeOptions,
  apply?: (plan: Plan, goal: Goal) => void,
): PlanResults {
  const { settings, lock } = run.readFiles();
  const outcome: PlanResults = { plans: [], failed: [], merged: [], conflicts: [], warnings: [] };
  const ejected = findEjected(run, lock);
  const fail = (name: string, error: unknown): void => {
    outcome.failed.push(describeFailure(name, error));
    if (error instanceof MergeConflict) outcome.conflicts.push(...error.conflicts);
  };
  for (const goal of goals) {
    try {
      if (!goal.stillApplies(settings, lock)) continue;
      const plan = withEditsSettled(
        run,
        planSource(run.layout, goal.name, lock.get(goal.name), goal.target),
        goal,
        options,
      );
      apply?.(plan, goal);
      outcome.plans.push(plan);
      if (options.merge) outcome.merged.push(...mergedItems(plan));
    } catch (error) {
      // Without the mutex, files can move underfoot; the pass that holds it has the last word.
      fail(goal.name, error);
    }
  }
  for (const item of ejected) {
    const target = outcome.plans.find(({ name }) => name === item.source)?.target;
    try {
      if (target && options.merge && mergeEjected(run, item, target, options.dryRun)) outcome.merged.push(item.id);
      else if (target) outcome.warnings.push(...lagOf(run, item, target));
    } catch (error) {
      fail(item.id, error);
    }
  }
  return outcome;
}

function withEditsSettled(
  run: SyncRun,
  plan: Plan,
  { keepsEdits }: Goal,
  { force, merge, dryRun }: ChangeOptions,
): Plan {
  if (plan.edits.length === 0 || force) return plan;
  // Edits that a merge has kept need no other, until upstream changes those files again.
  const { installed, merged = [] } = readReceipt(run.layout.receipt(plan.name), run.layout.guard) ?? {};
  const isSettled = (path: string): boolean =>
    (keepsEdits || merged.includes(path)) && isInPlace(installed?.files.get(path), plan.target?.files.get(path));
  // A link among the edits has no content to carry over.
  if (
    !(merge || plan.edits.every(isSettled)) ||
    !plan.target ||
    plan.edits.some((path) => plan.copy.files.get(path)?.sha256 === '')
  )
    throw localEdits(run, plan);
  return withEditsMerged(run, plan, plan.target, dryRun);
}

function mergedItems({ target, edits, changes }: Plan): string[] {
  const isEdited = (item: LockedItem): boolean => filesOfItem(item, edits).some((path) => edits.includes(path));
  return (target?.items ?? [])
    .filter((item) => changes.updated.includes(item.id) && isEdited(item))
    .map(({ id }) => id);
}

function hasWork(run: SyncRun, { plans, failed }: PlanResults): boolean {
  const { layout, scope } = run;
  const hasLeftovers = isEntry(layout.work) || companionsOf(scope.lockFile).length > 0;
  const lacksGitFiles = plans.length > 0 && outdatedGitFiles(layout, run.readFiles().settings.vendor).length > 0;
  return (
    hasLeftovers ||
    lacksGitFiles ||
    isBaselineNew(run) ||
    failed.length > 0 ||
    plans.some(({ isUpToDate }) => !isUpToDate)
  );
}

function isBaselineNew(run: SyncRun): boolean {
  const { lockFile, guard } = run.scope;
  return run.baseline !== undefined && !isSameSource(readLock(lockFile, guard).get(BASELINE), run.baseline);
}

function applyAll(run: SyncRun, goals: readonly Obtained[], options: ChangeOptions, hasFailures: boolean): PlanResults {
  const { layout, scope } = run;
  const { settings, lock: original } = run.readFiles();
  const lock = new Map(original);
  finishSwaps(run);
  const outcome = planAll(run, goals, options, (plan, goal) => {
    const writeSettings = goal.editSettings?.();
    if (plan.target) for (const write of outdatedGitFiles(layout, settings.vendor)) write();
    // The receipt records which edits a merge has kept, even where upstream had nothing new.
    if (!plan.isUpToDate || (options.merge && plan.edits.length > 0)) applyPlan(run, plan);
    writeSettings?.();
    if (isSameSource(lock.get(plan.name), plan.target)) return;
    if (plan.target) lock.set(plan.name, plan.target);
    else lock.delete(plan.name);
    writeAtomically(scope.lockFile, formatLock(lock), scope.guard);
  });
  if (options.merge) finishSwaps(run);
  // A project that a first baseline finds at fault stays as it is. A later one is locked in any case, so that `check` goes by it.
  if (isBaselineNew(run) && (!hasFailures || readLock(scope.lockFile, scope.guard).has(BASELINE)))
    writeAtomically(scope.lockFile, formatLock(lock), scope.guard);
  return outcome;
}

function localEdits({ scope }: SyncRun, { name, edits }: Plan): SkillfoldError {
  const user = scope.tier === 'user' ? ' --user' : '';
  return new SkillfoldError('LOCAL_EDITS', `local edits in ${plural(edits.length, 'file')}: ${listSome(edits, 3)}`, {
    hint: `See them with \`skillfold diff ${name}${user}\`. Keep them with \`skillfold sync --merge${user}\` or \`skillfold eject NAME${user}\`, or replace them with --force, which keeps a backup.`,
  });
}

/** History only guides `cache prune`, so an install goes on where there is no SQLite to keep it. */
async function recordHistory({ state, scope: { lockFile } }: SyncRun, plans: readonly Plan[]): Promise<void> {
  try {
    const isKnown = (await state.lockFiles()).some(({ path }) => path === lockFile);
    const records = plans
      .filter(({ isUpToDate }) => !isUpToDate || !isKnown)
      .map(({ name, changes: { added, updated, removed } }) => {
        return { lockFile, source: name, added: added.length, updated: updated.length, removed: removed.length };
      });
    await state.record(records);
  } catch (error) {
    if (!hasCode(error, 'SQLITE_UNAVAILABLE')) throw error;
  }
}

function summarise(run: SyncRun, { plans, failed, merged, conflicts, warnings }: PlanResults): SyncReport {
  const { backups, traffic, diagnostics, store } = run;
  const ids = (list: keyof ItemChanges): string[] => plans.flatMap(({ changes }) => changes[list]);
  const digests = plans.flatMap(({ target }) => [...(target?.files.values() ?? [])].map(({ sha256 }) => sha256));
  return {
    added: ids('added'),
    updated: ids('updated'),
    removed: ids('removed'),
    unchanged: ids('unchanged'),
    failed,
    changedSources: plans.filter(({ isUpToDate }) => !isUpToDate).map(({ name }) => name),
    moves: plans.flatMap(({ name, locked, target }) => moveOf(name, locked, target) ?? []),
    gains: plans.flatMap(({ locked, target }) => gainsOf(run, locked, target)),
    merged,
    conflicts,
    ...traffic,
    savedBytes: sum(digests.map((digest) => store.sizeIfOld(digest))),
    backups,
    refreshed: [],
    diagnostics: [...diagnostics, ...warnings, ...plans.flatMap((plan) => warnOfInvisibleText(run, plan))],
  };
}

/** Warns of invisible text in the files that a plan brings in, once for each file. */
function warnOfInvisibleText({ store, layout }: SyncRun, { name, target, copy }: Plan): Diagnostic[] {
  return [...(target?.files ?? [])].flatMap(([path, { sha256 }]) => {
    const bytes = copy.files.get(path)?.sha256 === sha256 ? undefined : store.get(sha256);
    const [first] = findInvisible((bytes && decodeText(bytes)?.text) ?? '');
    const hint = 'Read the file before an agent does, and exclude the item if you distrust it.';
    return first ? [warningAt(join(layout.installed(name), path), { ...first, hint })] : [];
  });
}
