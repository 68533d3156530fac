import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeIfPossible } from '../fs/atomic-write.js';
import { statOrUndefined } from '../fs/paths.js';
import { buildId } from '../util/build-info.js';
import { sha256 } from '../util/sha256.js';

const MAX_AGE_MS = 30 * 24 * 60 * 60 * 1000;
const SHA256_LENGTH = 64;

/** Caches rendered text under the SHA-256 of its inputs. Entries never go stale; old ones are deleted to save space. */
export function cachedRender(cacheFolder: string, inputs: unknown, render: () => string): string {
  const folder = join(cacheFolder, 'rendered');
  const file = join(folder, sha256(JSON.stringify([buildId, inputs])));
  const cached = readEntry(file);
  if (cached !== undefined) return cached;
  const text = render();
  writeIfPossible(file, sha256(text) + text);
  // Cleaning up reads the whole folder, so it runs on only one write in sixteen.
  if (file.endsWith('0')) removeOldEntries(folder);
  return text;
}

function readEntry(file: string): string | undefined {
  try {
    const entry = readFileSync(file, 'utf8');
    const text = entry.slice(SHA256_LENGTH);
    return entry.startsWith(sha256(text)) ? text : undefined;
  } catch {
    return undefined;
  }
}

function removeOldEntries(folder: string): void {
  try {
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      if ((statOrUndefined(path)?.mtimeMs ?? 0) < Date.now() - MAX_AGE_MS) rmSync(path, { force: true });
    }
  } catch {}
}
