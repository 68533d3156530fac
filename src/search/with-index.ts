import type { SkillfoldError } from '../errors/skillfold-error.js';
import { type Database, withCacheDatabase } from '../fs/sqlite.js';
import type { Snapshot } from '../registry/snapshot.js';
import { type Half, indexFileOf, isCurrent, revisionOf } from './index-state.js';

export interface IndexListeners {
  /** Called before each skill that has to be indexed. */
  readonly onProgress?: (done: number, total: number) => void;
  /** The index was damaged or could not be written. The search goes on. */
  readonly onTrouble?: (problem: SkillfoldError) => void;
  /** How long to wait for another process that is updating the index. */
  readonly maxWaitMs?: number;
}

/** Runs `work` on an index of the snapshot's offered skills. `without` is a half of their requests to leave out. */
export function withIndex<Result>(
  snapshot: Snapshot,
  work: (database: Database) => Result,
  { onProgress, onTrouble = () => {}, maxWaitMs, without }: IndexListeners & { readonly without?: Half } = {},
): Promise<Result> {
  // The check, the update and the work share a transaction, so that no other process changes the index in between. A
  // transaction must not span an await, or two searches in one process would deadlock.
  const use = async (database: Database): Promise<Result> => {
    if (maxWaitMs !== undefined) database.pragma(`busy_timeout = ${maxWaitMs}`);
    const ready = database.transaction(() => isCurrent(database, snapshot) && { result: work(database) })();
    if (ready) return ready.result;
    const { offeredTexts, updateIndex } = await import('./update-index.js');
    const updateAndWork = database.transaction(() => {
      if (!isCurrent(database, snapshot))
        updateIndex(database, offeredTexts(snapshot), revisionOf(snapshot), { without, onProgress });
      return work(database);
    });
    return updateAndWork.immediate();
  };
  return withCacheDatabase(indexFileOf(snapshot, without), use, onTrouble);
}
