import { keywordsAmong, wordsOf } from '../../text/words.js';
import { unique } from '../../util/collections.js';
import type { ScannedDoc } from './document.js';

export interface DocsRequest {
  /** A document matches when a word of its title, tags or summary starts or ends with any of these words. */
  readonly request?: string;
  readonly category?: string;
  /** A document must have all of them. */
  readonly tags?: readonly string[];
  readonly feature?: string;
}

/** The weights of a match in the title, the tags and the summary. */
const FIELD_WEIGHTS = [3, 2, 1];
const MAX_WORDS = 64;
const MIN_SUFFIX_CHARS = 3;
const ABOUT_DOCS = /^(?:docs?|documents?|documentation)$/;

/** Ranks documents by how many query words they contain, then by how rare those are and which field has them. */
export function matchDocs(
  docs: readonly ScannedDoc[],
  { request = '', category, tags = [], feature }: DocsRequest,
): ScannedDoc[] {
  const wantedTags = tags.map((tag) => tag.trim().toLowerCase()).filter(Boolean);
  const hasTags = (doc: ScannedDoc): boolean => {
    const own: string[] = JSON.parse(doc.tags.toLowerCase());
    return wantedTags.every((tag) => own.includes(tag));
  };
  const allowed = docs.filter(
    (doc) =>
      (!category || doc.category === category.toLowerCase()) &&
      (!feature || doc.feature.toLowerCase() === feature.toLowerCase()) &&
      (wantedTags.length === 0 || hasTags(doc)),
  );
  if (request.trim() === '') return allowed;

  const scores = new Map<ScannedDoc, { words: number; weight: number }>();
  const keywords = unique(keywordsAmong(wordsOf(request)));
  const significant = keywords.filter((word) => !ABOUT_DOCS.test(word));
  for (const word of (significant.length > 0 ? significant : keywords).slice(0, MAX_WORDS)) {
    const forms = formsOf(word);
    const fieldOf = ({ words }: ScannedDoc): number => {
      const form = forms.find((one) => words.includes(one));
      return form === undefined ? -1 : words.slice(0, words.indexOf(form)).split('\t').length - 1;
    };
    const described = allowed.filter((doc) => fieldOf(doc) >= 0);
    const having =
      described.length > 0 || word === category
        ? described
        : allowed.filter(({ path }) => wordsOf(path).includes(word));
    const rarity = Math.log(1 + allowed.length / having.length);
    for (const doc of having) {
      const { words = 0, weight = 0 } = scores.get(doc) ?? {};
      scores.set(doc, { words: words + 1, weight: weight + rarity * (FIELD_WEIGHTS[fieldOf(doc)] ?? 1) });
    }
  }
  // A feature has few documents, so return them all when none matches the words.
  if (scores.size === 0 && feature) return allowed;
  return [...scores].sort(([, a], [, b]) => b.words - a.words || b.weight - a.weight).map(([doc]) => doc);
}

/** Matches a prefix, the singular or a suffix: `sql` finds PostgreSQL, but `api` does not find rapid. */
function formsOf(word: string): string[] {
  const singular = word.replace(/(?<=[a-z]{2})ies$/, 'y').replace(/(?<=[a-z]{2}[^s])s$/, '');
  return [` ${word}`, ` ${singular} `, ...(word.length >= MIN_SUFFIX_CHARS ? [`${word} `] : [])];
}
