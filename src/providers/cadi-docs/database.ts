import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileError, messageOf, systemCode } from '../../errors/skillfold-error.js';
import {
  type Database,
  describeSqliteError,
  isSqliteError,
  openDatabase,
  retryWhileJournalHeld,
} from '../../fs/sqlite.js';
import type { Workspace } from '../../workspace/workspace.js';
import { logProblems } from './error-log.js';
import { ensureTables } from './tables.js';

const MAX_WAIT_MS = 30_000;
/** SQLite's busy timeout blocks the event loop, so it is kept short and we retry asynchronously. */
const MAX_BLOCKING_WAIT_MS = 50;

function databasePath({ root }: Workspace): string {
  return join(root, '.claude', 'project.db');
}

export function hasDatabase(workspace: Workspace): boolean {
  return existsSync(databasePath(workspace));
}

/** The database belongs to the user and may be shared with CADI, so a corrupt one is reported and never replaced. */
export async function withProjectDatabase<Result>(
  workspace: Workspace,
  work: (database: Database) => Result,
  signal?: AbortSignal,
): Promise<Result> {
  const path = databasePath(workspace);
  const database = await openDatabase(path, workspace.guard);
  const deadline = Date.now() + (signal ? workspace.settings.limits.contextMs / 3 : MAX_WAIT_MS);
  try {
    database.pragma(`busy_timeout = ${MAX_BLOCKING_WAIT_MS}`);
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await retryWhileJournalHeld(() => {
          ensureTables(database);
          return work(database);
        });
      } catch (error) {
        if (!isSqliteError(error)) throw error;
        if (systemCode(error) === 'SQLITE_ERROR') {
          const hint = 'Its tables are not those of CADI or Skillfold. It was left as it is.';
          throw logged(database, fileError('IO_ERROR', messageOf(error), { path, hint }));
        }
        if (!systemCode(error)?.startsWith('SQLITE_BUSY')) throw logged(database, describeSqliteError(error, path));
        if (Date.now() > deadline)
          throw fileError('BUSY', 'another process is holding it', {
            path,
            hint: 'Try again when that has finished.',
          });
        await sleep(Math.random() * MAX_BLOCKING_WAIT_MS);
      }
    }
  } finally {
    database.close();
  }
}

function logged<Failure extends Error>(database: Database, failure: Failure): Failure {
  try {
    logProblems(database, [{ severity: 'critical', type: 'database_failed', message: failure.message, hint: '' }]);
  } catch {
    // The log lives in the database that just failed, so writing to it may fail too.
  }
  return failure;
}
