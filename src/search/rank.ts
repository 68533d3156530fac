import type { Database } from '../fs/sqlite.js';
import { demoteNearCopies } from './near-copies.js';
import { chooseTerms, prefixesOf, type Query, rarityOf, type Term } from './terms.js';

export interface Hit {
  readonly id: string;
  readonly name: string;
  /** In units that mean the same in a library of any size. A word that one skill alone has is worth about ten. */
  readonly score: number;
  readonly sketch: Buffer;
}

// Names and descriptions are scored again in their own table, where a word that is common in bodies can still be rare.
// A column's weight multiplies its counts, so the small ones make a word go on counting as a body repeats it.
// Each term is matched separately, so that it can have its own weight.
const RANKING = `
  WITH matches AS MATERIALIZED (
    SELECT summaries.rowid AS row, -bm25(summaries, 3, 1) * (term.value ->> 'weight') AS score
    FROM json_each(:summaries) AS term CROSS JOIN summaries WHERE summaries MATCH term.value ->> 'match'
    UNION ALL
    SELECT words.rowid, -8 * bm25(words, 1, 1, 0.5, 0.25, 0.1, 0.5) * (term.value ->> 'weight')
    FROM json_each(:words) AS term CROSS JOIN words WHERE words MATCH term.value ->> 'match'
  )
  SELECT id, name, score, sketch
  FROM (SELECT row, sum(score) AS score FROM matches GROUP BY row ORDER BY score DESC LIMIT :most) JOIN skills USING (row)
  ORDER BY score DESC, id`;

/** A term that more skills have than this, and than half of all, says little and is the slowest to score. */
const MAX_COMMON_SKILLS = 600;
/** Near-copies may push a hit down, so more are fetched than are wanted. */
const SPARE_HITS = 200;

interface RankOptions {
  readonly limit: number;
  /** Use prefixes too, and the most common words where the others find too little. */
  readonly isThorough: boolean;
  /** How many skills the index holds, where the caller has counted them. */
  readonly total?: number;
}

/** The skills that have any of the query's words, best first. */
export function rank(
  database: Database,
  query: Query,
  { limit, isThorough, total = countSkills(database) }: RankOptions,
): Hit[] {
  const [summaries = [], bodies = []] = ['summaries', 'words'].map((table) => {
    const count = database.prepare<[string], number>(`SELECT count(*) FROM ${table} WHERE ${table} MATCH ?`).pluck();
    const choose = (candidates: Query['keywords']): Term[] =>
      chooseTerms(candidates, total, (match) => count.get(match) ?? 0);
    const keywords = choose(query.keywords);
    // Finding a pair of common words means going through most of the library.
    const common = new Set(keywords.flatMap((term) => (isCommon(term, total) ? term.match.slice(1, -1) : [])));
    const details =
      table === 'words'
        ? query.details.filter(
            ({ match }) =>
              !match
                .slice(1, -1)
                .split(' ')
                .every((word) => common.has(word)),
          )
        : [];
    return [...keywords, ...choose(details), ...choose(isThorough ? prefixesOf(query, total, keywords) : [])];
  });
  const hitsFor = (isUsed: (term: Term) => boolean): Hit[] => {
    const [inSummaries, inWords] = [summaries, bodies].map((terms) =>
      JSON.stringify(terms.filter(isUsed).map((term) => ({ match: term.match, weight: weightOf(term, total) }))),
    );
    const hits = database
      .prepare<object, Hit>(RANKING)
      .iterate({ summaries: inSummaries, words: inWords, most: limit + SPARE_HITS });
    return demoteNearCopies(hits, limit);
  };
  const hits = hitsFor((term) => !isCommon(term, total));
  const hasCommonTerms = [...summaries, ...bodies].some((term) => isCommon(term, total));
  return isThorough && hits.length < limit && hasCommonTerms ? hitsFor(() => true) : hits;
}

export function countSkills(database: Database): number {
  return database.prepare<[], number>('SELECT count(*) FROM skills').pluck().get() ?? 0;
}

function isCommon({ skills }: Term, total: number): boolean {
  return skills > MAX_COMMON_SKILLS && skills >= total / 2;
}

/** Puts our rarity in the place of SQLite's, which is zero for a word that half of the skills have, and scales it. */
function weightOf({ weight, skills }: Term, total: number): number {
  const builtIn = Math.log((total - skills + 0.5) / (skills + 0.5));
  return (weight * rarityOf(skills, total)) / (builtIn > 0 ? builtIn : 1e-6) / rarityOf(1, total);
}
