// How often search puts a right skill first, and in the top five, beside plain BM25 over the same skills.
// TASKS is a JSON list of {id, query, relevant}, where `relevant` names skills or their folders.

import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { openRegistry } from 'skillfold';
import { Sqlite } from '../test/support/sqlite.mjs';
import { printTable, workbench } from './support.mjs';

const DEPTH = 20;

const [tasksFile, ...dirs] = process.argv.slice(2);
if (dirs.length === 0) {
  console.error('usage: node bench/retrieval.mjs TASKS FOLDER...');
  process.exit(2);
}
const tasks = JSON.parse(readFileSync(tasksFile, 'utf8'));
const { folder, env } = workbench();
const registry = await openRegistry({ cwd: folder, env, dirs: dirs.map((dir) => resolve(dir)), bundled: false });
const skills = registry.list().filter(({ hidden }) => !hidden);

/** FTS5 as it comes: one column, no stemming, and any of the query's words. */
function plainBm25(textOf) {
  const database = new Sqlite(':memory:');
  database.exec('CREATE VIRTUAL TABLE plain USING fts5(text)');
  const insert = database.prepare('INSERT INTO plain VALUES (?)');
  for (const skill of skills) insert.run(textOf(skill));
  const select = database.prepare(`SELECT rowid FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT ${DEPTH}`).pluck();
  return (query) => {
    const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))];
    return select.all(words.map((word) => `"${word}"`).join(' OR ')).map((row) => skills[row - 1]);
  };
}

const methods = {
  'Plain BM25, name and description': plainBm25(({ name, description }) => `${name} ${description}`),
  'Plain BM25, whole file': plainBm25(({ path }) => readFileSync(path, 'utf8')),
  '`search`': (query) => registry.search(query, { limit: DEPTH }),
};

const rows = [];
for (const [method, find] of Object.entries(methods)) {
  const ranks = [];
  for (const { query, relevant } of tasks) {
    const isRight = ({ name, path }) => relevant.includes(name) || relevant.includes(basename(dirname(path)));
    ranks.push((await find(query)).findIndex(isRight) + 1 || Number.POSITIVE_INFINITY);
  }
  const within = (most) => ranks.filter((rank) => rank <= most).length;
  const reciprocal = ranks.reduce((total, rank) => total + 1 / rank, 0) / ranks.length;
  rows.push([method, within(1), within(5), reciprocal.toFixed(3)]);
}
console.log(`${tasks.length} tasks, ${skills.length} skills\n`);
printTable(['Method', 'First', 'In the top five', 'Mean reciprocal rank'], rows);
