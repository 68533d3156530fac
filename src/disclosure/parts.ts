import { countTokens } from '../text/tokens/count.js';

/** A token is at least one byte, and a UTF-16 code unit is at most three bytes of UTF-8. */
const MAX_TOKENS_PER_CHARACTER = 3;

/** Splits text into parts of at most this many tokens, at line ends where possible. Nothing is dropped. */
export function splitIntoParts(text: string, maxTokens: number): string[] {
  const safeLength = Math.floor(maxTokens / MAX_TOKENS_PER_CHARACTER);
  if (text.length <= safeLength) return [text];
  const parts = [''];
  let used = 0;
  for (const [piece] of text.matchAll(new RegExp(`[^\\n]{1,${Math.floor(safeLength / 2)}}\\n?|\\n`, 'gu'))) {
    const tokens = countTokens(piece);
    if (used + tokens > maxTokens && used > 0) {
      parts.push('');
      used = 0;
    }
    parts[parts.length - 1] += piece;
    used += tokens;
  }
  return parts;
}
