import { splitCode } from '../text/markdown.js';
import { isStopWord, isUnspaced, keywordsAmong, wordsOf } from '../text/words.js';
import { groupBy } from '../util/collections.js';

export interface Term {
  /** An FTS5 expression. */
  readonly match: string;
  readonly weight: number;
  /** How many skills have it. */
  readonly skills: number;
}

type Candidate = Omit<Term, 'skills'>;

/** What a text is searched by. */
export interface Query {
  /** All its words outside code, in order. */
  readonly words: readonly string[];
  readonly keywords: readonly Candidate[];
  /** Keywords that stand side by side, and the words of its code. Neither counts in names and descriptions alone. */
  readonly details: readonly Candidate[];
}

/** A query of up to this many words is treated as keywords; a longer one as a description of a task. */
const MAX_SHORT_QUERY_WORDS = 6;
const MIN_PREFIX_CHARS = 4;
const MAX_RARE_SHARE = 0.1;
// Weights, where a word of prose counts 1.
const PREFIX_WEIGHT = 0.3;
const PAIR_WEIGHT = 0.375;
const CODE_WEIGHT = 0.125;
/** Of a longer text, only the two ends are read: that is where people say what they want of what they paste. */
const MAX_QUERY_CHARS = 12_000;
/** How many of a long query's terms are looked up, and how many of those are scored. */
const MAX_CANDIDATES = 800;
const MAX_TERMS = 100;

export function parseQuery(text: string, maxChars = MAX_QUERY_CHARS): Query {
  const half = maxChars / 2;
  const parts = text.length > maxChars ? [text.slice(0, half), text.slice(-half)] : [text];
  const split = parts.map(splitCode);
  const [prose = [], code = []] = (['prose', 'code'] as const).map((kind) =>
    wordsOf(split.map((part) => part[kind]).join('\n')),
  );
  const [words, codeWords] = prose.length > 0 ? [prose, code] : [code, []];
  const pairs = words.slice(1).flatMap((word, at) => {
    const before = words[at] ?? '';
    return [before, word].some((one) => isStopWord(one) || isUnspaced(one)) ? [] : `${before} ${word}`;
  });
  return {
    words,
    keywords: candidatesOf(unitsOf(keywordsAmong(words)), 1),
    details: [
      ...candidatesOf(pairs, PAIR_WEIGHT),
      ...candidatesOf(unitsOf(codeWords.filter((word) => !isStopWord(word))), CODE_WEIGHT),
    ],
  };
}

/** Chooses the terms to score. A long query is reduced to those that it repeats and that few skills have. */
export function chooseTerms(
  candidates: readonly Candidate[],
  total: number,
  countHaving: (match: string) => number,
): Term[] {
  const worth = ({ skills, weight }: Term): number => rarityOf(skills, total) * weight;
  return candidates
    .toSorted((a, b) => b.weight - a.weight)
    .slice(0, MAX_CANDIDATES)
    .map((candidate) => ({ ...candidate, skills: countHaving(candidate.match) }))
    .filter(({ skills }) => skills > 0)
    .sort((a, b) => worth(b) - worth(a))
    .slice(0, MAX_TERMS);
}

/** In a short query, a rare keyword may be the start of a word, as `postgres` is of `postgresql`. */
export function prefixesOf({ words, keywords }: Query, total: number, terms: readonly Term[]): Candidate[] {
  const isCommon = (match: string): boolean =>
    terms.some((term) => term.match === match && term.skills >= total * MAX_RARE_SHARE);
  return (words.length > MAX_SHORT_QUERY_WORDS ? [] : keywords)
    .filter(({ match }) => match.length - 2 >= MIN_PREFIX_CHARS && !isCommon(match))
    .map(({ match }) => ({ match: `${match}*`, weight: PREFIX_WEIGHT }));
}

/** BM25's inverse document frequency, in the form that stays positive in a library of any size. */
export function rarityOf(skills: number, total: number): number {
  return Math.log(1 + (total - skills + 0.5) / (skills + 0.5));
}

/** Scripts without spaces are searched by pairs of characters, so that any substring is found. */
function unitsOf(words: readonly string[]): string[] {
  return words.flatMap((word, at) => {
    if (isUnspaced(word) && isUnspaced(words[at + 1])) return `${word} ${words[at + 1]}`;
    return isUnspaced(word) && isUnspaced(words[at - 1]) ? [] : word;
  });
}

function candidatesOf(phrases: readonly string[], weight: number): Candidate[] {
  return [...groupBy(phrases, (phrase) => phrase)].map(([phrase, { length }]) => ({
    match: `"${phrase}"`,
    weight: weight * Math.sqrt(length),
  }));
}
