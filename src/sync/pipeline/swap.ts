import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sweepTemporaries } from '../../fs/atomic-write.js';
import { moveEntry, type NewFile, removeEntry } from '../../fs/entries.js';
import { isEntry } from '../../fs/paths.js';
import { readLock } from '../../sources/lock.js';
import { readReceipt, writeReceipt } from '../../sources/receipt.js';
import { backUp, lateEditsWarning } from '../../workspace/backups.js';
import { editsIn, isInPlace, readInstalled } from './installed.js';
import type { Plan } from './plan.js';
import type { SyncRun } from './sync-run.js';

// Everything here runs under the mutex, and may be killed between any two lines.

/** Makes a source's folder what the plan says, as a whole or not at all. */
export function applyPlan(run: SyncRun, plan: Plan): void {
  const { layout, store } = run;
  const { name, target, previous } = plan;
  if (plan.needsSwap) {
    try {
      layout.replace(name, target && filesOf(run, plan), () => {
        if (target) writeReceipt(layout.receipt(name), { installed: previous, incoming: target }, layout.guard);
      });
    } finally {
      finishSwaps(run, plan.edits);
    }
    // A rollback will want what was just replaced.
    for (const [path, { sha256 }] of previous.files)
      if (target?.files.get(path)?.sha256 !== sha256) store.touch(sha256);
  }
  if (target)
    writeReceipt(
      layout.receipt(name),
      {
        installed: target,
        merged: plan.edits.filter((path) => !isInPlace(plan.files.get(path), target.files.get(path))),
      },
      layout.guard,
    );
  else removeEntry(layout.receipt(name), layout.guard);
}

/** Completes any swap, and keeps what a replaced copy holds that is not ours. `expected` are edits that `--force` knew of. */
export function finishSwaps(run: SyncRun, expected: readonly string[] = []): void {
  const { layout, scope } = run;
  layout.finish((name, replaced) => {
    const receipt = readReceipt(layout.receipt(name), layout.guard);
    const locked = readLock(scope.lockFile, scope.guard).get(name);
    const versions = [receipt?.installed, receipt?.incoming, locked].flatMap((version) => version?.files ?? []);
    const copy = readInstalled(replaced, versions, layout.guard);
    const edits = editsIn(copy, versions);
    if (edits.length > 0) {
      const backup = backUp(scope, name, replaced, edits);
      const known = new Set(expected);
      const late = edits.filter((path) => !known.has(path));
      run.backups.push(backup);
      if (late.length > 0) run.warn(lateEditsWarning(backup, name, late));
    }
    for (const path of copy.generated) {
      const to = join(layout.installed(name), path);
      if (existsSync(dirname(to)) && !isEntry(to)) moveEntry(join(replaced, path), to, layout.guard);
    }
  });
  for (const folder of [layout.folder, layout.receipts]) sweepTemporaries(folder, layout.guard);
}

function filesOf({ layout, store }: SyncRun, { name, copy, files }: Plan): NewFile[] {
  return [...files].map(([path, file]) => ({
    path,
    executable: file.executable,
    bytes: () => store.require(file.sha256),
    sameAs: isInPlace(copy.files.get(path), file) ? join(layout.installed(name), path) : undefined,
  }));
}
