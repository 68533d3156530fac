import { statSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, sandbox, treeOf } from '../support/sandbox.js';
import { Sqlite } from '../support/sqlite.mjs';

const doc = (header, body = 'Body.') => `---\n${header}\n---\n${body}\n`;
const FILES = {
  'docs/backend/api.md': doc("title: The API's rules\ntags: [api, validation]\nsummary: Routes"),
  'docs/backend/tides.md': doc(
    'title: Tides\ntags:\n  - rapid-sync\nsummary: Imports | through an API\nfeature: berths',
  ),
  'docs/frontend/forms.md': doc('title: Forms\ncategory: styling\ntags: forms, Validation\nfeature: fuel'),
  'docs/features/berths/no_header.md': 'First words.\n\n---\ntitle: No\n---\n',
  'docs/design/map.md': doc('tags: [maps', '# The map'),
};
const CADI = `
  CREATE TABLE features (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, planning_doc_path TEXT NOT NULL);
  CREATE TABLE context_documents (id INTEGER PRIMARY KEY AUTOINCREMENT, file_path TEXT NOT NULL UNIQUE, title TEXT NOT NULL,
    category TEXT NOT NULL, summary TEXT, tags TEXT, feature_id INTEGER REFERENCES features(id), estimated_tokens INTEGER,
    last_indexed TIMESTAMP DEFAULT CURRENT_TIMESTAMP, file_modified TIMESTAMP);
  CREATE TABLE context_loads (document_ids TEXT);
  INSERT INTO context_loads VALUES ('[41]');
  INSERT INTO features VALUES (7, 'berths', 'x');
  INSERT INTO context_documents (id, file_path, title, category, tags) VALUES
    (41, 'docs/backend/api.md', 'Old', 'backend', 'a,b'), (42, 'docs/gone.md', 'Gone', 'plan', NULL), (43, 'other.md', 'Other', 'plan', NULL);`;
const logOf = (columns, severities) =>
  `CREATE TABLE error_log (id INTEGER PRIMARY KEY, ${columns}, error_type TEXT NOT NULL, error_message TEXT NOT NULL, command_name TEXT, severity TEXT NOT NULL CHECK (severity IN (${severities})));`;
const FORM_A = logOf('agent_name TEXT NOT NULL, error_context TEXT', "'low', 'medium', 'high', 'critical'");
const FORM_B = logOf('agent_name TEXT, context TEXT', "'warning', 'error', 'critical'");

async function open(files = FILES, sql = '') {
  const box = sandbox({ ...files, '.claude/keep': '' });
  const database = new Sqlite(box.path('.claude/project.db'));
  onTestFinished(() => database.close());
  database.exec(sql);
  const { docs } = await box.project();
  const found = async (options) => (await docs(options)).documents.map(({ path }) => /(\w+)\.md/.exec(path)[1]);
  return { box, docs, found, database, rows: (query) => database.prepare(query).raw().all() };
}

test('frontmatter, and every fallback', async () => {
  const { documents } = await sandbox(FILES).json('docs', '--list-only');
  expect(documents.map(({ title, category, tags, summary, text }) => [title, category, tags, summary, text])).toEqual([
    ["The API's rules", 'backend', ['api', 'validation'], 'Routes', null],
    ['Tides', 'backend', ['rapid-sync'], 'Imports | through an API', null],
    ['The map', 'frontend', ['maps'], 'The map', null],
    ['No Header', 'feature', [], 'First words.', null],
    ['Forms', 'frontend', ['forms', 'Validation'], 'Body.', null],
  ]);
});

test.each([
  [{ request: 'validation of the APIs' }, ['api', 'forms', 'tides']],
  [{ request: 'valid', category: 'frontend' }, ['forms']],
  [{ request: "%' OR 1=1 --" }, []],
  [{ tags: ['api'] }, ['api']],
  [{ tags: ['validation', 'FORMS'] }, ['forms']],
  [{ feature: 'berths' }, ['tides', 'no_header']],
])('%j', async (options, expected) => {
  expect(await (await open()).found(options)).toEqual(expected);
});

test.each([
  [FORM_A, 'low', 'high'],
  [FORM_B, 'warning', 'error'],
])("CADI's database keeps its ids and tables, and gets each failure once (%#)", async (form, warning, error) => {
  const refuse =
    "CREATE TRIGGER no BEFORE INSERT ON context_documents WHEN NEW.title = 'The map' BEGIN SELECT RAISE(ABORT, 'no'); END;";
  const { docs, rows } = await open(
    { ...FILES, 'other.md': '', 'docs/binary.md': Buffer.from([1, 0, 0, 2, 0, 0, 3]) },
    CADI + form + refuse,
  );
  const schema = rows('SELECT sql FROM sqlite_schema');
  expect((await docs()).index).toMatchObject({ added: 3, updated: 1, removed: 1, total: 5 });
  expect((await docs()).index).toMatchObject({ added: 0, updated: 0, removed: 0 });
  expect(rows('SELECT id, tags, feature_id, typeof(file_modified) FROM context_documents WHERE id < 46')).toEqual([
    [41, '["api","validation"]', null, 'integer'],
    [43, null, null, 'null'],
    [44, '["rapid-sync"]', 7, 'integer'],
    [45, '[]', 7, 'integer'],
  ]);
  expect(rows('SELECT error_type, severity FROM error_log ORDER BY 1')).toEqual([
    ['database_insert_failed', error],
    ['feature_not_found', warning],
    ['file_read_failed', warning],
    ['frontmatter_missing', warning],
    ['invalid_category', warning],
  ]);
  expect(rows('SELECT sql FROM sqlite_schema')).toEqual(schema);
  expect(rows('SELECT * FROM context_loads')).toEqual([['[41]']]);
});

test('new, changed and deleted files and new features are noticed, even within a second', async () => {
  const { box, docs, found, database, rows } = await open();
  await docs();
  const { atime, mtime } = statSync(box.path('docs/backend/api.md'));
  box.write({
    'docs/backend/api.md': FILES['docs/backend/api.md'].replace('Routes', 'Zebras'),
    'docs/plans/deep/new.md': 'Zebra',
  });
  utimesSync(box.path('docs/backend/api.md'), atime, mtime);
  box.remove('docs/design');
  database.exec("INSERT INTO features (id, name, planning_doc_path) VALUES (3, 'fuel', '')");
  expect((await docs()).index).toMatchObject({ added: 1, updated: 2, removed: 1 });
  expect(await found({ request: 'zebra' })).toEqual(['api', 'new']);
  expect(rows('SELECT title FROM context_documents WHERE feature_id = 3')).toEqual([['Forms']]);
});

test('past the budget it lists and warns, until asked', async () => {
  const box = sandbox({
    'notes/a.md': doc('title: A | B', 'word '.repeat(5100)),
    'registry.yaml': 'docFolders: [notes]',
  });
  expect(await box.run('docs')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('| 1 | A \\| B |'),
    stderr: expect.stringContaining('past the budget of 5,000'),
  });
  const loaded = async (...flags) => (await box.json('docs', ...flags)).loaded;
  expect(await loaded()).toBe(false);
  expect(await loaded('--yes')).toBe(true);
  expect(await loaded('--budget', '6000')).toBe(true);
});

test('an empty result says what to try, and a project without docs gets no database', async () => {
  const { docs } = await open();
  expect((await docs({ tags: ['api'], category: 'plan' })).text).toMatch(
    /No documents match your request.*Without the category: 1 match/s,
  );
  expect((await failureOf(() => docs({ category: 'styling' }))).code).toBe('USAGE');
  const empty = sandbox();
  expect((await empty.json('docs')).text).toContain('docFolders');
  expect(treeOf(empty.root)).toEqual({});
});

test('a corrupt database is reported and kept', async () => {
  const box = sandbox({ ...FILES, '.claude/project.db': 'not a database, '.repeat(99) });
  expect((await box.json('docs')).error).toMatchObject({ code: 'INVALID_FILE', path: box.path('.claude/project.db') });
  expect(box.read('.claude/project.db')).toBe('not a database, '.repeat(99));
});

test('concurrent first runs index each file once', async () => {
  const { box, rows } = await open();
  const results = await Promise.all([1, 2, 3, 4, 5].map(() => box.json('docs')));
  expect(results.map(({ documents }) => documents.map(({ id }) => id))).toEqual(Array(5).fill([1, 2, 3, 4, 5]));
  expect(rows("SELECT count(*) FROM error_log WHERE error_type = 'invalid_category'")).toEqual([[1]]);
});

test('a row is left as it is, and believed, until its file changes', async () => {
  const { box, docs, found, database, rows } = await open();
  await docs();
  database.exec(`INSERT INTO features (id, name, planning_doc_path) VALUES (3, 'maps', '');
    UPDATE context_documents SET tags = 'sea, chart', feature_id = 3, file_path = './docs\\design\\map.md' WHERE id = 3`);
  expect(await found({ tags: ['chart'] })).toEqual(['map']);
  expect(await found({ feature: 'maps' })).toEqual(['map']);
  box.write({ 'docs/design/map.md': doc('tags: [land]') });
  utimesSync(box.path('docs/design/map.md'), 5, 5);
  await docs();
  expect(rows("SELECT id, file_path, tags FROM context_documents WHERE file_path LIKE '%map%'")).toEqual([
    [3, 'docs/design/map.md', '["land"]'],
  ]);
});

test.each([
  [{ request: 'frontend docs' }, ['forms']],
  [{ request: 'sql' }, ['dock']],
  [{ request: 'details', feature: 'fuel' }, ['forms']],
])('%j is read as a person means it', async (options, expected) => {
  expect(await (await open({ ...FILES, 'docs/dock.md': '# Dock on PostgreSQL' })).found(options)).toEqual(expected);
});

test('a database of another shape only warns', async () => {
  const { docs } = await open(FILES, 'CREATE TABLE error_log (text)');
  expect(await docs()).toMatchObject({
    index: { total: 5 },
    diagnostics: [{ message: expect.stringContaining('not updated') }],
  });
});

test('an edit within the second of indexing is noticed without the cache too', async () => {
  const { box, found } = await open({});
  const time = Math.ceil(Date.now() / 1000) + 100;
  for (const tag of ['old', 'new']) {
    box.write({ 'docs/a.md': doc(`tags: [${tag}]`) });
    utimesSync(box.path('docs/a.md'), time, time);
    box.remove('~/.cache');
    expect(await found({ tags: [tag] })).toEqual(['a']);
  }
});

test('a journal that is held for a moment, as on Windows, only delays the index', async () => {
  const { docs, rows } = await open();
  const { exec } = Sqlite.prototype;
  const codes = ['SQLITE_CANTOPEN', 'SQLITE_IOERR_DELETE'];
  const spy = vi.spyOn(Sqlite.prototype, 'exec').mockImplementation(function (sql) {
    if (codes.length > 0) throw Object.assign(new Error('held'), { code: codes.pop() });
    return exec.call(this, sql);
  });
  onTestFinished(() => spy.mockRestore());
  expect((await docs()).documents.map(({ id }) => id)).toEqual([1, 2, 3, 4, 5]);
  expect([codes, rows('SELECT count(*) FROM context_documents')]).toEqual([[], [[5]]]);
});
