import { SkillfoldError } from '../errors/skillfold-error.js';
import { type Entry, type Item, toItem } from '../items/item.js';
import type { NameIndex } from '../registry/names.js';
import type { Snapshot } from '../registry/snapshot.js';
import { type Hit, rank } from './rank.js';
import { parseQuery } from './terms.js';
import { type IndexListeners, withIndex } from './with-index.js';

export interface SearchOptions {
  /** The most skills to give. Defaults to 10. */
  readonly limit?: number;
}

export const DEFAULT_LIMIT = 10;

export interface Match {
  readonly entry: Entry;
  readonly score: number;
}

/** An item that a search has found. The higher its score, the better the match. */
export interface ScoredItem extends Item {
  readonly score: number;
}

/** Finds the skills that best match any text, best first. A hidden skill is found only by its name. */
export async function search(
  snapshot: Snapshot,
  text: string,
  { limit = DEFAULT_LIMIT }: SearchOptions = {},
  listeners?: IndexListeners,
): Promise<Match[]> {
  checkQuery(text);
  if (!Number.isInteger(limit) || limit < 1) {
    throw new SkillfoldError('USAGE', `the limit cannot be ${limit}`, { hint: 'Give a whole number, 1 or more.' });
  }
  const query = parseQuery(text);
  const hits =
    query.words.length === 0
      ? []
      : await withIndex(snapshot, (database) => rank(database, query, { limit, isThorough: true }), listeners);

  const names = snapshot.names('skill');
  const named = new Set(
    [text.trim(), text.trim().toLowerCase(), query.words.join('-')].flatMap((name) => namedBy(name, names)),
  );
  const best = (hits[0]?.score ?? 0) + 1;
  const others = matchesOf(snapshot, hits).filter(({ entry }) => !named.has(entry));
  return [...[...named].map((entry) => ({ entry, score: best })), ...others].slice(0, limit);
}

export function checkQuery(text: unknown): void {
  if (typeof text !== 'string') throw new SkillfoldError('USAGE', 'the query is not text', { hint: 'Give a string.' });
}

export function matchesOf(snapshot: Snapshot, hits: readonly Hit[]): Match[] {
  return hits.flatMap(({ id, name, score }) => {
    const entry = snapshot
      .names('skill')
      .named(name)
      .find((candidate) => candidate.id === id);
    return entry ? { entry, score } : [];
  });
}

export function toScoredItem({ entry, score }: Match): ScoredItem {
  return { ...toItem(entry), score: Number(score.toPrecision(4)) };
}

/** The skill that `load` would resolve the text to, then other plugins' skills of the same name. */
function namedBy(text: string, names: NameIndex): Entry[] {
  const lookup = names.lookUp(text);
  if (lookup.outcome === 'missing') return [];
  const meant = lookup.outcome === 'found' ? [lookup.entry] : lookup.candidates;
  return [...meant, ...names.named(text).map((entry) => names.winnerOver(entry))];
}
