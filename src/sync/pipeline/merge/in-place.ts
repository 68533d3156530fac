import { join } from 'node:path';
import { readBytes } from '../../../fs/read-file.js';
import type { FileRecord, Files, LockedSource } from '../../../sources/lock.js';
import { readReceipt } from '../../../sources/receipt.js';
import type { Plan } from '../plan.js';
import { planSource } from '../plan.js';
import type { SyncRun } from '../sync-run.js';
import type { Side } from './merge-files.js';
import { MergeConflict, mergeFiles, refuseCollision } from './merge-files.js';

/** The plan with the user's edits carried over to the target. It throws where they conflict. */
export function withEditsMerged(run: SyncRun, plan: Plan, target: LockedSource, dryRun?: boolean): Plan {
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
  const base = sideOf((readReceipt(layout.receipt(name), layout.guard)?.installed ?? locked)?.files);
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
