/** Scripts without spaces between words, in which each character is indexed as a word. */
const UNSPACED = String.raw`\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\u{20000}-\u{323af}`;
const UNSPACED_CHARACTER = new RegExp(`^[${UNSPACED}]`, 'u');
const ASCII_WORD = /[a-z](?:\+\+|#)|[a-z0-9]+/g;
let anyWord: RegExp | undefined;

/**
 * The words of a skill or of a query, in lower case and without accents. `c++`, `c#` and each emoji count as
 * words. None holds a quote or a space, so none can be read as FTS5 syntax.
 */
export function wordsOf(text: string): string[] {
  if (!/[^\x00-\x7f]/.test(text)) return text.toLowerCase().match(ASCII_WORD) ?? [];
  // Unicode classes take milliseconds to compile, so this pattern is built only for non-ASCII text.
  anyWord ??= new RegExp(
    String.raw`[a-z](?:\+\+|#)|[${UNSPACED}]|\p{Extended_Pictographic}|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]{1,256}`,
    'gv',
  );
  const plain = text.normalize('NFKD').replace(/[\u0300-\u036f]|\ufe0f|\u00ad/g, '');
  return plain.normalize('NFC').toLowerCase().match(anyWord) ?? [];
}

export function isUnspaced(word: string | undefined): boolean {
  return word !== undefined && UNSPACED_CHARACTER.test(word);
}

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

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}
