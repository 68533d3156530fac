import { chmodSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { toSkillfoldError } from './errors.js';
import { realPathOrUndefined, statOrUndefined } from './paths.js';

/** A name that no other process picks. It holds the process id, so that leftovers can be told from work in hand. */
export function temporaryName(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2, 10)}.tmp`;
}

/** Replaces a file so that readers see the old content or the new, never a part. Keeps its mode and any link to it. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const target = realPathOrUndefined(path) ?? path;
  const temporary = join(dirname(target), `.${basename(target).slice(0, 80)}.${temporaryName()}`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(temporary, content);
    const mode = statOrUndefined(target)?.mode;
    if (mode !== undefined) chmodSync(temporary, mode);
    renameSync(temporary, target);
  } catch (error) {
    if (statOrUndefined(temporary)) rmSync(temporary, { force: true });
    throw toSkillfoldError(error, path);
  }
}

/** For caches: a place that cannot be written costs time on the next run, never the answer. */
export function writeIfPossible(path: string, content: string | Uint8Array): void {
  try {
    writeAtomically(path, content);
  } catch {}
}
