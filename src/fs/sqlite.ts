import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type BetterSqlite3 from 'better-sqlite3';
import {
  fileError,
  hasCode,
  messageOf,
  SkillfoldError,
  systemCode,
  toSkillfoldError,
} from '../errors/skillfold-error.js';
import { debug } from '../util/debug.js';
import { makeFolder } from './entries.js';
import { Guard } from './guard.js';
import { realPathOrUndefined } from './paths.js';
import { readInPieces } from './read-file.js';
import { connectSqlite } from './sqlite-driver.js';

export type Database = BetterSqlite3.Database;

const BUSY_TIMEOUT_MS = 60_000;
const SUFFIXES = ['', '-journal', '-wal', '-shm'];
/** A journal that ends with these bytes names another file, which SQLite deletes when it recovers. */
const JOURNAL_MAGIC = 'd9d505f920a163d7';
const JOURNAL_DELAYS_MS = [10, 20, 40, 80];

/** Opens or creates a database. */
export async function openDatabase(path: string, guard: Guard): Promise<Database> {
  try {
    if (path !== ':memory:') prepare(path, guard);
  } catch (error) {
    throw toSkillfoldError(error, dirname(path));
  }
  try {
    debug('open %s', path);
    return await connectSqlite(path, { timeout: BUSY_TIMEOUT_MS });
  } catch (error) {
    if (isSqliteError(error)) throw describeSqliteError(error, path);
    throw new SkillfoldError('SQLITE_UNAVAILABLE', 'this command needs SQLite, whose native module is not built', {
      hint: 'Use Node 22.14 or later. Or, with a C++ compiler at hand, run `npm rebuild better-sqlite3` where Skillfold is installed, or install it again with --allow-scripts=better-sqlite3.',
      cause: error,
    });
  }
}

/**
 * Runs `work` on a database that is only a cache. A corrupt one is recreated, and an unwritable one is replaced by an
 * in-memory database, so `work` may run more than once.
 */
export async function withCacheDatabase<Result>(
  path: string,
  work: (database: Database) => Result | Promise<Result>,
  onTrouble: (problem: SkillfoldError) => void,
): Promise<Result> {
  const attempt = async (place: string): Promise<Result> => {
    const database = await openDatabase(place, Guard.trusting());
    try {
      return await retryWhileJournalHeld(() => work(database));
    } finally {
      database.close();
    }
  };
  for (let isRebuilt = false; ; isRebuilt = true) {
    try {
      return await attempt(path);
    } catch (error) {
      const cannotOpen = hasCode(error, 'IO_ERROR') && path.startsWith(error.path ?? '\0');
      if (!isSqliteError(error) && !cannotOpen) throw error;
      onTrouble(cannotOpen ? error : describeSqliteError(error, path));
      if (isRebuilt || !isDamage(error) || !removeDatabase(path)) return attempt(':memory:');
    }
  }
}

/** On Windows, a deleted journal cannot be made again until every process that was looking at it has let go. */
export async function retryWhileJournalHeld<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  for (const delay of JOURNAL_DELAYS_MS) {
    try {
      return await work();
    } catch (error) {
      if (!/^SQLITE_(?:CANTOPEN|IOERR)/.test(systemCode(error) ?? '')) throw error;
      // Every command loads this file, so it does without `timers/promises`.
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
  return work();
}

export function isSqliteError(error: unknown): boolean {
  return systemCode(error)?.startsWith('SQLITE_') === true && !(error instanceof SkillfoldError);
}

/** `SQLITE_ERROR` counts as damage, since SQLite reports a missing table or column with it. */
function isDamage(error: unknown): boolean {
  return /^SQLITE_(?:CORRUPT|NOTADB|ERROR)/.test(systemCode(error) ?? '');
}

export function describeSqliteError(error: unknown, path: string): SkillfoldError {
  return isDamage(error)
    ? fileError('INVALID_FILE', `the database is corrupt (${messageOf(error)})`, {
        path,
        hint: 'Restore it, or move it aside.',
        cause: error,
      })
    : fileError('IO_ERROR', messageOf(error), {
        path,
        hint: 'Check that it can be written, and that the disk has room.',
        cause: error,
      });
}

function removeDatabase(path: string): boolean {
  try {
    for (const suffix of SUFFIXES) rmSync(path + suffix, { force: true });
    return true;
  } catch {
    return false;
  }
}

/** SQLite opens the database and the files beside it by itself, so all are checked first. */
function prepare(path: string, guard: Guard): void {
  guard.checkWrite(path);
  const real = realPathOrUndefined(path) ?? path;
  for (const suffix of SUFFIXES) guard.checkWrite(real + suffix);
  if (guard.holds(real) && journalEnd(`${real}-journal`, guard) === JOURNAL_MAGIC) {
    throw fileError('FORBIDDEN_PATH', 'names another file', { path: `${real}-journal`, hint: 'Remove it.' });
  }
  makeFolder(dirname(path), guard);
}

function journalEnd(path: string, guard: Guard): string {
  let end = Buffer.alloc(0);
  try {
    readInPieces(path, guard, (piece) => {
      end = Buffer.concat([end, piece.subarray(-8)]).subarray(-8);
    });
  } catch (error) {
    // Another process's journal comes and goes.
    if (!hasCode(error, 'IO_ERROR')) throw error;
  }
  return end.toString('hex');
}
