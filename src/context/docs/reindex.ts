import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { messageOf, systemCode } from '../../core/errors.js';
import type { Database } from '../../core/sqlite.js';
import type { DocScan, Problem, ScannedDoc } from './document.js';
import { logProblems, notYetLogged } from './error-log.js';

export interface Reindexed {
  readonly added: number;
  readonly updated: number;
  readonly removed: number;
  /** When a row was last written, in UTC. */
  readonly updatedAt: string | null;
  readonly ids: ReadonlyMap<string, number>;
  /** Those of the files that were indexed just now, and of those that cannot be. */
  readonly problems: readonly Problem[];
}

interface Plan {
  readonly ids: Map<string, number>;
  readonly features: ReadonlyMap<string, number>;
  readonly stale: readonly ScannedDoc[];
  readonly gone: readonly string[];
}

const FIELDS = 'title, category, summary, tags, feature_id, estimated_tokens, file_modified';

/** Makes the rows say what the files do. With nothing to change, it never asks to write. */
export function reindex(database: Database, root: string, scan: DocScan): Reindexed {
  const unreadable = scan.problems.filter(({ type }) => type === 'file_read_failed');
  const plan = database.transaction(() => planChanges(database, root, scan))();
  const isCurrent = plan.stale.length + plan.gone.length === 0 && notYetLogged(database, unreadable).length === 0;
  const changes = isCurrent
    ? { added: 0, updated: 0, removed: 0, ids: plan.ids, problems: unreadable }
    : database.transaction(() => apply(database, planChanges(database, root, scan), scan, unreadable)).immediate();
  const updatedAt = database
    .prepare<[], string | null>('SELECT max(last_indexed) FROM context_documents')
    .pluck()
    .get();
  return { ...changes, updatedAt: updatedAt ?? null };
}

function planChanges(database: Database, root: string, { docs }: DocScan): Plan {
  const features = new Map(database.prepare<[], [string, number]>('SELECT lower(name), id FROM features').raw().all());
  // One text for each row crosses from SQLite several times faster than nine values.
  const joined = FIELDS.split(', ').map((field) => `ifnull(${field}, '')`);
  const query = `SELECT file_path, id, concat_ws(char(9), ${joined.join(', ')}) FROM context_documents`;
  const ids = new Map<string, number>();
  const contents = new Map<string, string>();
  for (const [path, id, content] of database.prepare<[], [string, number, string]>(query).raw().all()) {
    ids.set(path, id);
    contents.set(path, content);
  }
  const stale = docs.filter((doc) => {
    const content = contents.get(doc.path);
    contents.delete(doc.path);
    return content !== valuesOf(doc, features).join('\t');
  });
  // A row whose file is there, though outside our folders, is some other tool's.
  return { ids, features, stale, gone: [...contents.keys()].filter((path) => !existsSync(join(root, path))) };
}

function apply(
  database: Database,
  { ids, features, stale, gone }: Plan,
  scan: DocScan,
  unreadable: readonly Problem[],
): Omit<Reindexed, 'updatedAt'> {
  // Never INSERT OR REPLACE: that gives the row a new id, and CADI's log of loads holds the old one.
  const update = database.prepare(
    `UPDATE context_documents SET (${FIELDS}, last_indexed) = (?, ?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP) WHERE file_path = ?`,
  );
  const insert = database.prepare(
    `INSERT INTO context_documents (${FIELDS}, last_indexed, file_path) VALUES (?, ?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP, ?)`,
  );
  const remove = database.prepare('DELETE FROM context_documents WHERE file_path = ?');
  const byFile = groupBy(scan.problems, ({ file }) => file);
  const counts = { added: 0, updated: 0, removed: 0 };
  const fallbacks: Problem[] = [];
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
    const isNew = !ids.has(doc.path);
    attempt(doc.path, isNew ? 'added' : 'updated', () => {
      const { lastInsertRowid } = (isNew ? insert : update).run(...valuesOf(doc, features), doc.path);
      if (isNew) ids.set(doc.path, Number(lastInsertRowid));
      fallbacks.push(...(byFile.get(doc.path) ?? []));
      if (doc.namesFeature && !features.has(doc.feature.toLowerCase())) fallbacks.push(unknownFeature(doc));
    });
  }
  for (const path of gone) attempt(path, 'removed', () => remove.run(path));
  logProblems(database, [...fallbacks, ...notYetLogged(database, failures)]);
  return { ...counts, ids, problems: [...fallbacks, ...failures] };
}

function valuesOf(doc: ScannedDoc, features: Plan['features']): (string | number | null)[] {
  const feature = doc.feature === '' ? undefined : features.get(doc.feature.toLowerCase());
  return [doc.title, doc.category, doc.summary, doc.tags, feature ?? null, doc.tokens, doc.modified];
}

function unknownFeature({ path, feature }: ScannedDoc): Problem {
  const message = `the feature "${feature}" is not in the database, so the document is not linked`;
  return {
    severity: 'warning',
    type: 'feature_not_found',
    message,
    hint: 'It is still found by that name.',
    file: path,
  };
}
