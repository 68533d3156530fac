import type { Problem } from '../errors/diagnostics.js';
import { plural, shorten } from '../util/wording.js';

// The first alternative skips the three flag emoji that use tag characters: England, Scotland and Wales.
const INVISIBLE =
  /\u{1f3f4}\u{e0067}\u{e0062}(?:\u{e0065}\u{e006e}\u{e0067}|\u{e0073}\u{e0063}\u{e0074}|\u{e0077}\u{e006c}\u{e0073})\u{e007f}|([\u{e0000}-\u{e007f}]+|[\u202a-\u202e\u2066-\u2069])/gu;
const FIRST_TAG = 0xe0000;
const MAX_QUOTE_CHARS = 80;

/** Reports each line with Unicode tag or bidi characters, which can show a person one text and a model another. */
export function findInvisible(text: string): Problem[] {
  const hint = 'Remove the invisible characters, and check what else came from the same place.';
  return invisibleRuns(text).map(({ what, line }) => ({
    code: 'invisible-unicode',
    message: `holds ${what}`,
    hint,
    line,
  }));
}

/** A lock stores `what` among the accepted facts, so rewording it would undo reviews. */
export function invisibleRuns(text: string): { what: string; line: number }[] {
  if (!/[\u202a-\u202e\u2066-\u2069\udb40]/.test(text)) return [];
  return text.split('\n').flatMap((line, index) => {
    const runs = [...line.matchAll(INVISIBLE)].flatMap(([, run]) => run ?? []);
    const codes = runs.flatMap((run) => [...run].map((character) => character.codePointAt(0) ?? 0));
    if (codes.length === 0) return [];
    const tags = codes.filter((code) => code >= FIRST_TAG);
    const spelled = tags.map((code) => String.fromCharCode(code - FIRST_TAG)).join('');
    const what =
      tags.length > 0
        ? ` ${plural(tags.length, 'invisible tag character')}, read as ${JSON.stringify(shorten(spelled, MAX_QUOTE_CHARS))}`
        : `U+${codes[0]?.toString(16).toUpperCase()}, which shows text in another order than it is read`;
    return [{ what, line: index + 1 }];
  });
}
