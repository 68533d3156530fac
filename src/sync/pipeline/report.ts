import type { Diagnostic } from '../../errors/diagnostics.js';
import { type ErrorCode, toSkillfoldError } from '../../errors/skillfold-error.js';
import type { Changes } from './plan.js';

export interface SourceFailure {
  readonly source: string;
  readonly code: ErrorCode;
  readonly message: string;
  readonly hint: string;
}

export interface SyncReport extends Changes {
  /** Each of these sources is as it was before. */
  readonly failed: readonly SourceFailure[];
  /** The sources whose files or lock entry changed, or on a dry run would. */
  readonly changedSources: readonly string[];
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
