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
