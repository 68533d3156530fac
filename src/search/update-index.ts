import { constants, deflateSync, inflateSync } from 'node:zlib';
import { stampOf } from '../cache/stamps.js';
import { offeredSkills } from '../disclosure/catalog.js';
import { readBody } from '../disclosure/file-text.js';
import { messageOf, SkillfoldError } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import type { Database } from '../fs/sqlite.js';
import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { findHeadings } from '../text/markdown.js';
import { buildId } from '../util/build-info.js';
import { sha256 } from '../util/sha256.js';
import { readState, revisionOf } from './index-state.js';
import { sketchOf } from './near-copies.js';
import { wordsOf } from './words.js';

const FTS_OPTIONS = `content = '', tokenize = "porter ascii tokenchars '+#'"`;

// FTS5 needs a row's original text to delete it, so `texts` keeps a compressed copy. `contentless_delete` avoids that,
// but does not update the BM25 totals, so ranks would depend on the index's history.
const SCHEMA = `
  DROP TABLE IF EXISTS state;
  DROP TABLE IF EXISTS skills;
  DROP TABLE IF EXISTS texts;
  DROP TABLE IF EXISTS words;
  DROP TABLE IF EXISTS summaries;
  CREATE TABLE state (build TEXT NOT NULL, revision TEXT NOT NULL);
  CREATE TABLE skills (row INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, sketch BLOB NOT NULL);
  CREATE TABLE texts (row INTEGER PRIMARY KEY, fingerprint TEXT, fields BLOB NOT NULL);
  CREATE VIRTUAL TABLE words USING fts5(name, description, headings, body, ${FTS_OPTIONS});
  CREATE VIRTUAL TABLE summaries USING fts5(name, description, ${FTS_OPTIONS});`;

/** Makes the index hold exactly the snapshot's offered skills, reading only those that changed. Needs a transaction. */
export function updateIndex(
  database: Database,
  snapshot: Snapshot,
  onProgress?: (done: number, total: number) => void,
): void {
  if (readState(database)?.build !== buildId) database.exec(SCHEMA);
  const stored = database.prepare<[], [string | null, number]>('SELECT fingerprint, row FROM texts').raw().all();
  const rows = new Map(stored);
  const offered = offeredSkills(snapshot).map((entry) => ({ entry, fingerprint: fingerprintOf(entry) }));
  const current = new Set(offered.map(({ fingerprint }) => fingerprint));
  const changed = offered.filter(({ fingerprint }) => fingerprint === null || !rows.has(fingerprint));

  const writer = createWriter(database);
  for (const [fingerprint, row] of stored) if (fingerprint === null || !current.has(fingerprint)) writer.remove(row);
  for (const [done, { entry, fingerprint }] of changed.entries()) {
    onProgress?.(done, changed.length);
    const body = tryReadBody(entry, snapshot.guardOf(entry));
    writer.add(entry, body ?? '', body === undefined ? null : fingerprint);
  }
  database.exec('DELETE FROM state');
  database.prepare('INSERT INTO state VALUES (?, ?)').run(buildId, revisionOf(snapshot));
}

/** Null if the file's stamp cannot be trusted. It includes the description, as an old snapshot's may be out of date. */
function fingerprintOf({ id, path, description }: Entry): string | null {
  const stamp = stampOf(path);
  return stamp === undefined ? null : sha256(JSON.stringify([id, path, description, stamp]));
}

/** A skill that has become unreadable since the scan is still found by its name and description. */
function tryReadBody({ path }: Entry, guard: Guard): string | undefined {
  try {
    return readBody(path, guard);
  } catch (error) {
    if (error instanceof SkillfoldError) return undefined;
    throw error;
  }
}

interface Writer {
  add(entry: Entry, body: string, fingerprint: string | null): void;
  remove(row: number): void;
}

function createWriter(database: Database): Writer {
  const addSkill = database.prepare('INSERT INTO skills (id, name, sketch) VALUES (?, ?, ?)');
  const addText = database.prepare('INSERT INTO texts VALUES (?, ?, ?)');
  const addWords = database.prepare(
    'INSERT INTO words (rowid, name, description, headings, body) VALUES (?, ?, ?, ?, ?)',
  );
  const addSummary = database.prepare('INSERT INTO summaries (rowid, name, description) VALUES (?, ?, ?)');
  const removeSkill = database.prepare('DELETE FROM skills WHERE row = ?');
  const removeText = database.prepare<[number], Buffer>('DELETE FROM texts WHERE row = ? RETURNING fields').pluck();
  const removeWords = database.prepare(
    "INSERT INTO words (words, rowid, name, description, headings, body) VALUES ('delete', ?, ?, ?, ?, ?)",
  );
  const removeSummary = database.prepare(
    "INSERT INTO summaries (summaries, rowid, name, description) VALUES ('delete', ?, ?, ?)",
  );
  return {
    add({ id, name, description }, body, fingerprint) {
      const headings = findHeadings(body).map(({ title }) => title);
      const [descriptionWords, bodyWords] = [wordsOf(description), wordsOf(body)];
      const fields = [wordsOf(id), descriptionWords, wordsOf(headings.join('\n')), bodyWords].map((words) =>
        words.join(' '),
      );
      const row = addSkill.run(id, name, sketchOf(descriptionWords.concat(bodyWords))).lastInsertRowid;
      addText.run(row, fingerprint, deflateSync(fields.join('\n'), { level: constants.Z_BEST_SPEED }));
      addWords.run(BigInt(row), fields);
      addSummary.run(BigInt(row), fields.slice(0, 2));
    },
    remove(row) {
      removeSkill.run(row);
      const fields = unpackFields(removeText.get(row));
      removeWords.run(BigInt(row), fields);
      removeSummary.run(BigInt(row), fields.slice(0, 2));
    },
  };
}

function unpackFields(packed: Buffer | undefined): string[] {
  try {
    return inflateSync(packed ?? '')
      .toString()
      .split('\n');
  } catch (error) {
    // Report this as SQLite corruption, so that the caller rebuilds the index.
    throw Object.assign(new Error(messageOf(error)), { code: 'SQLITE_CORRUPT' });
  }
}
