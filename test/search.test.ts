import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasShared, SHARED, sandbox, skill } from './support/sandbox.js';

const at = (name) => `.skills/skills/${name}/SKILL.md`;
const LIBRARY = {
  [at('code-review')]: skill('code-review', 'Reads a patch.'),
  [at('reviews')]: skill('reviews', 'Code review, code review and more code review.'),
  [at('native')]: skill('native', 'Builds C++ programs.'),
  [at('plain')]: skill('plain', 'Builds C programs.'),
  [at('invoices')]: skill('invoices', '核对发票与采购订单'),
  [at('tuning')]: skill('tuning', 'Makes things fast.', '## Indexes\nVacuum the PostgreSQL tables at the café.'),
  [at('secret')]: skill('secret', 'Deploys zebras.', 'Body.', 'disable-model-invocation: true\n'),
};
const find = async (box, query, options) => (await (await box.open()).search(query, options)).map(({ id }) => id);

test.each([
  ['code-review', ['code-review', 'reviews']],
  ['c++', ['native']],
  ['发票', ['invoices']],
  ['"vacuuming" NOT (', ['tuning']],
  ['postgres', ['tuning']],
  ['CAFE', ['tuning']],
  ['zebras', []],
  ['secret', ['secret']],
  ['', []],
])('%j finds %j', async (query, ids) => {
  expect(await find(sandbox(LIBRARY), query)).toEqual(ids);
});

test('any text is a query', async () => {
  const registry = await sandbox(LIBRARY).open();
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(...'" * ^ : ( ) - + AND NEAR name: \0'.split(' ')),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      expect((await registry.search(`${pieces.join(' ')} vacuum`)).map(({ id }) => id)).toContain('tuning');
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('the index is built on first use, follows every change, and survives damage', async () => {
  const box = sandbox(LIBRARY);
  const folder = box.path('~/.cache/skillfold/search');
  await box.run('list');
  expect(box.has(folder)).toBe(false);
  expect(await find(box, 'vacuum')).toEqual(['tuning']);
  box.write({ [at('plain')]: skill('plain', 'Plain.', 'Vacuum.'), [at('new')]: skill('new', 'A vacuum.') });
  box.remove('.skills/skills/tuning');
  expect(await find(box, 'vacuum')).toEqual(['new', 'plain']);
  for (const file of readdirSync(folder)) writeFileSync(join(folder, file), 'damage'.repeat(1000));
  expect(await find(box, 'vacuum', { limit: 1 })).toEqual(['new']);
});

test('a near-copy gives way to a different skill', async () => {
  const body = Array.from({ length: 80 }, (_, index) => `step${index} chart`).join(' ');
  const files = Object.fromEntries(
    ['one', 'two', 'three'].map((name) => [at(name), skill(name, 'Draws a chart.', body)]),
  );
  const others = Object.fromEntries([...'abcdef'].map((name) => [at(name), skill(name)]));
  const box = sandbox({ ...files, ...others, [at('other')]: skill('other', 'Prints a long table and then a chart.') });
  expect((await find(box, 'chart')).indexOf('other')).toBe(1);
});

test('processes search at once, and read a query from stdin', async () => {
  const box = sandbox(LIBRARY);
  const runs = await Promise.all([1, 2, 3, 4].map(() => box.start(['search', '-'], { input: 'vacuum\n' }).done));
  for (const run of runs) expect(run).toMatchObject({ code: 0, stdout: '- tuning: Makes things fast.\n', stderr: '' });
});

const TRADES = {
  [at('spreadsheets')]: skill(
    'spreadsheets',
    'Edits Excel workbooks.',
    'Open the file, check each formula and report the totals.',
  ),
  [at('scans')]: skill(
    'scans',
    'Extracts text from scanned PDF files.',
    'Run OCR on each page of the file, and report.',
  ),
  [at('migrations')]: skill(
    'migrations',
    'Changes a database schema.',
    'Add the column, backfill it, and check the rollback.',
  ),
  [at('flaky-tests')]: skill(
    'flaky-tests',
    'Finds why a test fails at random.',
    'Check the file for races and timeouts.',
  ),
  [at('subtitles')]: skill(
    'subtitles',
    'Writes captions for a video.',
    'Transcribe the audio file, and check the timing.',
  ),
  [at('assistant')]: skill(
    'assistant',
    'Use when you have a task, and would like to do it with the files that you have.',
  ),
};

test.each([
  [
    'spreadsheets',
    'I have a workbook from our accountant, and the formulas that should give the totals are wrong. Please check the file.',
  ],
  [
    'scans',
    'You will find forty receipts in /data. They were scanned, so extract the text of each page and write a report.',
  ],
  [
    'migrations',
    'We would like to add a column to the orders table and backfill it, with no downtime for the users that we have.',
  ],
  [
    'flaky-tests',
    'One of the tests in this file fails about once in ten runs with a timeout, and I would like you to find the cause.',
  ],
])('a task in whole sentences finds %s first', async (id, task) => {
  expect((await find(sandbox(TRADES), task))[0]).toBe(id);
});

test.skipIf(!hasShared)('a right skill is first for 22 of 25 real tasks, and in the top five for 23', async () => {
  const registry = await sandbox().open({ dirs: [join(SHARED, 'retrieval/skills'), join(SHARED, 'corpus')] });
  const ranks = [];
  for (const { query, relevant } of JSON.parse(readFileSync(join(SHARED, 'retrieval/tasks.json'), 'utf8'))) {
    const hits = await registry.search(query, { limit: 5 });
    ranks.push(hits.findIndex(({ path }) => relevant.includes(basename(dirname(path)))));
  }
  expect(ranks.filter((rank) => rank === 0).length).toBeGreaterThanOrEqual(22);
  expect(ranks.filter((rank) => rank >= 0).length).toBeGreaterThanOrEqual(23);
});
