import { hashText } from '../cache/memo.js';

const SKETCH_SLOTS = 32;
const EMPTY_SLOT = 0xffffffff;
/** The share of three-word shingles that two skills must have in common to be near-copies. */
const MIN_SIMILARITY = 0.7;
const MAX_DIFFERENT_SLOTS = SKETCH_SLOTS * (1 - MIN_SIMILARITY);
/** Each further copy of a skill has its score multiplied by this once more. */
const COPY_DISCOUNT = 0.5;
/** Hits are compared with only this many of the best, which keeps the cost linear for a large limit. */
const MAX_ORIGINALS = 100;

interface Scored {
  readonly score: number;
  readonly sketch: Buffer;
}

/** A one-permutation MinHash of a text's three-word shingles. Similar texts agree in most slots. */
export function sketchOf(words: readonly string[]): Buffer {
  const slots = new Uint32Array(SKETCH_SLOTS).fill(EMPTY_SLOT);
  let [beforeLast, last] = [0, 0];
  for (const word of words) {
    const current = hashText(word);
    const mixed = Math.imul(Math.imul(beforeLast, 31) ^ Math.imul(last, 0x85ebca6b) ^ current, 0x9e3779b1);
    const run = (mixed ^ (mixed >>> 16)) >>> 0;
    const slot = run % SKETCH_SLOTS;
    if (run < (slots[slot] ?? 0)) slots[slot] = run;
    beforeLast = last;
    last = current;
  }
  return Buffer.from(slots.buffer);
}

/** Takes the top hits from a list sorted best first. Near-copies of a better hit are demoted rather than removed. */
export function demoteNearCopies<Hit extends Scored>(hits: Iterable<Hit>, limit: number): Hit[] {
  const originals: { readonly slots: Uint32Array; copies: number }[] = [];
  const rescored: Hit[] = [];
  for (const hit of hits) {
    const slots = slotsOf(hit.sketch);
    const original = originals.slice(0, MAX_ORIGINALS).find((other) => areSimilar(other.slots, slots));
    rescored.push(original ? { ...hit, score: hit.score * COPY_DISCOUNT ** ++original.copies } : hit);
    if (!original && originals.push({ slots, copies: 0 }) === limit) break;
  }
  return rescored.sort((a, b) => b.score - a.score).slice(0, limit);
}

export function slotsOf(sketch: Buffer): Uint32Array {
  return new Uint32Array(new Uint8Array(sketch).buffer);
}

export function areSimilar(one: Uint32Array, other: Uint32Array): boolean {
  let [same, different] = [0, 0];
  // Most pairs are unlike, which a few slots show.
  for (let at = 0; at < SKETCH_SLOTS && different < MAX_DIFFERENT_SLOTS; at++) {
    if (one[at] !== other[at]) different++;
    else if (one[at] !== EMPTY_SLOT) same++;
  }
  return same > (same + different) * MIN_SIMILARITY;
}
