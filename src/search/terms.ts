import { isUnspaced } from './words.js';

export interface Term {
  /** An FTS5 expression. */
  readonly match: string;
  readonly weight: number;
  /** The share of all skills that have it. */
  readonly share: number;
}

type Candidate = Omit<Term, 'share'>;

/** A query of up to this many words is treated as keywords; a longer one as a description of a task. */
const MAX_SHORT_QUERY_WORDS = 6;
const MIN_PREFIX_CHARS = 4;
const MAX_RARE_SHARE = 0.1;
const PREFIX_WEIGHT = 0.3;
const PHRASE_WEIGHT = 0.3;
/** How many of a long query's terms are looked up, and how many of those are scored. */
const MAX_CANDIDATES = 2000;
const MAX_TERMS = 48;

/** These are rare in descriptions, so BM25 would weight them highly, although they say nothing about a task. */
const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be been before being both but by can could did do does each for from
  had has have he her here his how i if in into is it its may me might must my no nor not of on only or other our
  please shall she should so some such than that the their them then there these they this those to too us very was
  we were what when where whether which while who whom whose why will with would you your`.split(/\s+/),
);

export function keywordsAmong(words: readonly string[]): readonly string[] {
  const significant = words.filter((word) => !STOP_WORDS.has(word));
  return significant.length > 0 ? significant : words;
}

/** Chooses the search terms. A long query is reduced to the terms that it repeats and that few skills have. */
export function chooseTerms(words: readonly string[], shareOfSkills: (match: string) => number): Term[] {
  const keywords = keywordsAmong(words);
  const measure = (candidates: readonly Candidate[]): Term[] =>
    candidates.map((candidate) => ({ ...candidate, share: shareOfSkills(candidate.match) }));
  const terms = measure(
    countTerms(keywords)
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MAX_CANDIDATES),
  );
  if (words.length <= MAX_SHORT_QUERY_WORDS)
    return [...terms, ...measure([...prefixTerms(terms), ...phraseTerms(words)])];
  const worth = ({ share, weight }: Term): number => -Math.log(share) * weight;
  return terms
    .filter(({ share }) => share > 0)
    .sort((a, b) => worth(b) - worth(a))
    .slice(0, MAX_TERMS);
}

/** Makes a term of each word. Scripts without spaces use character pairs instead, so that any substring is found. */
function countTerms(words: readonly string[]): Candidate[] {
  const counts = new Map<string, number>();
  const add = (phrase: string): unknown => counts.set(phrase, (counts.get(phrase) ?? 0) + 1);
  for (const [at, word] of words.entries()) {
    if (isUnspaced(word) && isUnspaced(words[at + 1])) add(`${word} ${words[at + 1]}`);
    else if (!isUnspaced(word) || !isUnspaced(words[at - 1])) add(word);
  }
  return [...counts].map(([phrase, count]) => ({ match: `"${phrase}"`, weight: Math.sqrt(count) }));
}

/** A rare keyword may be the start of a word, as `postgres` is of `postgresql`. */
function prefixTerms(terms: readonly Term[]): Candidate[] {
  return terms
    .filter(({ match, share }) => match.length - 2 >= MIN_PREFIX_CHARS && share < MAX_RARE_SHARE)
    .map(({ match }) => ({ match: `${match}*`, weight: PREFIX_WEIGHT }));
}

/** Adds the whole query as a phrase, so that adjacent keywords score higher. */
function phraseTerms(words: readonly string[]): Candidate[] {
  return words.length > 1 ? [{ match: `"${words.join(' ')}"`, weight: PHRASE_WEIGHT }] : [];
}
