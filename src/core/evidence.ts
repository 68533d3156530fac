import { existsSync, type Stats } from 'node:fs';
import { statOrUndefined } from './paths.js';

/** Size, modification time, change time and inode. No program can set the change time back. */
const STAMP_LENGTH = 4;
const MISSING = -1;
/** Equal to nothing, so a path with this stamp always counts as changed. */
const UNSETTLED = Number.NaN;

// A file that changed within one tick of the file system's clock could change again and keep its stamp.
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/** The paths that an answer depended on, each with a stamp that shows whether it has changed since. */
export interface Evidence {
  readonly paths: readonly string[];
  readonly stamps: Float64Array;
  /** Paths that did not exist. */
  readonly absent: readonly string[];
}

/** Collects evidence while an answer is worked out. */
export class Witness {
  private readonly startedAt = Date.now();
  private readonly paths: string[] = [];
  private readonly stamps: number[] = [];
  private readonly absent: string[] = [];
  private readonly earlierIndex: ReadonlyMap<string, number>;

  constructor(private readonly earlier?: Evidence) {
    this.earlierIndex = new Map(earlier?.paths.map((path, index) => [path, index]));
  }

  /** Call before reading a file or folder. `unchanged` says that what the earlier answer read there still holds. */
  observe(path: string): { stats: Stats | undefined; unchanged: boolean } {
    const stats = statOrUndefined(path);
    this.paths.push(path);
    if (stats)
      this.stamps.push(
        hasSettled(stats, this.startedAt) ? stats.size : UNSETTLED,
        stats.mtimeMs,
        stats.ctimeMs,
        stats.ino,
      );
    else this.stamps.push(MISSING, 0, 0, 0);
    const index = this.earlierIndex.get(path);
    return { stats, unchanged: !!this.earlier && index !== undefined && matches(this.earlier.stamps, index, stats) };
  }

  /** Notes a path that is known not to exist, which is cheaper to check again than a stamp. */
  observeAbsent(path: string): void {
    this.absent.push(path);
  }

  /** For an answer that is not complete: the next one starts from it, but it never counts as fresh. */
  distrust(): void {
    this.paths.push('');
    this.stamps.push(UNSETTLED, 0, 0, 0);
  }

  get evidence(): Evidence {
    return { paths: this.paths, stamps: Float64Array.from(this.stamps), absent: this.absent };
  }
}

export function stillHolds({ paths, stamps, absent }: Evidence): boolean {
  return paths.every((path, index) => matches(stamps, index, statOrUndefined(path))) && !absent.some(existsSync);
}

function matches(stamps: Float64Array, index: number, stats: Stats | undefined): boolean {
  const at = index * STAMP_LENGTH;
  if (!stats) return stamps[at] === MISSING;
  return (
    stamps[at] === stats.size &&
    stamps[at + 1] === stats.mtimeMs &&
    stamps[at + 2] === stats.ctimeMs &&
    stamps[at + 3] === stats.ino
  );
}

/** One file's stamp as text, for an index to store. Take it before reading. Undefined when it cannot be trusted. */
export function stampOf(path: string): string | undefined {
  const now = Date.now();
  const stats = statOrUndefined(path);
  return stats && hasSettled(stats, now) ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}` : undefined;
}

function hasSettled(stats: Stats, now: number): boolean {
  const tick = stats.mtimeMs % 1000 === 0 && stats.ctimeMs % 10 === 0 ? COARSE_TICK_MS : FINE_TICK_MS;
  return stats.ctimeMs < now - tick;
}
