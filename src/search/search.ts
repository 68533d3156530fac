import { SkillfoldError } from '../errors/skillfold-error.js';
import { type Database, withCacheDatabase } from '../fs/sqlite.js';
import type { Entry } from '../items/item.js';
import type { NameIndex } from '../registry/names.js';
import type { Snapshot } from '../registry/snapshot.js';
import { unique } from '../util/collections.js';
import { indexFileOf, isCurrent } from './index-state.js';
import { type Hit, rank } from './rank.js';
import { wordsOf } from './words.js';

export interface SearchOptions {
  /** The most skills to give. Defaults to 10. */
  readonly limit?: number;
}

export interface SearchListeners {
  /** Called before each skill that has to be indexed. */
  readonly onProgress?: (done: number, total: number) => void;
  /** The index was damaged or could not be written. The search goes on. */
  readonly onTrouble?: (problem: SkillfoldError) => void;
}

export const DEFAULT_LIMIT = 10;

/** Finds the skills that best match any text, best first. A hidden skill is found only by its name. */
export async function search(
  snapshot: Snapshot,
  query: string,
  { limit = DEFAULT_LIMIT }: SearchOptions = {},
  { onProgress, onTrouble = () => {} }: SearchListeners = {},
): Promise<Entry[]> {
  if (typeof query !== 'string') throw new SkillfoldError('USAGE', 'the query is not text', { hint: 'Give a string.' });
  if (!Number.isInteger(limit) || limit < 1) {
    throw new SkillfoldError('USAGE', `the limit cannot be ${limit}`, { hint: 'Give a whole number, 1 or more.' });
  }
  const words = wordsOf(query);

  // The check, the update and the ranking share a transaction, so that no other process changes the index in between. A
  // transaction must not span an await, or two searches in one process would deadlock.
  const findHits = async (database: Database): Promise<Hit[]> => {
    const hits = database.transaction(() => isCurrent(database, snapshot) && rank(database, words, limit))();
    if (hits) return hits;
    const { updateIndex } = await import('./update-index.js');
    const updateAndRank = database.transaction(() => {
      if (!isCurrent(database, snapshot)) updateIndex(database, snapshot, onProgress);
      return rank(database, words, limit);
    });
    return updateAndRank.immediate();
  };
  const hits = words.length === 0 ? [] : await withCacheDatabase(indexFileOf(snapshot), findHits, onTrouble);

  const names = snapshot.names('skill');
  const named = unique([query.trim(), query.trim().toLowerCase(), words.join('-')]).flatMap((text) =>
    namedBy(text, names),
  );
  const ranked = hits.flatMap(({ id, name }) => names.named(name).find((entry) => entry.id === id) ?? []);
  return unique([...named, ...ranked]).slice(0, limit);
}

/** The skill that `load` would resolve the text to, then other plugins' skills of the same name. */
function namedBy(text: string, names: NameIndex): Entry[] {
  const lookup = names.lookUp(text);
  if (lookup.outcome === 'missing') return [];
  const meant = lookup.outcome === 'found' ? [lookup.entry] : lookup.candidates;
  return [...meant, ...names.named(text).map((entry) => names.winnerOver(entry))];
}
