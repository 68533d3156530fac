import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { SkillfoldError, toSkillfoldError } from '../errors/skillfold-error.js';
import { debug } from '../util/debug.js';
import { removeEntry, retryWhileHeld, tryLink } from './entries.js';
import { Guard } from './guard.js';
import { followLinks, isFile, isLink, namesIn, statOrUndefined } from './paths.js';
import { isRunning } from './processes.js';
import { readIfThere } from './read-file.js';

const TEMPORARY = /^\..+\.(\d+)-skillfold[a-z\d]*\.tmp$/s;
const MAX_ATTEMPTS = 8;

/** A name that no other process picks, and that no file of the user's has, since such files are swept. */
export function temporaryName(): string {
  return `${process.pid}-skillfold${Math.random().toString(36).slice(2, 10)}.tmp`;
}

/** How the names of a file's unfinished writes begin. */
export function temporaryPrefix(path: string): string {
  return `.${basename(path).slice(0, 80)}.`;
}

export function isTemporaryName(name: string): boolean {
  return TEMPORARY.test(name);
}

/** Removes what processes that were killed while writing have left in a folder. */
export function sweepTemporaries(folder: string, guard: Guard): void {
  for (const name of namesIn(folder)) {
    const pid = TEMPORARY.exec(name)?.[1];
    if (pid !== undefined && !isRunning(Number(pid))) removeEntry(join(folder, name), guard);
  }
}

interface AtomicWriteOptions {
  /** `false` skips the wait for the disk and the sweep of its folder, for content that is verified or rebuilt anyway. */
  readonly durable?: boolean;
  readonly modifiedAt?: Date;
  /** What the new content was made from, or null for no file. If that has changed, it is kept and the write fails. */
  readonly replaces?: Buffer | null;
  /** With `replaces`: what was merely appended to the file is carried over to the new content. */
  readonly keepsAppended?: boolean;
}

/** Someone else wrote to the file between our reading and our writing. */
class FileChanged extends SkillfoldError {
  constructor(path: string) {
    const hint = 'It was left as it is. Try again when that has finished.';
    super('BUSY', `${path}: something else keeps changing it`, { path, hint });
  }
}

/** Runs `work`, which reads a file and replaces it, again for as long as the file changes in between. */
export function retryOnChange<Result>(work: () => Result, attempt = 1): Result {
  const retry = (error: unknown): Result => {
    if (!(error instanceof FileChanged) || attempt === MAX_ATTEMPTS) throw error;
    return retryOnChange(work, attempt + 1);
  };
  try {
    const result = work();
    return result instanceof Promise ? (result.catch(retry) as Result) : result;
  } catch (error) {
    return retry(error);
  }
}

/** Replaces a file so that readers see the old content or the new, never a part. Keeps its mode and any link to it. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  guard: Guard,
  options: AtomicWriteOptions = {},
): void {
  const { durable = true, modifiedAt, replaces } = options;
  guard.checkWrite(path);
  const mode = statOrUndefined(path)?.mode;
  const target = (isLink(path) && followLinks(path)) || path;
  const temporary = temporaryFor(target);
  debug('write %s', target);
  try {
    mkdirSync(dirname(target), { recursive: true });
    if (durable) sweepTemporaries(dirname(target), Guard.trusting());
    writeFileSync(temporary, content, { flush: durable, flag: 'wx', mode });
    // The umask may have taken bits from the mode.
    if (mode !== undefined) chmodSync(temporary, mode);
    if (modifiedAt) utimesSync(temporary, modifiedAt, modifiedAt);
    retryWhileHeld(() => {
      if (replaces) replaceIfUnchanged(temporary, target, replaces, options.keepsAppended);
      else if (replaces === null && statOrUndefined(target)) throw new FileChanged(path);
      else renameSync(temporary, target);
    });
  } catch (error) {
    if (statOrUndefined(temporary)) rmSync(temporary, { force: true });
    throw toSkillfoldError(error, path);
  }
}

/** Looks at the old file just before the rename and, through a second name for it, once more just after. */
function replaceIfUnchanged(temporary: string, target: string, expected: Buffer, keepsAppended = false): void {
  const appendedTo = (path: string): Buffer | undefined => {
    const now = isFile(path) ? readFileSync(path) : undefined;
    const isKept = keepsAppended ? now?.subarray(0, expected.length).equals(expected) : now?.equals(expected);
    return isKept ? now?.subarray(expected.length) : undefined;
  };
  const old = temporaryFor(target);
  const isLinked = tryLink(target, old);
  const size = statSync(temporary).size;
  try {
    const early = appendedTo(target);
    if (!early) throw new FileChanged(target);
    if (early.length > 0) appendFileSync(temporary, early);
    renameSync(temporary, target);
    const late = isLinked ? appendedTo(old)?.subarray(early.length) : Buffer.alloc(0);
    if (late?.length) appendFileSync(target, late);
    if (late) return;
    renameSync(old, target);
    throw new FileChanged(target);
  } finally {
    rmSync(old, { force: true });
    // After a rename that failed, the next try starts from the new content alone.
    if ((statOrUndefined(temporary)?.size ?? 0) > size) truncateSync(temporary, size);
  }
}

/** Removes a file, unless it has changed since `expected` was read from it. */
export function removeIfUnchanged(path: string, expected: Buffer, guard: Guard): void {
  if (readIfThere(path, guard)?.equals(expected) === false) throw new FileChanged(path);
  removeEntry(path, guard);
}

function temporaryFor(path: string): string {
  return join(dirname(path), temporaryPrefix(path) + temporaryName());
}

/** For caches: a place that cannot be written costs time on the next run, never the answer. */
export function writeIfPossible(path: string, content: string | Uint8Array): void {
  try {
    writeAtomically(path, content, Guard.trusting(), { durable: false });
  } catch {}
}
