import { countTokens } from '../text/tokens/count.js';

/** A token is at least one byte, and a UTF-16 code unit is at most three bytes of UTF-8. */
const MAX_TOKENS_PER_CHARACTER = 3;
/** In JSON, a control character takes this many bytes. */
const MAX_BYTES_PER_CHARACTER = 6;

/** The most that one part may hold. Bytes are those of the text as JSON, which is how some hosts pass it on. */
export interface PartLimits {
  readonly tokens: number;
  readonly bytes?: number;
  readonly lines?: number;
}

/** Splits text into parts within the limits, at line ends where possible. Nothing is dropped. */
export function splitIntoParts(text: string, limits: PartLimits): string[] {
  const {
    tokens: maxTokens,
    bytes: maxBytes = Number.POSITIVE_INFINITY,
    lines: maxLines = Number.POSITIVE_INFINITY,
  } = limits;
  const safeLength = Math.floor(Math.min(maxTokens / MAX_TOKENS_PER_CHARACTER, maxBytes / MAX_BYTES_PER_CHARACTER));
  if (text.length <= Math.min(safeLength, maxLines)) return [text];
  const parts = [''];
  let used = { tokens: 0, bytes: 0, lines: 0 };
  for (const [piece] of text.matchAll(new RegExp(`[^\\n]{1,${Math.floor(safeLength / 2)}}\\n?|\\n`, 'gu'))) {
    const own = { tokens: countTokens(piece), bytes: Buffer.byteLength(JSON.stringify(piece)) - '""'.length, lines: 1 };
    const both = { tokens: used.tokens + own.tokens, bytes: used.bytes + own.bytes, lines: used.lines + 1 };
    const isFull = used.lines > 0 && (both.tokens > maxTokens || both.bytes > maxBytes || both.lines > maxLines);
    if (isFull) parts.push('');
    parts[parts.length - 1] += piece;
    used = isFull ? own : both;
  }
  return parts;
}
