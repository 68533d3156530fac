import { createHash } from 'node:crypto';
import { closeSync, existsSync, lstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { isGenerated } from '../../fs/generated-files.js';
import { foldersAbove } from '../../fs/portable-path.js';
import type { FileRecord, Files } from '../../sources/lock.js';

/** What is really in a source's folder. */
export interface InstalledCopy {
  readonly exists: boolean;
  readonly files: Files;
  /** What tools left there. It is no edit, and it is carried over to the next copy. */
  readonly generated: readonly string[];
}

/** The digest of whatever is not a regular file. Sync installs nothing else, so it always counts as an edit. */
const NOT_A_FILE = '';
const chunk = Buffer.allocUnsafe(256 * 1024);

/** `known` are the file lists that the folder may hold: a name on one of them is never generated. */
export function readInstalled(folder: string, known: readonly Files[]): InstalledCopy {
  const files = new Map<string, FileRecord>();
  const generated: string[] = [];
  let knownPaths: Set<string> | undefined;
  const isKnown = (path: string): boolean => {
    knownPaths ??= new Set(known.flatMap((list) => [...list.keys()]).flatMap((file) => [file, ...foldersAbove(file)]));
    return knownPaths.has(path) || knownPaths.has(`${path}/`);
  };

  const exists = existsSync(folder);
  const folders = exists ? [''] : [];
  for (const inner of folders) {
    for (const entry of readdirSync(join(folder, inner), { withFileTypes: true })) {
      const path = inner + entry.name;
      if (isGenerated(entry.name) && !isKnown(path)) generated.push(path);
      else if (entry.isDirectory()) folders.push(`${path}/`);
      else {
        const { mode } = lstatSync(join(folder, path));
        files.set(path, {
          sha256: entry.isFile() ? digestOf(join(folder, path)) : NOT_A_FILE,
          executable: (mode & 0o100) !== 0,
        });
      }
    }
  }
  return { exists, files, generated };
}

/** Windows has no executable bit to compare. */
export function isInPlace(installed: FileRecord | undefined, wanted: FileRecord | undefined): boolean {
  return (
    installed?.sha256 === wanted?.sha256 &&
    (process.platform === 'win32' || installed?.executable === wanted?.executable)
  );
}

/** In pieces, since a user may have put a file of any size there. */
function digestOf(path: string): string {
  const hash = createHash('sha256');
  const descriptor = openSync(path, 'r');
  try {
    for (let count = readSync(descriptor, chunk); count > 0; count = readSync(descriptor, chunk))
      hash.update(chunk.subarray(0, count));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex');
}
