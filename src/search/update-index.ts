import { constants, deflateSync, inflateSync } from 'node:zlib';
import { offeredSkills } from '../disclosure/offered.js';
import { messageOf } from '../errors/skillfold-error.js';
import type { Database } from '../fs/sqlite.js';
import { positivePartOf } from '../items/description-clauses.js';
import type { Snapshot } from '../registry/snapshot.js';
import { findHeadings, splitCode } from '../text/markdown.js';
import { wordsOf } from '../text/words.js';
import { buildId } from '../util/build-info.js';
import { type Half, readState } from './index-state.js';
import { sketchOf } from './near-copies.js';
import type { ExampleRequest } from './requests.js';
import { halfOf, type SkillText, skillTextOnDisk } from './skill-text.js';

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
  CREATE VIRTUAL TABLE words USING fts5(name, description, headings, prose, code, requests, ${FTS_OPTIONS});
  CREATE VIRTUAL TABLE summaries USING fts5(name, description, ${FTS_OPTIONS});`;

/** So that a file of thousands of requests does not drown the skill's own text. */
const MAX_INDEXED_REQUESTS = 100;

export interface UpdateOptions {
  /** The half of the example requests to leave out. */
  readonly without?: Half;
  readonly onProgress?: (done: number, total: number) => void;
}

export function offeredTexts(snapshot: Snapshot): SkillText[] {
  return offeredSkills(snapshot).map((entry) => skillTextOnDisk(snapshot, entry));
}

/** Makes the index hold exactly these skills, reading only those that changed. Needs a transaction. */
export function updateIndex(
  database: Database,
  skills: readonly SkillText[],
  revision: string,
  { without, onProgress }: UpdateOptions,
): void {
  if (readState(database)?.build !== buildId) database.exec(SCHEMA);
  const stored = database.prepare<[], [string | null, number]>('SELECT fingerprint, row FROM texts').raw().all();
  const rows = new Map(stored);
  const current = new Set(skills.map(({ fingerprint }) => fingerprint));
  const changed = skills.filter(({ fingerprint }) => fingerprint === null || !rows.has(fingerprint));

  const writer = createWriter(database);
  for (const [fingerprint, row] of stored) if (fingerprint === null || !current.has(fingerprint)) writer.remove(row);
  for (const [done, skill] of changed.entries()) {
    onProgress?.(done, changed.length);
    // A skill that has become unreadable since the scan is still found by its name and description.
    const body = skill.body();
    const requests = skill.requests().filter((request) => request.shouldTrigger && halfOf(request) !== without);
    writer.add(
      skill,
      fieldsOf(skill, body ?? '', requests.slice(0, MAX_INDEXED_REQUESTS)),
      body === undefined ? null : skill.fingerprint,
    );
  }
  database.exec('DELETE FROM state');
  database.prepare('INSERT INTO state VALUES (?, ?)').run(buildId, revision);
}

/** The words of each column. */
function fieldsOf({ id, description }: SkillText, body: string, requests: readonly ExampleRequest[]): string[][] {
  const { prose, code } = splitCode(body);
  const headings = findHeadings(body).map(({ title }) => title);
  const asked = requests.map(({ query }) => splitCode(query).prose);
  return [id, positivePartOf(description), headings.join('\n'), prose, code, asked.join('\n')].map(wordsOf);
}

interface Writer {
  add(skill: SkillText, fields: readonly string[][], fingerprint: string | null): void;
  remove(row: number): void;
}

function createWriter(database: Database): Writer {
  const addSkill = database.prepare('INSERT INTO skills (id, name, sketch) VALUES (?, ?, ?)');
  const addText = database.prepare('INSERT INTO texts VALUES (?, ?, ?)');
  const addWords = database.prepare(
    'INSERT INTO words (rowid, name, description, headings, prose, code, requests) VALUES (?, ?, ?, ?, ?, ?, ?)',
  );
  const addSummary = database.prepare('INSERT INTO summaries (rowid, name, description) VALUES (?, ?, ?)');
  const removeSkill = database.prepare('DELETE FROM skills WHERE row = ?');
  const removeText = database.prepare<[number], Buffer>('DELETE FROM texts WHERE row = ? RETURNING fields').pluck();
  const removeWords = database.prepare(
    "INSERT INTO words (words, rowid, name, description, headings, prose, code, requests) VALUES ('delete', ?, ?, ?, ?, ?, ?, ?)",
  );
  const removeSummary = database.prepare(
    "INSERT INTO summaries (summaries, rowid, name, description) VALUES ('delete', ?, ?, ?)",
  );
  return {
    add({ id, name }, words, fingerprint) {
      const fields = words.map((column) => column.join(' '));
      const [, description = [], , prose = [], code = []] = words;
      const row = addSkill.run(id, name, sketchOf(description.concat(prose, code))).lastInsertRowid;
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
