import { unique } from '../../core/collections.js';
import { keywordsAmong } from '../../search/terms.js';
import { wordsOf } from '../../search/words.js';
import type { ScannedDoc } from './document.js';

export interface DocsRequest {
  /** A document matches when a word of its title, tags or summary starts with any of these words. */
  readonly request?: string;
  readonly category?: string;
  /** A document must have all of them. */
  readonly tags?: readonly string[];
  readonly feature?: string;
}

/** For a word in the title, the tags and the summary. */
const FIELD_WEIGHTS = [3, 2, 1];
const MOST_WORDS = 64;

/** Best first: by how many of the words a document has, how rare they are, and where it has them. */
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
  for (const stem of unique(keywordsAmong(wordsOf(request)).map(stemOf)).slice(0, MOST_WORDS)) {
    const having = allowed.filter(({ words }) => words.includes(stem));
    const rarity = Math.log(1 + allowed.length / having.length);
    for (const doc of having) {
      const field = doc.words.slice(0, doc.words.indexOf(stem)).split('\t').length - 1;
      const { words = 0, weight = 0 } = scores.get(doc) ?? {};
      scores.set(doc, { words: words + 1, weight: weight + rarity * (FIELD_WEIGHTS[field] ?? 1) });
    }
  }
  return [...scores].sort(([, a], [, b]) => b.words - a.words || b.weight - a.weight).map(([doc]) => doc);
}

/** With the space that starts a word, and without the ending of a plural. */
function stemOf(word: string): string {
  return ` ${word.replace(/(?<=[a-z]{4})ies$|(?<=[a-z]{2}[^s])s$/, '')}`;
}
