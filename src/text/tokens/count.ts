import { featureAt, knownTokens, PIECE, STEPS, VALUE_BITS } from './model.js';
import { COMMON_TOKENS, WEIGHTS } from './weights.js';

/** The share of ordinary text's tokens that are guessed from spelling. */
const USUAL_GUESSED_SHARE = 0.15;
/** The safety margin, in tokens, for each guessed token beyond that share. */
const MARGIN_PER_GUESSED_TOKEN = 0.6;
const MAX_MARGIN_SHARE = 0.15;
/** About as many characters as one token can hold, even of a run of dashes. */
const MAX_TOKEN_CHARS = 100;

/**
 * Estimates the text's o200k token count, since the real vocabulary is too slow to load.
 *
 * The text is split into pieces as o200k splits it. Most pieces are common tokens, found in a Bloom filter, and count
 * as one. Any other piece costs the sum of a fitted weight for each character, so unusual spellings cost more.
 * scripts/fit-tokens.mjs writes both tables, and bench/tokens.mjs measures the error.
 */
export function countTokens(text: string): number {
  const { known, guessed } = tally(text);
  return Math.ceil(known + guessed);
}

/**
 * The token count to charge to a budget. For ordinary text this is the estimate, since its errors cancel out. When many
 * pieces are guessed, as in a list of invented names, the errors can add up, so a margin is added.
 */
export function chargeTokens(text: string): number {
  const { known, guessed } = tally(text);
  const estimate = known + guessed;
  const margin = Math.min(
    MAX_MARGIN_SHARE * estimate,
    MARGIN_PER_GUESSED_TOKEN * (guessed - USUAL_GUESSED_SHARE * estimate),
  );
  return Math.ceil(estimate + Math.max(0, margin));
}

function tally(text: string): { known: number; guessed: number } {
  let known = 0;
  let guessed = 0;
  PIECE.lastIndex = 0;
  for (let start = 0; PIECE.test(text); ) {
    const end = PIECE.lastIndex;
    const tokens = end - start > MAX_TOKEN_CHARS ? 0 : knownTokens(COMMON_TOKENS, text, start, end);
    if (tokens > 0) known += tokens;
    else guessed += priceBySpelling(text, start, end);
    start = end;
  }
  return { known, guessed };
}

function priceBySpelling(text: string, start: number, end: number): number {
  let squares = 0;
  for (let at = start; at < end; at++) {
    const root = WEIGHTS.charCodeAt(featureAt(COMMON_TOKENS, text, start, at)) & VALUE_BITS;
    squares += root * root;
  }
  return Math.max(1, (end - start) / MAX_TOKEN_CHARS, squares / (STEPS * STEPS));
}
