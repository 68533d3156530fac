import { join } from 'node:path';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { warningAt } from '../../errors/diagnostics.js';
import { decodeText } from '../../fs/decode.js';
import { findInvisible } from '../../text/invisible.js';
import { sum } from '../../util/collections.js';
import { gainsOf } from './audit-content.js';
import type { Conflict } from './merge/merge-files.js';
import type { ItemChanges, Plan } from './plan.js';
import type { SourceFailure, SyncReport } from './report.js';
import { moveOf } from './report.js';
import type { SyncRun } from './sync-run.js';

export interface PlanResults {
  readonly plans: Plan[];
  readonly failed: SourceFailure[];
  readonly merged: string[];
  readonly conflicts: Conflict[];
  readonly warnings: Diagnostic[];
}

export function summarise(run: SyncRun, { plans, failed, merged, conflicts, warnings }: PlanResults): SyncReport {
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

/** The report of a command that has installed nothing. */
export function emptyReport(run: SyncRun): SyncReport {
  return summarise(run, { plans: [], failed: [], merged: [], conflicts: [], warnings: [] });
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
