import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, systemCode } from '../../errors/skillfold-error.js';
import type { Database } from '../../fs/sqlite.js';
import { groupBy } from '../../util/collections.js';
import type { DocScan, IndexProblem, ScannedDoc } from './document.js';
import { logProblems, notYetLogged } from './error-log.js';
import { describedByRow, type Row, readRows, signatureOf } from './rows.js';

export interface IndexChanges {
  readonly added: number;
  readonly updated: number;
  readonly removed: number;
  /** When a row was last written, in UTC. */
  readonly updatedAt: string | null;
}

export interface Reindexed extends IndexChanges {
  readonly docs: readonly ScannedDoc[];
  readonly rows: ReadonlyMap<string, Row>;
  /** Problems in the files that this run indexed, and in files that cannot be indexed. */
  readonly problems: readonly IndexProblem[];
}

interface PendingChanges {
  readonly rows: ReadonlyMap<string, Row>;
  /** Feature ids, by lower-case name. */
  readonly features: ReadonlyMap<string, number>;
  readonly stale: ReadonlySet<ScannedDoc>;
  /** Unchanged documents whose feature was added to the database after they were indexed. */
  readonly unlinked: readonly ScannedDoc[];
  readonly gone: readonly string[];
}

type Applied = Omit<IndexChanges, 'updatedAt'> & Pick<Reindexed, 'problems'>;

const FIELDS = 'title, category, summary, tags, feature_id, estimated_tokens, file_modified, file_path, last_indexed';
const VALUES = '?, ?, ?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP';

/** Updates the rows of new, changed and deleted files. It takes no write lock when nothing has changed. */
export function reindex(database: Database, root: string, scan: DocScan): Reindexed {
  const unreadable = scan.problems.filter(({ type }) => type === 'file_read_failed');
  const findChanges = database.transaction(() => planChanges(database, root, scan));
  const first = findChanges();
  const isCurrent =
    first.stale.size + first.unlinked.length + first.gone.length === 0 &&
    notYetLogged(database, unreadable).length === 0;
  const applied = isCurrent
    ? { added: 0, updated: 0, removed: 0, problems: unreadable }
    : database.transaction(() => apply(database, findChanges(), scan, unreadable)).immediate();

  const { rows, features, stale } = isCurrent ? first : findChanges();
  const featureNames = new Map([...features].map(([name, id]) => [id, name]));
  const docs = scan.docs.map((doc) => {
    const row = rows.get(doc.path);
    return row && !stale.has(doc) ? describedByRow(doc, row, featureNames.get(row.featureId ?? -1)) : doc;
  });
  const updatedAt = database
    .prepare<[], string | null>('SELECT max(last_indexed) FROM context_documents')
    .pluck()
    .get();
  return { ...applied, docs, rows, updatedAt: updatedAt ?? null };
}

function planChanges(database: Database, root: string, { docs, firstSeen }: DocScan): PendingChanges {
  const named = database.prepare<[], [string, number]>('SELECT name, id FROM features').raw().all();
  const features = new Map(named.map(([name, id]) => [name.toLowerCase(), id]));
  const rows = readRows(database, root);
  // A row's mtime is in whole seconds and can miss an edit, so a row that matches the previous version is stale too.
  const isStale = (doc: ScannedDoc, row: Row | undefined): boolean => {
    if (!row || row.modified !== doc.modified || row.signature === doc.superseded) return true;
    return row.isRacy && firstSeen?.has(doc.path) === true && row.signature !== signatureOf(doc);
  };
  const stale = new Set(docs.filter((doc) => isStale(doc, rows.get(doc.path))));
  const unlinked = docs.filter(
    (doc) => features.has(doc.feature.toLowerCase()) && !stale.has(doc) && rows.get(doc.path)?.featureId === null,
  );
  const scanned = new Set(docs.map(({ path }) => path));
  // Keep rows for files that exist outside our folders, since another tool indexed them.
  const gone = [...rows.keys()].filter((path) => !scanned.has(path) && !existsSync(resolve(root, path)));
  return { rows, features, stale, unlinked, gone };
}

function apply(
  database: Database,
  { rows, features, stale, unlinked, gone }: PendingChanges,
  scan: DocScan,
  unreadable: readonly IndexProblem[],
): Applied {
  // Avoid INSERT OR REPLACE: it gives the row a new id, and CADI's log of loaded documents refers to the old one.
  const update = database.prepare(`UPDATE context_documents SET (${FIELDS}) = (${VALUES}) WHERE id = ?`);
  const insert = database.prepare(`INSERT INTO context_documents (${FIELDS}) VALUES (${VALUES})`);
  const link = database.prepare('UPDATE context_documents SET feature_id = ? WHERE id = ?');
  const remove = database.prepare('DELETE FROM context_documents WHERE id = ?');
  const byFile = groupBy(scan.problems, ({ file }) => file);
  const featureOf = (doc: ScannedDoc): number | null => features.get(doc.feature.toLowerCase()) ?? null;
  const counts = { added: 0, updated: 0, removed: 0 };
  const fallbacks: IndexProblem[] = [];
  const failures = [...unreadable];
  const attempt = (file: string, change: keyof typeof counts, work: () => void): void => {
    try {
      work();
      counts[change]++;
    } catch (error) {
      if (!systemCode(error)?.startsWith('SQLITE_CONSTRAINT')) throw error;
      const hint = 'Check the constraints and triggers on context_documents.';
      failures.push({
        severity: 'error',
        type: 'database_insert_failed',
        message: `could not be indexed: ${messageOf(error)}`,
        hint,
        file,
      });
    }
  };

  for (const doc of stale) {
    const { title, category, summary, tags, tokens, modified, path } = doc;
    const values = [title, category, summary, tags, featureOf(doc), tokens, modified, path];
    const row = rows.get(path);
    attempt(path, row ? 'updated' : 'added', () => {
      if (row) update.run(...values, row.id);
      else insert.run(...values);
      if (row?.signature === signatureOf(doc)) return;
      fallbacks.push(
        ...(byFile.get(path) ?? []),
        ...(doc.namesFeature && featureOf(doc) === null ? [unknownFeature(doc)] : []),
      );
    });
  }
  for (const doc of unlinked) attempt(doc.path, 'updated', () => link.run(featureOf(doc), rows.get(doc.path)?.id));
  for (const path of gone) attempt(path, 'removed', () => remove.run(rows.get(path)?.id));
  logProblems(database, [...fallbacks, ...notYetLogged(database, failures)]);
  return { ...counts, problems: [...fallbacks, ...failures] };
}

function unknownFeature({ path, feature }: ScannedDoc): IndexProblem {
  const message = `the feature "${feature}" is not in the database, so the document is not linked`;
  return {
    severity: 'warning',
    type: 'feature_not_found',
    message,
    hint: 'It is still found by that name.',
    file: path,
  };
}
