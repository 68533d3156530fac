import { join } from 'node:path';
import { SkillfoldError } from '../../../errors/skillfold-error.js';
import { readBytes } from '../../../fs/read-file.js';
import type { FileRecord, Files, LockedItem, LockedSource } from '../../../sources/lock.js';
import { installedContent, readReceipt } from '../../../sources/receipt.js';
import { listSome, plural } from '../../../util/wording.js';
import { isInPlace, NOT_A_FILE } from '../installed.js';
import { filesOfItem } from '../item-files.js';
import type { Plan } from '../plan.js';
import { planSource } from '../plan.js';
import type { SyncRun } from '../sync-run.js';
import type { Side } from './merge-files.js';
import { MergeConflict, mergeFiles, refuseCollision } from './merge-files.js';

/** The plan with the user's edits carried over to the target. It throws where they conflict. */
function withEditsMerged(run: SyncRun, plan: Plan, target: LockedSource, dryRun?: boolean): Plan {
  const { layout, store, scope, workspace } = run;
  const { name, locked, copy, edits } = plan;
  const guard = layout.guard.withLimits(workspace.settings.limits);
  const pathOf = (file: string): string => join(layout.readable(name), file);
  const sideOf = (files: Files | undefined, read = (file: FileRecord, _: string) => store.get(file.sha256)): Side =>
    new Map(
      edits.flatMap((path) => {
        const file = files?.get(path);
        return file ? [[path, { ...file, bytes: read(file, path) }]] : [];
      }),
    );
  const base = sideOf((installedContent(layout, name) ?? locked)?.files);
  const mine = sideOf(copy.files, (_, path) => readBytes(pathOf(path), guard, 'fileBytes'));
  const { changes, conflicts } = mergeFiles(edits, [base, mine, sideOf(target.files)], { name, scope, pathOf, dryRun });
  if (conflicts.length > 0) throw new MergeConflict(conflicts, workspace.root);

  const files = new Map(target.files);
  for (const [path, version] of new Map([...mine, ...changes])) {
    if (version?.bytes) files.set(path, { sha256: store.put(version.bytes), executable: version.executable });
    else files.delete(path);
  }
  refuseCollision(name, files);
  const merged = planSource(layout, name, locked, target, files);
  // The receipt that is written before the swap must still have the base, in case the run is killed.
  return { ...merged, previous: { ...merged.previous, files: new Map([...merged.previous.files, ...base]) } };
}

export function withEditsSettled(
  run: SyncRun,
  plan: Plan,
  { keepsEdits, force, merge, dryRun }: Partial<Record<'keepsEdits' | 'force' | 'merge' | 'dryRun', boolean>>,
): Plan {
  if (plan.edits.length === 0 || force) return plan;
  // Edits that were merged before need no other merge until upstream changes those files again.
  const { installed, merged = [] } = readReceipt(run.layout.receipt(plan.name), run.layout.guard) ?? {};
  const isSettled = (path: string): boolean =>
    (keepsEdits || merged.includes(path)) && isInPlace(installed?.files.get(path), plan.target?.files.get(path));
  // A link among the edits has no content to carry over.
  if (
    !(merge || plan.edits.every(isSettled)) ||
    !plan.target ||
    plan.edits.some((path) => plan.copy.files.get(path)?.sha256 === NOT_A_FILE)
  )
    throw localEdits(run, plan);
  return withEditsMerged(run, plan, plan.target, dryRun);
}

export function mergedItems({ target, edits, changes }: Plan): string[] {
  const isEdited = (item: LockedItem): boolean => filesOfItem(item, edits).some((path) => edits.includes(path));
  return (target?.items ?? [])
    .filter((item) => changes.updated.includes(item.id) && isEdited(item))
    .map(({ id }) => id);
}

function localEdits(run: SyncRun, { name, edits }: Plan): SkillfoldError {
  return new SkillfoldError('LOCAL_EDITS', `local edits in ${plural(edits.length, 'file')}: ${listSome(edits, 3)}`, {
    hint: `See them with ${run.command(`diff ${name}`)}. Keep them with ${run.command('sync --merge')} or ${run.command('eject NAME')}, or replace them with --force, which keeps a backup.`,
  });
}
