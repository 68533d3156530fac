import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { companionsOf } from '../../fs/mutex.js';
import { isEntry } from '../../fs/paths.js';
import type { SettingsEdit } from '../../sources/edit-config.js';
import { formatLock, isSameSource, type Lock, type LockedSource, readLock } from '../../sources/lock.js';
import { BASELINE } from '../../workspace/baseline.js';
import type { SettingsFile } from '../../workspace/settings-file.js';
import { outdatedGitFiles } from './git-files.js';
import { findEjected, mergeEjected, staleCopyWarnings } from './merge/ejected.js';
import { mergedItems, withEditsSettled } from './merge/in-place.js';
import { MergeConflict } from './merge/merge-files.js';
import { type Plan, planSource } from './plan.js';
import { describeFailure, type SourceFailure, type SyncReport } from './report.js';
import type { PlanResults } from './summarise.js';
import { summarise } from './summarise.js';
import { applyPlan, finishSwaps } from './swap.js';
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
      const plan = withEditsSettled(run, planSource(run.layout, goal.name, lock.get(goal.name), goal.target), {
        ...options,
        keepsEdits: goal.keepsEdits,
      });
      apply?.(plan, goal);
      outcome.plans.push(plan);
      if (options.merge) outcome.merged.push(...mergedItems(plan));
    } catch (error) {
      // A preview runs without the mutex, so it may fail by chance. The pass under the mutex decides.
      fail(goal.name, error);
    }
  }
  for (const item of ejected) {
    const target = outcome.plans.find(({ name }) => name === item.source)?.target;
    try {
      if (target && options.merge && mergeEjected(run, item, target, options.dryRun)) outcome.merged.push(item.id);
      else if (target) outcome.warnings.push(...staleCopyWarnings(run, item, target));
    } catch (error) {
      fail(item.id, error);
    }
  }
  return outcome;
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
    if (plan.target)
      for (const { path, content } of outdatedGitFiles(layout, settings.vendor))
        writeAtomically(path, content, layout.guard);
    // The receipt records which edits a merge has kept, even where upstream had nothing new.
    if (!plan.isUpToDate || (options.merge && plan.edits.length > 0)) applyPlan(run, plan);
    writeSettings?.();
    if (isSameSource(lock.get(plan.name), plan.target)) return;
    if (plan.target) lock.set(plan.name, plan.target);
    else lock.delete(plan.name);
    writeAtomically(scope.lockFile, formatLock(lock), scope.guard);
  });
  if (options.merge) finishSwaps(run);
  // A first baseline is not locked if any source failed. An update to it always is, so that `check` uses the new rules.
  if (isBaselineNew(run) && (!hasFailures || readLock(scope.lockFile, scope.guard).has(BASELINE)))
    writeAtomically(scope.lockFile, formatLock(lock), scope.guard);
  return outcome;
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
