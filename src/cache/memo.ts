import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeIfPossible } from '../fs/atomic-write.js';
import { buildId } from '../util/build-info.js';
import { sum } from '../util/collections.js';
import { packTexts, unpackTexts } from './packed-texts.js';
import { areUnchanged, StampRecorder, type Stamps } from './stamps.js';

/** How a value is stored, for one that is too large to be quick as JSON. */
export interface Codec<Value> {
  encode(value: Value): string[];
  decode(texts: readonly string[]): Value;
}

interface MemoOptions<Value> {
  readonly codec?: Codec<Value>;
  /** Stands for all else that the result depends on. A result for another revision is replaced, not kept beside. */
  readonly revision?: string;
  /** For a result that depends on more than its files show. */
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
 * Keeps the result of reading some files between processes, for as long as none of those files changes.
 * `compute` should import its parsers itself: the point is that a warm run never loads them.
 */
export async function memoize<Value>(
  cacheFolder: string,
  inputs: readonly unknown[],
  compute: (recorder: StampRecorder, earlier: Value | undefined) => Promise<Value>,
  { codec = JSON_CODEC as Codec<Value>, revision, maxAgeMs = Number.POSITIVE_INFINITY }: MemoOptions<Value> = {},
): Promise<Value> {
  // The file holds the whole key, so a collision is only a miss.
  const file = join(cacheFolder, 'memo', hashText(JSON.stringify(inputs)).toString(16));
  const key = JSON.stringify([inputs, revision]);
  const earlier = readMemo(file, key, codec);
  const now = Date.now();
  if (earlier?.isFresh && Math.abs(now - earlier.madeAt) <= maxAgeMs) return earlier.value;

  const recorder = new StampRecorder(earlier?.stamps);
  const value = await compute(recorder, earlier?.value);
  const { values, paths, absent } = recorder.stamps;
  const parts = [Buffer.from(values.buffer), ...[paths, absent, codec.encode(value)].map(packTexts)];
  const header = JSON.stringify({ buildId, key, madeAt: now, sizes: parts.map(({ length }) => length) });
  writeIfPossible(file, Buffer.concat([Buffer.from(`${header}\n`), ...parts]));
  return value;
}

function readMemo<Value>(file: string, key: string, codec: Codec<Value>): Memo<Value> | undefined {
  try {
    const bytes = readFileSync(file);
    let offset = bytes.indexOf('\n') + 1;
    const header = JSON.parse(bytes.toString('utf8', 0, offset));
    if (header.buildId !== buildId || header.key !== key || offset + sum(header.sizes) !== bytes.length)
      return undefined;
    const nextPart = (): Buffer => {
      const start = offset;
      offset += header.sizes.shift();
      return bytes.subarray(start, offset);
    };
    const values = new Float64Array(new Uint8Array(nextPart()).buffer);
    const stamps = { values, paths: unpackTexts(nextPart()), absent: unpackTexts(nextPart()) };
    // The check comes first: it makes garbage, and each collection would have to move the value.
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

/** 32 bits of FNV-1a, which spares loading node:crypto. Only for uses in which a collision is harmless. */
export function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
