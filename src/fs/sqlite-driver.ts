import type BetterSqlite3 from 'better-sqlite3';
import { messageOf, systemCode } from '../errors/skillfold-error.js';
import { debug } from '../util/debug.js';

/** Node 22.14 and later have this. On an earlier one, version 13's binaries crash the process instead of throwing. */
const MIN_NODE_API = 10;

/**
 * Opens a database with better-sqlite3 13, which ships its binaries. Version 12 must be built when it is installed, and
 * serves older Nodes and systems that 13 has no binary for. Both load lazily, so other commands work without either.
 */
export async function connectSqlite(path: string, options: BetterSqlite3.Options): Promise<BetterSqlite3.Database> {
  if (Number(process.versions.napi) >= MIN_NODE_API) {
    try {
      return new (await import('better-sqlite3-13')).default(path, options);
    } catch (error) {
      if (systemCode(error)?.startsWith('SQLITE_')) throw error;
      debug('better-sqlite3 13 did not load: %s', messageOf(error));
    }
  }
  return new (await import('better-sqlite3')).default(path, options);
}
