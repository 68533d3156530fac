import { join } from 'node:path';
import { type Diagnostic, warningAt } from '../../errors/diagnostics.js';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { decodeText } from '../../fs/decode.js';
import { companionsOf } from '../../fs/mutex.js';
import { isEntry } from '../../fs/paths.js';
import type { SettingsEdit } from '../../sources/edit-config.js';
import { formatLock, isSameSource, type Lock, type LockedSource } from '../../sources/lock.js';
import { findInvisible } from '../../text/invisible.js';
import { sum } from '../../util/collections.js';
import { listSome, plural } from '../../util/wording.js';
import type { SettingsFile } from '../../workspace/settings-file.js';
import { type Changes, type Plan, planSource } from './plan.js';
import { describeFailure, type SourceFailure, type SyncReport } from './report.js';
import { applyPlan, finishSwaps, outdatedGitFiles } from './swap.js';
import type { SyncRun } from './sync-run.js';

export interface ChangeOptions {
  /** Replace local edits, keeping a backup, and accept a source that has become empty. */
  readonly force?: boolean;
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
  /** The change to registry.yaml that goes with it. */
  readonly editSettings?: () => SettingsEdit;
}

interface PlanResults {
  readonly plans: Plan[];
  readonly failed: SourceFailure[];
}

type Obtained = Goal & { readonly target: LockedSource | undefined };

/**
 * The one pipeline of every command that installs: verify and store the content, record the ETags, swap the
 * installed copies, write the lock. Downloads need no mutex, and a run with nothing to do never takes it.
 */
export async function reconcile(run: SyncRun, goals: readonly Goal[], options: ChangeOptions): Promise<SyncReport> {
  const unreachable: SourceFailure[] = [];
  const obtained: Obtained[] = [];
  const results = await Promise.allSettled(goals.map(async (goal) => ({ ...goal, target: await goal.obtain() })));
  for (const [index, result] of results.entries()) {
    if (result.status === 'fulfilled') obtained.push(result.value);
    else unreachable.push(describeFailure(goals[index]?.name ?? '', result.reason));
  }
  await run.downloader.saveEtags();

  const preview =
    options.dryRun || obtained.every(({ editSettings }) => !editSettings) ? planAll(run, obtained, options) : undefined;
  const isDone = preview && (options.dryRun || !hasWork(run, preview));
  const outcome = isDone ? preview : await holdAndApply(run, obtained, options);
  for (const { name, target, isUpToDate } of options.dryRun ? outcome.plans : []) {
    if (target && !isUpToDate) run.target.onPreview?.(name, { content: target, store: run.store });
  }
  if (!options.dryRun && outcome.plans.length > 0) await recordHistory(run, outcome.plans);
  return summarise(run, { ...outcome, failed: [...unreachable, ...outcome.failed] });
}

/** Content that was only found in the store, and not fetched, may have been pruned since. */
async function holdAndApply(run: SyncRun, obtained: readonly Obtained[], options: ChangeOptions): Promise<PlanResults> {
  await run.store.hold();
  const goals: Obtained[] = [];
  for (const goal of obtained) {
    const isStored = [...(goal.target?.files.values() ?? [])].every(({ sha256 }) => run.store.lists(sha256));
    goals.push(isStored ? goal : { ...goal, target: await goal.obtain() });
  }
  return run.change(() => applyAll(run, goals, options));
}

/** Plans each source and, where `apply` is given, applies it. One that fails costs no other. */
function planAll(
  run: SyncRun,
  goals: readonly Obtained[],
  options: ChangeOptions,
  apply?: (plan: Plan, goal: Goal) => void,
): PlanResults {
  const { settings, lock } = run.readFiles();
  const outcome: PlanResults = { plans: [], failed: [] };
  for (const goal of goals) {
    try {
      if (!goal.stillApplies(settings, lock)) continue;
      const plan = planSource(run.layout, goal.name, lock.get(goal.name), goal.target);
      if (plan.edits.length > 0 && !options.force) throw localEdits(run, plan);

      apply?.(plan, goal);
      outcome.plans.push(plan);
    } catch (error) {
      // Without the mutex, files can move underfoot; the pass that holds it has the last word.
      outcome.failed.push(describeFailure(goal.name, error));
    }
  }
  return outcome;
}

function hasWork(run: SyncRun, { plans, failed }: PlanResults): boolean {
  const { layout, scope } = run;
  const hasLeftovers = isEntry(layout.work) || companionsOf(scope.lockFile).length > 0;
  const lacksGitFiles = plans.length > 0 && outdatedGitFiles(layout, run.readFiles().settings.vendor).length > 0;
  return hasLeftovers || lacksGitFiles || failed.length > 0 || plans.some(({ isUpToDate }) => !isUpToDate);
}

function applyAll(run: SyncRun, goals: readonly Obtained[], options: ChangeOptions): PlanResults {
  const { layout, scope } = run;
  const { settings, lock: original } = run.readFiles();
  const lock = new Map(original);
  finishSwaps(run);
  return planAll(run, goals, options, (plan, goal) => {
    const writeSettings = goal.editSettings?.();
    if (plan.target) for (const write of outdatedGitFiles(layout, settings.vendor)) write();
    if (!plan.isUpToDate) applyPlan(run, plan);
    writeSettings?.();
    if (isSameSource(lock.get(plan.name), plan.target)) return;
    if (plan.target) lock.set(plan.name, plan.target);
    else lock.delete(plan.name);
    writeAtomically(scope.lockFile, formatLock(lock), scope.guard);
  });
}

function localEdits({ scope }: SyncRun, { name, edits }: Plan): SkillfoldError {
  const user = scope.tier === 'user' ? ' --user' : '';
  return new SkillfoldError('LOCAL_EDITS', `local edits in ${plural(edits.length, 'file')}: ${listSome(edits, 3)}`, {
    hint: `See them with \`skillfold diff ${name}${user}\`. Keep an item's with \`skillfold eject NAME${user}\`, or replace them with --force, which keeps a backup.`,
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

function summarise(run: SyncRun, { plans, failed }: PlanResults): SyncReport {
  const { backups, traffic, diagnostics, store } = run;
  const ids = (list: keyof Changes): string[] => plans.flatMap(({ changes }) => changes[list]);
  const digests = plans.flatMap(({ target }) => [...(target?.files.values() ?? [])].map(({ sha256 }) => sha256));
  return {
    added: ids('added'),
    updated: ids('updated'),
    removed: ids('removed'),
    unchanged: ids('unchanged'),
    failed,
    changedSources: plans.filter(({ isUpToDate }) => !isUpToDate).map(({ name }) => name),
    ...traffic,
    savedBytes: sum(digests.map((digest) => store.sizeIfOld(digest))),
    backups,
    refreshed: [],
    diagnostics: [...diagnostics, ...plans.flatMap((plan) => warnOfInvisibleText(run, plan))],
  };
}

/** Warns of invisible text in the files that a plan brings in, once for each file. */
export function warnOfInvisibleText({ store, layout }: SyncRun, { name, target, copy }: Plan): Diagnostic[] {
  return [...(target?.files ?? [])].flatMap(([path, { sha256 }]) => {
    const bytes = copy.files.get(path)?.sha256 === sha256 ? undefined : store.get(sha256);
    const [first] = findInvisible((bytes && decodeText(bytes)?.text) ?? '');
    const hint = 'Read the file before an agent does, and exclude the item if you distrust it.';
    return first ? [warningAt(join(layout.installed(name), path), { ...first, hint })] : [];
  });
}
