const PIECE = /[A-Z]?[a-z]+|[A-Z]+|\d{1,3}|\s*\n|[ \t]{2,}|[!-/:-@[-`{-~]{1,3}|[^\x00-\x7f]/g;
const LETTERS_PER_TOKEN = 9;

/** An estimate of how many tokens a model reads the text as. */
export function countTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECE)) tokens += Math.max(1, piece.length / LETTERS_PER_TOKEN);
  return Math.ceil(tokens * 0.9);
}
