import { cpSync, linkSync, mkdirSync, renameSync, rmdirSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileError, systemCode } from '../errors/skillfold-error.js';
import type { Guard } from './guard.js';
import { isEntry, isLink, isWithin } from './paths.js';

// Making, moving and removing files and folders. Replacing a file's content is in atomic-write.ts.

/** On Windows, virus scanners and indexers hold a new file open for a moment, and a rename fails meanwhile. */
const PASSING_ERRORS = ['EPERM', 'EACCES', 'EBUSY'];
const RETRY_DELAYS_MS = [10, 20, 40, 80, 160, 320, 640, 1000];

export function retryWhileHeld(work: () => void): void {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      work();
      return;
    } catch (error) {
      if (!PASSING_ERRORS.includes(systemCode(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delay);
    }
  }
  work();
}

/** Makes the folders above it too. Gives the topmost one that it made. */
export function makeFolder(path: string, guard: Guard): string | undefined {
  guard.checkWrite(path);
  return mkdirSync(path, { recursive: true });
}

export function moveEntry(from: string, to: string, guard: Guard): void {
  guard.checkEntry(from);
  guard.checkEntry(to);
  makeFolder(dirname(to), guard);
  retryWhileHeld(() => renameSync(from, to));
}

/** A link is copied as a link. */
export function copyEntry(from: string, to: string, guard: Guard): void {
  guard.checkEntry(from);
  guard.checkWrite(to);
  // Without a filter, Node 22 on Windows copies a folder to a garbled path if that has letters such as é.
  cpSync(from, to, { verbatimSymlinks: true, filter: () => true });
}

/** Removes a file, a link, or a folder with all that is in it. */
export function removeEntry(path: string, guard: Guard): void {
  if (!isEntry(path)) return;
  guard.checkEntry(path);
  retryWhileHeld(() => (isLink(path) ? unlinkSync(path) : rmSync(path, { recursive: true, force: true })));
}

/** Removes these folders in turn, up to the first that is not empty. */
export function removeEmptyFolders(folders: readonly string[], guard: Guard): void {
  try {
    for (const folder of folders) {
      guard.checkEntry(folder);
      rmdirSync(folder);
    }
  } catch {}
}

export interface NewFile {
  /** Within the folder, with `/`. */
  readonly path: string;
  readonly executable: boolean;
  readonly bytes: () => Uint8Array;
  /** A file with this content. It is shared where the file system has hard links, which keeps its times. */
  readonly sameAs?: string;
}

/** Makes a new folder of files. As it is new and holds no links, no path in it can lead elsewhere. */
export function writeFolder(folder: string, files: Iterable<NewFile>, guard: Guard): void {
  removeEntry(folder, guard);
  makeFolder(folder, guard);
  const made = new Set([folder]);
  for (const { path, executable, bytes, sameAs } of files) {
    const destination = join(folder, path);
    if (!isWithin(folder, destination))
      throw fileError('FORBIDDEN_PATH', 'leads outside its folder', { path, hint: 'Rename it.' });
    if (!made.has(dirname(destination))) mkdirSync(dirname(destination), { recursive: true });
    made.add(dirname(destination));
    if (sameAs !== undefined && tryLink(sameAs, destination)) continue;
    writeFileSync(destination, bytes(), { mode: executable ? 0o777 : 0o666, flag: 'wx' });
  }
}

/** Makes a hard link. False where the file system has none. */
export function tryLink(existing: string, path: string): boolean {
  try {
    linkSync(existing, path);
    return true;
  } catch {
    return false;
  }
}
