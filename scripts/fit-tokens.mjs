// Writes src/text/tokens/weights.ts: node scripts/fit-tokens.mjs FOLDER_OR_PATTERN...
// Give it skills, code and translated text. docs/measurements.md says what the present tables were fitted on.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { decode } from 'gpt-tokenizer/encoding/o200k_base';
import { importSource } from './import-source.mjs';
import { readTexts, realTokens } from './token-samples.mjs';

const { FEATURES, FILTER_LENGTH, MASKS, PIECE, STEPS, VALUE_BITS, featureAt, hashOf, knownTokens } =
  await importSource('text/tokens/model');

const VOCABULARY_SIZE = 199_998;
/** The vocabulary is in order of frequency. Tokens up to this rank are common, whatever the samples hold. */
const COMMON_RANK = 20_000;
const COMMON_WORDS = 26_000;
const ROUNDS = 40;

const places = process.argv.slice(2);
if (places.length === 0) throw new Error('usage: fit-tokens.mjs FOLDER_OR_PATTERN...');

const vocabulary = Array.from({ length: VOCABULARY_SIZE }, (_, rank) => decode([rank]));
const pieces = countPieces([...places.flatMap(readTexts), ...madeUpTexts()]);
const filter = bloomFilter(commonTokens());
const weights = fitWeights();
const roots = Array.from(weights, (weight) => Math.min(VALUE_BITS, Math.round(Math.sqrt(weight) * STEPS)));
writeFileSync(
  new URL('../src/text/tokens/weights.ts', import.meta.url),
  `// Written by scripts/fit-tokens.mjs, from the o200k vocabulary (OpenAI, MIT licence). model.ts reads them.
export const COMMON_TOKENS: string =\n  ${literal(filter)};
export const WEIGHTS: string =\n  ${literal(pack(roots))};\n`,
);

/** Each value as the printable character that has it in its low bits. */
function pack(values) {
  return Array.from(values, (value) => String.fromCharCode(value < 48 ? value + 64 : value)).join('');
}

function literal(text) {
  return `'${text.replaceAll('\\', '\\\\')}'`;
}

function countPieces(texts) {
  const counts = new Map();
  const everyPiece = new RegExp(PIECE, 'g');
  for (const text of texts) for (const piece of text.match(everyPiece)) counts.set(piece, (counts.get(piece) ?? 0) + 1);
  return counts;
}

/** What real files hold too little of: encoded bytes, coined names, long runs, emoji, and characters of every block. */
function* madeUpTexts() {
  for (let seed = 0; seed < 600; seed++) {
    const bytes = createHash('sha512').update(String(seed)).digest();
    yield `${bytes.toString('base64')} ${bytes.toString('hex')}`;
  }
  const random = (seed) => createHash('sha512').update(`name ${seed}`).digest();
  for (let seed = 0; seed < 15_000; seed++) {
    const [lead, length, ...bytes] = random(seed);
    const letters = bytes.slice(0, 4 + (length % 8)).map((byte, at) => {
      const kind = (at % 2 === 0) === bytes[at + 16] < 220 ? 'bcdfghjklmnpqrstvwxzlnrst' : 'aeiouaeiouy';
      return kind[byte % kind.length];
    });
    yield '  --/>'[lead % 6] + letters.join('');
  }
  for (const character of [...Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)), ...'─═█…—é哈']) {
    for (const length of [64, 128, 256]) yield character.repeat(length);
  }
  for (let code = 0x80; code < 0xd800; code += 7) yield String.fromCodePoint(code);
  for (let code = 0x1f300; code < 0x1f700; code++) yield* ['', ' '].map((gap) => gap + String.fromCodePoint(code));
}

/** The words that the samples use most or the vocabulary has first, and the kinds of token that are kept whole. */
function commonTokens() {
  const whole = vocabulary.filter((token) => token !== '' && !token.includes('\ufffd'));
  const isAscii = (token) => /^[\0-\x7f]+$/.test(token);
  const score = (token, rank) => (pieces.get(token) ?? 0) + (2 * COMMON_RANK) / (rank + 1);
  const words = whole
    .map((token, rank) => ({ token, score: score(token, rank) }))
    .filter(({ token }) => isAscii(token) && (pieces.has(token) || /^[ -]?[a-z]+$/i.test(token)))
    .sort((a, b) => b.score - a.score)
    .slice(0, COMMON_WORDS);
  // Signs and numbers, the tails of hyphenated names, and what `featureAt` asks about.
  const others = whole.filter(
    (token) => /^[^a-z\x80-\uffff]+$/i.test(token) || /^-[a-z]+$/.test(token) || (token.length <= 2 && !isAscii(token)),
  );
  return [...words.map(({ token }) => token), ...others];
}

function bloomFilter(members) {
  const cells = new Uint8Array(FILTER_LENGTH);
  for (const member of members) {
    const hash = hashOf(member, 0, member.length);
    cells[hash >>> 16] |= MASKS[hash & 15];
    cells[(hash >> 6) & 0xffff] |= MASKS[(hash >> 4) & 15];
  }
  return pack(cells);
}

/** Poisson regression by multiplicative updates, which keeps weights positive and totals unbiased. */
function fitWeights() {
  const samples = [...pieces]
    .filter(([piece]) => knownTokens(filter, piece, 0, piece.length) === 0)
    .map(([piece, count]) => ({
      features: Array.from({ length: piece.length }, (_, at) => featureAt(filter, piece, 0, at)),
      tokens: realTokens(piece),
      // Damped, as a word that one repository repeats says little about the next.
      importance: Math.sqrt(count),
    }));
  const weights = new Float64Array(FEATURES).fill(0.5);
  for (let round = 0; round < ROUNDS; round++) {
    // Each feature starts with a trace of evidence that it costs one token, which is all that an unseen one has.
    const earned = new Float64Array(FEATURES).fill(0.5);
    const seen = new Float64Array(FEATURES).fill(0.5);
    for (const { features, tokens, importance } of samples) {
      const estimate = features.reduce((sum, feature) => sum + weights[feature], 0);
      for (const feature of features) {
        earned[feature] += (importance * weights[feature] * tokens) / estimate;
        seen[feature] += importance;
      }
    }
    for (let feature = 0; feature < FEATURES; feature++) weights[feature] = earned[feature] / seen[feature];
  }
  return weights;
}
