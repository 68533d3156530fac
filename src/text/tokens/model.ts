// How text is cut up and looked up in the tables of weights.ts. scripts/fit-tokens.mjs fits them through the
// same functions, so run it again after any change here.

// These ranges are approximate, as Unicode properties take milliseconds to compile. Non-ASCII counts as lower case.
const LOWER = 'a-z\\u00c0-\\u1fff\\u3040-\\ud7ff';
const SIGN = `[^\\sA-Z${LOWER}\\d]`;

/** Splits as o200k does: a word with the character before it, up to three digits, punctuation, or white space. */
export const PIECE = new RegExp(
  `[^\\r\\nA-Z${LOWER}\\d]?(?:[A-Z]{0,256}[${LOWER}]{1,256}|[A-Z]{1,256})(?:'(?:[stmd]|re|ve|ll))?|\\d{1,3}` +
    `| ?${SIGN}{1,256}[\\r\\n/]{0,256}|\\s{0,256}[\\r\\n]|\\s{1,256}(?!\\S)|\\s`,
  'y',
);

/** The tables are strings, which need no parsing. Each character holds a value in its low six bits. */
export const VALUE_BITS = 63;
export const FILTER_LENGTH = 0x10000;
/** The ways to set two bits of six, and one more to make sixteen. */
export const MASKS = [3, 5, 6, 9, 10, 12, 17, 18, 20, 24, 33, 34, 36, 40, 48, 7];

const ASCII = 128;
const BLOCKS = 0x10000 / ASCII;
/** The weight table starts with hashed ASCII trigrams. These constants are the offsets of its later sections. */
const RUNS = 2 ** 14;
const KNOWN_PAIRS = RUNS + ASCII + BLOCKS;
const KNOWN_CHARACTERS = KNOWN_PAIRS + BLOCKS;
const RARE_CHARACTERS = KNOWN_CHARACTERS + BLOCKS;
export const FEATURES = RARE_CHARACTERS + BLOCKS;

/** FNV-1a, with a final mixing step. */
export function hashOf(text: string, start: number, end: number): number {
  const { imul } = Math;
  let hash = -0x7ee3623b;
  for (let at = start; at < end; at++) hash = imul(hash ^ text.charCodeAt(at), 0x01000193);
  return imul(hash ^ (hash >> 15), 0x2c1b3c6d);
}

/** Returns 1 for a common token, 2 for one after a punctuation mark (as in `<name` or `/usr`), and otherwise 0. */
export function knownTokens(filter: string, text: string, start: number, end: number): number {
  if (isKnown(filter, text, start, end)) return 1;
  const first = text.charAt(start);
  return first > ' ' && first < 'A' && isKnown(filter, text, start + 1, end) ? 2 : 0;
}

/** Whether a part of the text is in a Bloom filter, where each member sets two bits in each of two characters. */
function isKnown(filter: string, text: string, start: number, end: number): boolean {
  const hash = hashOf(text, start, end);
  const first = MASKS[hash & 15] as number;
  const second = MASKS[(hash >> 4) & 15] as number;
  return (
    (filter.charCodeAt(hash >>> 16) & first) === first && (filter.charCodeAt((hash >> 6) & 0xffff) & second) === second
  );
}

/**
 * The index of the weight for one character of the piece at `start`. For ASCII it depends on the two preceding
 * characters. Otherwise it depends on the Unicode block, and on whether the character is a token alone or with the one
 * before. Repeated characters have their own weights.
 */
export function featureAt(filter: string, text: string, start: number, at: number): number {
  const code = text.charCodeAt(at);
  const before = at > start ? text.charCodeAt(at - 1) : 0;
  const earlier = at > start + 1 ? text.charCodeAt(at - 2) : 0;
  const block = code >> 7;
  if (code === before && code === earlier) {
    return RUNS + (block === 0 ? code : ASCII + block);
  }
  if (block === 0) return Math.imul((earlier << 14) ^ (before << 7) ^ code, 0x2c1b3c6d) >>> 18;
  if (at > start && isKnown(filter, text, at - 1, at + 1)) return KNOWN_PAIRS + block;
  return (isKnown(filter, text, at, at + 1) ? KNOWN_CHARACTERS : RARE_CHARACTERS) + block;
}

/** A weight is stored as its square root times this number, which keeps small weights precise in six bits. */
export const STEPS = 32;
