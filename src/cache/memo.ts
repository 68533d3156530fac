// A disk cache for results computed from files, such as scans, settings and manifests.
//
// Agents start the CLI on every tool call, so nothing stays in memory between commands. With 10,000 skills, `list`
// takes about 850 ms when it loads the parsers and reads every file, and about 200 ms when it only stats the files
// and reads this cache (docs/measurements.md).
//
// Each entry is one file, `memo/HASH` in the cache folder, where HASH is the hash of the inputs:
//
//   header   one line of JSON: { buildId, key, madeAt, sizes, checksum }, with the byte length of each part below
//   stamps   four float64 values for each path: size, mtime, ctime and inode (stamps.ts)
//   paths    the paths that were read, as packed texts (packed-texts.ts)
//   value    the codec's strings, as packed texts; by default, one string of JSON
//
// An entry that is damaged or was written by another build is a cache miss.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeIfPossible } from '../fs/atomic-write.js';
import { buildId } from '../util/build-info.js';
import { sum } from '../util/collections.js';
import { debug } from '../util/debug.js';
import { packTexts, unpackTexts } from './packed-texts.js';
import { areUnchanged, StampRecorder, type Stamps } from './stamps.js';

/** A custom encoding, for values so large that parsing them as JSON would be slow. */
export interface Codec<Value> {
  encode(value: Value): string[];
  decode(texts: readonly string[]): Value;
}

interface MemoOptions<Value> {
  readonly codec?: Codec<Value>;
  /** Identifies any other input of the result. A new revision overwrites the cached result of the old one. */
  readonly revision?: string;
  /** Expires the result by age, for one that can change while its files do not. */
  readonly maxAgeMs?: number;
}

interface Memo<Value> {
  readonly stamps: Stamps;
  readonly isFresh: boolean;
  readonly madeAt: number;
  readonly value: Value;
}

const JSON_CODEC: Codec<unknown> = {
  encode: (value) => [JSON.stringify(value)],
  decode: ([json = '']) => JSON.parse(json),
};

/**
 * Caches the result of `compute` on disk until any path that it passed to `recorder` changes. `compute` receives the
 * stale result, if any, to update incrementally. It should import its parsers lazily, so that a cache hit never loads
 * them.
 */
export async function memoize<Value>(
  cacheFolder: string,
  inputs: readonly unknown[],
  compute: (recorder: StampRecorder, earlier: Value | undefined) => Promise<Value>,
  { codec = JSON_CODEC as Codec<Value>, revision, maxAgeMs = Number.POSITIVE_INFINITY }: MemoOptions<Value> = {},
): Promise<Value> {
  // The header holds the whole key, so a collision of file names only causes a cache miss.
  const file = memoFileOf(cacheFolder, inputs);
  const key = JSON.stringify([inputs, revision]);
  const earlier = readMemo(file, key, codec);
  const now = Date.now();
  const isHit = earlier?.isFresh && Math.abs(now - earlier.madeAt) <= maxAgeMs;
  debug('cache %s: %s', isHit ? 'hit' : 'miss', inputs[0]);
  if (isHit) return earlier.value;

  const recorder = new StampRecorder(earlier?.stamps);
  const value = await compute(recorder, earlier?.value);
  const { values, paths } = recorder.stamps;
  const parts = [Buffer.from(values.buffer), ...[paths, codec.encode(value)].map(packTexts)];
  const body = Buffer.concat(parts);
  const header = JSON.stringify({
    buildId,
    key,
    madeAt: now,
    sizes: parts.map(({ length }) => length),
    checksum: checksumOf(body),
  });
  // The padding lets the body be read in place as 32-bit words.
  const padding = ' '.repeat(3 - (Buffer.byteLength(header) % 4));
  writeIfPossible(file, Buffer.concat([Buffer.from(`${header}${padding}\n`), body]));
  return value;
}

export function memoFileOf(cacheFolder: string, inputs: readonly unknown[]): string {
  return join(cacheFolder, 'memo', hashText(JSON.stringify(inputs)).toString(16));
}

function readMemo<Value>(file: string, key: string, codec: Codec<Value>): Memo<Value> | undefined {
  try {
    const bytes = readFileSync(file);
    let offset = bytes.indexOf('\n') + 1;
    const header = JSON.parse(bytes.toString('utf8', 0, offset));
    if (header.buildId !== buildId || header.key !== key || offset + sum(header.sizes) !== bytes.length)
      return undefined;
    if (header.checksum !== checksumOf(bytes.subarray(offset))) return undefined;
    const nextPart = (): Buffer => {
      const start = offset;
      offset += header.sizes.shift();
      return bytes.subarray(start, offset);
    };
    const values = new Float64Array(new Uint8Array(nextPart()).buffer);
    const stamps = { values, paths: unpackTexts(nextPart()) };
    // Check the stamps before decoding: the check allocates, and each garbage collection would copy the value.
    return {
      stamps,
      madeAt: header.madeAt,
      isFresh: areUnchanged(stamps),
      value: codec.decode(unpackTexts(nextPart())),
    };
  } catch {
    return undefined;
  }
}

/** Notices damage, not forgery. It takes four bytes at a time, and needs no module that would slow every start. */
function checksumOf(bytes: Buffer): number {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  const words = new Int32Array(aligned.buffer, aligned.byteOffset, bytes.length >> 2);
  let hash = hashText(bytes.toString('latin1', words.length * 4));
  for (let at = 0; at < words.length; at++)
    hash = Math.imul(((hash << 5) | (hash >>> 27)) ^ (words[at] as number), 0x01000193);
  return hash;
}

/** A 32-bit FNV-1a hash, which avoids loading node:crypto. Use it only where a collision is harmless. */
export function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
