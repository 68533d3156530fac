import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeIfPossible } from './atomic-write.js';
import { buildId } from './build-info.js';
import { type Evidence, stillHolds, Witness } from './evidence.js';

interface Memo<Value> extends Evidence {
  readonly value: Value;
}

/**
 * Keeps the JSON result of reading some files between processes, for as long as none of those files changes.
 * `compute` should import its parsers itself: the point is that a warm run never loads them.
 */
export async function memoize<Value>(
  cacheFolder: string,
  inputs: readonly unknown[],
  compute: (witness: Witness, earlier: Value | undefined) => Promise<Value>,
): Promise<Value> {
  const key = JSON.stringify(inputs);
  const file = join(cacheFolder, 'memo', `${shortHash(key)}.json`);
  const earlier = readMemo<Value>(file, key);
  if (earlier && stillHolds(earlier)) return earlier.value;

  const witness = new Witness(earlier);
  const value = await compute(witness, earlier?.value);
  const { stamps, ...paths } = witness.evidence;
  const encodedStamps = Buffer.from(stamps.buffer).toString('base64');
  writeIfPossible(file, JSON.stringify({ buildId, key, ...paths, stamps: encodedStamps, value }));
  return value;
}

function readMemo<Value>(file: string, key: string): Memo<Value> | undefined {
  try {
    const memo = JSON.parse(readFileSync(file, 'utf8'));
    if (memo.buildId !== buildId || memo.key !== key) return undefined;
    return { ...memo, stamps: new Float64Array(new Uint8Array(Buffer.from(memo.stamps, 'base64')).buffer) };
  } catch {
    return undefined;
  }
}

/** FNV-1a, which spares loading node:crypto. The file holds the whole key, so a collision is only a miss. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
