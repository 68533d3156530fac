import type { Gain } from '../../audit/gains.js';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { type ErrorCode, toSkillfoldError } from '../../errors/skillfold-error.js';
import type { Pin } from '../../sources/lock.js';
import type { Conflict } from './merge/merge-files.js';
import type { ItemChanges } from './plan.js';

export interface SourceFailure {
  readonly source: string;
  readonly code: ErrorCode;
  readonly message: string;
  readonly hint: string;
}

/** One version of a source. Either field is null where it has none. */
export interface SourceRevision {
  readonly version: string | null;
  readonly commit: string | null;
}

export interface SourceMove {
  readonly source: string;
  readonly from: SourceRevision;
  readonly to: SourceRevision;
}

export interface SyncReport extends ItemChanges {
  /** Each of these sources, or ejected items, is as it was before. */
  readonly failed: readonly SourceFailure[];
  /** The sources whose files or lock entry changed, or on a dry run would. */
  readonly changedSources: readonly string[];
  /** The sources whose commit or version changed. */
  readonly moves: readonly SourceMove[];
  /** What the new and updated items can do that they could not before. */
  readonly gains: readonly Gain[];
  /** The edited and ejected items into which upstream's changes were merged. */
  readonly merged: readonly string[];
  readonly conflicts: readonly Conflict[];
  readonly requests: number;
  /** Response bodies, as sent. */
  readonly bytes: number;
  /** The size of the files that were already installed, or came from the store. */
  readonly savedBytes: number;
  /** Folders that hold the edits which `force` replaced. */
  readonly backups: readonly string[];
  /** The copies in hosts' folders that were written or removed to match. */
  readonly refreshed: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export function moveOf(source: string, before: Pin | undefined, after: Pin | undefined): SourceMove | undefined {
  const revisionOf = ({ version, commit }: Pin = {}): SourceRevision => ({
    version: version ?? null,
    commit: commit ?? null,
  });
  const hasMoved = after && (before?.commit !== after.commit || before?.version !== after.version);
  return hasMoved ? { source, from: revisionOf(before), to: revisionOf(after) } : undefined;
}

export function describeFailure(source: string, error: unknown): SourceFailure {
  const { code, message, hint } = toSkillfoldError(error);
  return { source, code, message, hint };
}

/** One report for two commands that ran in turn. */
export function mergeReports(first: SyncReport, second: SyncReport): SyncReport {
  const fields = Object.entries(first).map(([key, value]) => {
    const other = second[key as keyof SyncReport];
    return [key, typeof value === 'number' ? value + Number(other) : value.concat(other)];
  });
  return Object.fromEntries(fields);
}
