import { chmodSync, mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { toSkillfoldError } from '../errors/skillfold-error.js';
import { realPathOrUndefined, statOrUndefined } from './paths.js';

/** A name that no other process picks. */
export function temporaryName(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2, 10)}.tmp`;
}

interface AtomicWriteOptions {
  /** `false` skips the wait for the disk, for content that is verified or rebuilt anyway. */
  readonly durable?: boolean;
  readonly modifiedAt?: Date;
}

/** Replaces a file so that readers see the old content or the new, never a part. Keeps its mode and any link to it. */
export function writeAtomically(path: string, content: string | Uint8Array, options: AtomicWriteOptions = {}): void {
  const { durable = true, modifiedAt } = options;
  const mode = statOrUndefined(path)?.mode;
  const target = (mode !== undefined && realPathOrUndefined(path)) || path;
  const temporary = join(dirname(target), `${temporaryPrefix(target)}${temporaryName()}`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(temporary, content, { flush: durable });
    if (mode !== undefined) chmodSync(temporary, mode);
    if (modifiedAt) utimesSync(temporary, modifiedAt, modifiedAt);
    renameSync(temporary, target);
  } catch (error) {
    if (statOrUndefined(temporary)) rmSync(temporary, { force: true });
    throw toSkillfoldError(error, path);
  }
}

/** How the names of a file's unfinished writes begin. */
export function temporaryPrefix(path: string): string {
  return `.${basename(path).slice(0, 80)}.`;
}

/** For caches: a place that cannot be written costs time on the next run, never the answer. */
export function writeIfPossible(path: string, content: string | Uint8Array): void {
  try {
    writeAtomically(path, content, { durable: false });
  } catch {}
}
