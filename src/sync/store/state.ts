import { join } from 'node:path';
import { type Diagnostic, warningAt } from '../../errors/diagnostics.js';
import { problemIn } from '../../errors/skillfold-error.js';
import { type Database, withCacheDatabase } from '../../fs/sqlite.js';

/** A response that can be asked for again conditionally. Its body is in the store. */
export interface Validator {
  readonly etag: string;
  readonly sha256: string;
}

export interface SyncRecord {
  readonly lockFile: string;
  readonly source: string;
  readonly added: number;
  readonly updated: number;
  readonly removed: number;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS validators (url TEXT PRIMARY KEY, etag TEXT NOT NULL, sha256 TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS history (
    at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, lock_file TEXT NOT NULL, source TEXT NOT NULL,
    added INTEGER NOT NULL, updated INTEGER NOT NULL, removed INTEGER NOT NULL
  );`;

/** ETags and sync history in SQLite. It is opened for each short task, so no process holds it over a download. */
export class SyncState {
  readonly path: string;
  private readonly reported = new Set<string>();

  constructor(
    cacheFolder: string,
    private readonly report: (diagnostic: Diagnostic) => void,
  ) {
    this.path = join(cacheFolder, 'sync-v1.sqlite');
  }

  /** Keyed by the SHA-256 of each URL, since a URL can hold a secret. */
  validators(): Promise<Map<string, Validator>> {
    return this.use((database) => {
      const rows = database.prepare<[], Validator & { url: string }>('SELECT url, etag, sha256 FROM validators').all();
      return new Map(rows.map(({ url, ...validator }) => [url, validator]));
    });
  }

  async saveValidators(validators: ReadonlyMap<string, Validator>): Promise<void> {
    const rows = [...validators].map(([url, validator]) => ({ url, ...validator }));
    await this.insert('INSERT OR REPLACE INTO validators VALUES (:url, :etag, :sha256)', rows);
  }

  async record(records: readonly SyncRecord[]): Promise<void> {
    const columns = 'lock_file, source, added, updated, removed';
    await this.insert(
      `INSERT INTO history (${columns}) VALUES (:lockFile, :source, :added, :updated, :removed)`,
      records,
    );
  }

  /** Each lock that was ever synced or installed here, with the last time that it changed anything. */
  lockFiles(): Promise<{ path: string; changedAt: string }[]> {
    const query =
      "SELECT lock_file AS path, strftime('%Y-%m-%dT%H:%M:%SZ', max(at)) AS changedAt FROM history GROUP BY 1 ORDER BY 1";
    return this.use((database) => database.prepare<[], { path: string; changedAt: string }>(query).all());
  }

  private async insert(statement: string, rows: readonly object[]): Promise<void> {
    if (rows.length === 0) return;
    await this.use((database) => {
      const prepared = database.prepare(statement);
      database.transaction(() => rows.map((row) => prepared.run(row))).immediate();
    });
  }

  private use<Result>(work: (database: Database) => Result): Promise<Result> {
    return withCacheDatabase(
      this.path,
      (database) => work(database.exec(SCHEMA)),
      (error) => {
        const { code } = error;
        const outcome = code === 'INVALID_FILE' ? 'so it was rebuilt' : 'so ETags are not kept';
        const problem = `${problemIn(this.path, error)}, ${outcome}`;
        if (!this.reported.has(code))
          this.report(warningAt(this.path, { code: 'cache-database', message: problem, hint: 'Nothing is lost.' }));
        this.reported.add(code);
      },
    );
  }
}
