import { positivePartOf } from '../items/description-clauses.js';
import type { Entry } from '../items/item.js';
import { isStopWord, wordsOf } from '../text/words.js';
import { groupBy } from '../util/collections.js';

/** A word that this share of all descriptions has tells none of them apart. */
const MAX_SHARE = 0.25;
/** Words are compared by this many letters, which joins most of their forms without a stemmer. */
const STEM_LENGTH = 5;
/** A rarer word counts as if this many skills had it, so that one-off words do not outrank useful ones. */
const MIN_COUNTED_SKILLS = 3;
/** Descriptions say the most important thing first. By this word, a word is worth half. */
const HALF_WORTH_POSITION = 30;
const MAX_WORD_LENGTH = 24;
/** The words in which descriptions say that they are descriptions. */
const FRAMING =
  /^(?:use[sd]?|using|users?|skills?|ask(?:s|ed)?|wants?|needs?|trigger(?:s|ed)?|mentions?|says?|covers?|includ\w+|provides?|helps?|comprehensive|via|like|one|any\w*|every\w*|\w+ever|always|never|even|just|means?|tasks?|e|g|etc)$/;

/** For each skill, the words of its description that its name lacks and that best tell it from the others, best first. */
export function keywordsOf(skills: readonly Entry[]): Map<Entry, string[]> {
  const stemOf = (word: string): string => word.replace(/s$/, '').slice(0, STEM_LENGTH);
  const described = skills.map((entry) => {
    const words = phrasesOf(positivePartOf(entry.description)).filter(
      (word) => !isStopWord(word) && !FRAMING.test(word) && !/^(?:\d+|[a-z])$/.test(word),
    );
    return { entry, stems: groupBy(words.entries(), ([, word]) => stemOf(word)) };
  });
  const counts = new Map<string, number>();
  for (const { stems } of described) for (const stem of stems.keys()) counts.set(stem, (counts.get(stem) ?? 0) + 1);

  const maxCount = Math.max(1, skills.length * MAX_SHARE);
  const rank = ({ entry, stems }: (typeof described)[number]): string[] => {
    const named = new Set(wordsOf(entry.name).map(stemOf));
    return [...stems]
      .filter(([stem]) => !named.has(stem) && (counts.get(stem) ?? 0) <= maxCount)
      .map(([stem, uses]) => {
        const [position = 0, word = ''] = uses[0] ?? [];
        const rarity = Math.log(1 + skills.length / Math.max(MIN_COUNTED_SKILLS, counts.get(stem) ?? 0));
        return { word, worth: (rarity * Math.sqrt(uses.length)) / (1 + position / HALF_WORTH_POSITION) };
      })
      .sort((a, b) => b.worth - a.worth)
      .map(({ word }) => word);
  };
  return new Map(described.map((skill) => [skill.entry, rank(skill)]));
}

/** Words as they are written, accents and all, since a model reads them. Text without spaces goes by its clauses. */
function phrasesOf(text: string): string[] {
  const lower = text.toLowerCase();
  return /[^\0-\x7f]/.test(lower)
    ? (lower.match(/[a-z](?:\+\+|#)|[\p{L}\p{N}\p{M}]+/gu) ?? []).filter(({ length }) => length <= MAX_WORD_LENGTH)
    : wordsOf(lower);
}
