import type { Database } from '../fs/sqlite.js';
import { demoteNearCopies } from './near-copies.js';
import { chooseTerms, type Term } from './terms.js';

export interface Hit {
  readonly id: string;
  readonly name: string;
  readonly score: number;
  readonly sketch: Buffer;
}

// Names and descriptions are scored again in their own table, where a word that is common in bodies can still be rare.
// Each term is matched separately, so that it can have its own weight.
const RANKING = `
  WITH matches AS MATERIALIZED (
    SELECT summaries.rowid AS row, -bm25(summaries, 2, 1) * (term.value ->> 'weight') AS score
    FROM json_each(:summaries) AS term CROSS JOIN summaries WHERE summaries MATCH term.value ->> 'match'
    UNION ALL
    SELECT words.rowid, -bm25(words, 4, 2, 2, 1) * (term.value ->> 'weight')
    FROM json_each(:words) AS term CROSS JOIN words WHERE words MATCH term.value ->> 'match'
  )
  SELECT id, name, score, sketch
  FROM (SELECT row, sum(score) AS score FROM matches GROUP BY row) JOIN skills USING (row)
  ORDER BY score DESC, id`;

/** The skills that have any of the words, best first. */
export function rank(database: Database, words: readonly string[], limit: number): Hit[] {
  const skills = database.prepare<[], number>('SELECT count(*) FROM skills').pluck().get() ?? 0;
  const [summaries = [], bodies = []] = ['summaries', 'words'].map((table) => {
    const count = database.prepare<[string], number>(`SELECT count(*) FROM ${table} WHERE ${table} MATCH ?`).pluck();
    return chooseTerms(words, (match) => (count.get(match) ?? 0) / skills);
  });
  const hitsFor = (isUsed: (term: Term) => boolean): Hit[] => {
    const [inSummaries, inWords] = [summaries, bodies].map((terms) => JSON.stringify(terms.filter(isUsed)));
    return demoteNearCopies(
      database.prepare<object, Hit>(RANKING).iterate({ summaries: inSummaries, words: inWords }),
      limit,
    );
  };
  // BM25 gives no weight to a term that half of all skills have, and such terms are the slowest to score.
  const hits = hitsFor(({ share }) => share < 0.5);
  const hasCommonTerms = [...summaries, ...bodies].some(({ share }) => share >= 0.5);
  return hits.length < limit && hasCommonTerms ? hitsFor(() => true) : hits;
}
