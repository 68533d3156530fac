import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isGenerated } from '../../fs/generated-files.js';
import type { Guard } from '../../fs/guard.js';
import { foldersAbove } from '../../fs/posix-paths.js';
import { readInPieces } from '../../fs/read-file.js';
import type { FileRecord, Files } from '../../sources/lock.js';

/** What is really in a source's folder. */
export interface InstalledCopy {
  readonly exists: boolean;
  readonly files: Files;
  /** What tools left there. It is no edit, and it is carried over to the next copy. */
  readonly generated: readonly string[];
}

/** The digest of whatever is not a regular file. Sync installs nothing else, so it always counts as an edit. */
export const NOT_A_FILE = '';

/** `known` are the file lists that the folder may hold: a name on one of them is never generated. */
export function readInstalled(folder: string, known: readonly Files[], guard: Guard): InstalledCopy {
  guard.within(folder).checkRead(folder);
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
          sha256: entry.isFile() ? digestOf(join(folder, path), guard) : NOT_A_FILE,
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
function digestOf(path: string, guard: Guard): string {
  const hash = createHash('sha256');
  readInPieces(path, guard, (piece) => hash.update(piece));
  return hash.digest('hex');
}

/** The files that none of these versions accounts for, sorted. */
export function editsIn({ files }: InstalledCopy, versions: readonly Files[]): string[] {
  const isEdit = (path: string): boolean =>
    versions.every((version) => version.get(path)?.sha256 !== files.get(path)?.sha256);
  return [...files.keys()].filter(isEdit).sort();
}
