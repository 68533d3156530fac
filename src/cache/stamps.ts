import type { Stats } from 'node:fs';
import { statOrUndefined } from '../fs/paths.js';
import { RAW_FIELDS, type RawStat, rawStat } from './raw-stat.js';

/** A stamp is a path's size, mtime, ctime and inode. The ctime catches edits that restore the mtime. */
const STAMP_LENGTH = 4;
const MISSING = -1;
const MIN_PATHS_FOR_RAW_STAT = 100;
/** NaN never compares equal, so a path with this stamp always counts as changed. */
const UNSETTLED = Number.NaN;

// A file that changed within one tick of the file system's clock could change again and keep its stamp.
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/** The paths that a cached result depends on, each with a stamp that shows whether it has changed. */
export interface Stamps {
  readonly paths: readonly string[];
  readonly values: Float64Array;
}

/** Records the paths that a computation reads, with their stamps. */
export class StampRecorder {
  private readonly startedAt = Date.now();
  private readonly paths: string[] = [];
  private readonly values: number[] = [];

  private readonly earlierIndex: ReadonlyMap<string, number>;

  constructor(private readonly earlier?: Stamps) {
    this.earlierIndex = new Map(earlier?.paths.map((path, index) => [path, index]));
  }

  /** Call this before reading a file or folder. `unchanged` is true if its stamp matches the previous run's. */
  observe(path: string): { stats: Stats | undefined; unchanged: boolean } {
    const stats = statOrUndefined(path);
    this.paths.push(path);
    if (stats)
      this.values.push(
        hasSettled(stats, this.startedAt) ? stats.size : UNSETTLED,
        stats.mtimeMs,
        stats.ctimeMs,
        stats.ino,
      );
    else this.values.push(MISSING, 0, 0, 0);
    const index = this.earlierIndex.get(path);
    return { stats, unchanged: !!this.earlier && index !== undefined && matches(this.earlier.values, index, stats) };
  }

  /** Marks the result as partial: the next run can build on it, but it is never a cache hit. */
  markIncomplete(): void {
    this.paths.push('');
    this.values.push(UNSETTLED, 0, 0, 0);
  }

  get stamps(): Stamps {
    return { paths: this.paths, values: Float64Array.from(this.values) };
  }
}

export function areUnchanged({ paths, values }: Stamps): boolean {
  const raw = paths.length >= MIN_PATHS_FOR_RAW_STAT ? rawStat() : undefined;
  return paths.every(
    (path, index) => (raw && matchesRaw(values, index, raw, path)) || matches(values, index, statOrUndefined(path)),
  );
}

/** Only ever a quick yes. After a no, the usual call decides. */
function matchesRaw(values: Float64Array, index: number, stat: RawStat, path: string): boolean {
  try {
    const fields = stat(path);
    const at = index * STAMP_LENGTH;
    return (
      fields !== undefined &&
      values[at] === fields[RAW_FIELDS.size] &&
      values[at + 1] === millisecondsAt(fields, RAW_FIELDS.modified) &&
      values[at + 2] === millisecondsAt(fields, RAW_FIELDS.changed) &&
      values[at + 3] === fields[RAW_FIELDS.inode]
    );
  } catch {
    return false;
  }
}

function millisecondsAt(fields: Float64Array, seconds: number): number {
  return (fields[seconds] as number) * 1e3 + (fields[seconds + 1] as number) / 1e6;
}

function matches(values: Float64Array, index: number, stats: Stats | undefined): boolean {
  const at = index * STAMP_LENGTH;
  if (!stats) return values[at] === MISSING;
  return (
    values[at] === stats.size &&
    values[at + 1] === stats.mtimeMs &&
    values[at + 2] === stats.ctimeMs &&
    values[at + 3] === stats.ino
  );
}

/** A file's stamp as text, to be taken before reading it. Undefined if the file is missing or has just changed. */
export function stampOf(path: string): string | undefined {
  const now = Date.now();
  const stats = statOrUndefined(path);
  return stats && hasSettled(stats, now) ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}` : undefined;
}

function hasSettled(stats: Stats, now: number): boolean {
  const tick = stats.mtimeMs % 1000 === 0 && stats.ctimeMs % 10 === 0 ? COARSE_TICK_MS : FINE_TICK_MS;
  return stats.ctimeMs < now - tick;
}
