import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { afterEachCall, stopClock } from './support/intercept.js';
import { needGit } from './support/needs.js';
import { agent, plugin, REPOSITORY, sandbox, skill, treeOf } from './support/sandbox.js';

const A = '.skills/skills/a/SKILL.md';
const CACHE = '~/.cache/skillfold';
const OLD = new Date('2020-01-01T00:00:00.500Z');
const described = async (box) => (await box.open()).list().map(({ id, description }) => `${id} ${description}`);

/** A project whose files are old enough for the cache to trust, and a cache that holds them. */
async function warm(files = {}) {
  const box = sandbox({ [A]: skill('a', 'One.'), 'agent.md': agent('skills: [a]'), ...files });
  utimesSync(box.path(A), OLD, OLD);
  await sleep(40);
  await box.open();
  return box;
}

test('edits of the same size, in quick succession, are all seen', async () => {
  const box = await warm();
  for (let edit = 100; edit < 140; edit++) {
    box.write({ [A]: skill('a', `${edit}.`) });
    expect(await described(box)).toEqual([`a ${edit}.`]);
  }
});

describe.each([
  ['milliseconds', Date.parse('2024-01-01T00:00:00.123Z'), 5],
  ['whole seconds', Date.parse('2024-01-01T00:00:00Z'), 1500],
])('on a file system that keeps times in %s', (_, tick, withinTickMs) => {
  /** A project in which every write gets the same time, so that only a new size would show an edit. */
  function writtenAgo(elapsedMs) {
    const box = sandbox({ [A]: skill('a', 'One.', 'Apples.') });
    afterEachCall('statSync', (path, stats) => {
      if (stats && path.startsWith(box.root)) Object.assign(stats, { mtimeMs: tick, ctimeMs: tick });
    });
    stopClock(tick + elapsedMs);
    return box;
  }

  test('a second edit within one tick of the clock is seen', async () => {
    const box = writtenAgo(withinTickMs);
    expect(await described(box)).toEqual(['a One.']);
    box.write({ [A]: skill('a', 'Two.', 'Apples.') });
    expect(await described(box)).toEqual(['a Two.']);
  });

  test('a second edit within one tick of the clock reaches the search index', async () => {
    const box = writtenAgo(withinTickMs);
    expect(await (await box.open()).search('apples')).toHaveLength(1);
    box.write({ [A]: skill('a', 'One.', 'Lemons.') });
    expect(await (await box.open()).search('lemons')).toHaveLength(1);
  });

  test('once the tick has passed, a file with the same size and times is not read again', async () => {
    const box = writtenAgo(10_000);
    expect(await described(box)).toEqual(['a One.']);
    box.write({ [A]: skill('a', 'Two.', 'Apples.') });
    expect(await described(box)).toEqual(['a One.']);
  });
});

test('the catalog follows an edit, a new skill and a removal', async () => {
  const box = await warm();
  const lines = async () => (await (await box.open()).catalog({ budget: 500 })).text.match(/^- .*/gm);
  expect(await lines()).toEqual(['- a: One.']);
  box.write({ [A]: skill('a', 'Two.') });
  expect(await lines()).toEqual(['- a: Two.']);
  box.write({ '.skills/skills/b/SKILL.md': skill('b', 'New.') });
  expect(await lines()).toEqual(['- a: Two.', '- b: New.']);
  box.remove('.skills/skills/a');
  expect(await lines()).toEqual(['- b: New.']);
});

test('an edit under a restored modification time is seen', async () => {
  const box = await warm();
  box.write({ [A]: skill('a', 'Two.') });
  utimesSync(box.path(A), OLD, OLD);
  expect(await described(box)).toEqual(['a Two.']);
});

test('a rename is seen', async () => {
  const box = await warm();
  renameSync(box.path('.skills/skills/a'), box.path('.skills/skills/b'));
  expect((await box.open()).resolve('a').item.path).toBe(box.path('.skills/skills/b/SKILL.md'));
});

test.each(['.skills/skills', '.skills/skills/a'])('a new plugin manifest in %s is seen', async (folder) => {
  const box = await warm();
  box.write(plugin(folder, 'kit'));
  expect(await described(box)).toEqual(['kit:a One.']);
});

test('a switch of branch is seen', async () => {
  needGit();
  const box = await warm();
  const git = (line) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...line.split(' ')], {
      cwd: box.root,
      env: box.env,
    });
  for (const line of ['init -qb one', 'add -A', 'commit -qm one', 'switch -qc two']) git(line);
  box.write({ [A]: skill('a', 'Two.'), '.skills/skills/b/SKILL.md': skill('b', 'New.') });
  for (const line of ['add -A', 'commit -qm two']) git(line);
  await sleep(40);
  expect(await described(box)).toEqual(['a Two.', 'b New.']);
  git('switch -q one');
  expect(await described(box)).toEqual(['a One.']);
});

test('what is damaged, or was cached by another build, is not trusted', async () => {
  const box = await warm();
  const rewrite = (change) => {
    for (const name of readdirSync(box.path(`${CACHE}/memo`))) {
      const file = box.path(`${CACHE}/memo/${name}`);
      writeFileSync(file, change(readFileSync(file, 'latin1')), 'latin1');
    }
  };
  rewrite((text) => text.replace('One.', 'Old.'));
  expect(await described(box)).toEqual(['a One.']);
  rewrite((text) => text.replace(/(?<="buildId":")./, 'z'));
  const foreign = treeOf(box.path(`${CACHE}/memo`));
  expect(await described(box)).toEqual(['a One.']);
  expect(
    Object.values(treeOf(box.path(`${CACHE}/memo`))).filter((text) => Object.values(foreign).includes(text)),
  ).toEqual([]);
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -9)],
  ['zeroed at the end', (bytes) => bytes.fill(0, bytes.length - 30)],
  ['garbage', () => 'garbage'],
])('a cache that is %s is ignored', async (_, damage) => {
  const box = await warm();
  for (const name of readdirSync(box.path(`${CACHE}/memo`))) {
    const file = box.path(`${CACHE}/memo/${name}`);
    writeFileSync(file, damage(readFileSync(file)));
  }
  expect(await described(box)).toEqual(['a One.']);
});

const READING = [['list'], ['catalog'], ['load', 'a'], ['activate', 'agent.md'], ['stats'], ['lint']];

test('every reading command works where the cache cannot be written', async () => {
  const box = sandbox({ [A]: skill('a'), 'agent.md': agent('skills: [a]'), '~/.cache': 'A file is in the way.' });
  for (const args of [...READING, ['search', 'body']]) expect((await box.run(...args)).code, args[0]).toBe(0);
});

test('many processes fill one cache at once', async () => {
  const box = sandbox(
    Object.fromEntries([...'abcdefgh'].map((name) => [`.skills/skills/${name}/SKILL.md`, skill(name)])),
  );
  const runs = await Promise.all(Array.from({ length: 10 }, () => box.run('list')));
  expect(runs).toEqual(Array(10).fill({ code: 0, signal: null, stdout: (await box.run('list')).stdout, stderr: '' }));
});

test('without the native SQLite module, only search fails, and says what to do', async () => {
  const box = await warm();
  cpSync(join(REPOSITORY, 'dist/cli'), box.path('~/tool/dist/cli'), { recursive: true });
  for (const part of ['better-sqlite3/lib', 'better-sqlite3/package.json', 'bindings', 'file-uri-to-path']) {
    cpSync(join(REPOSITORY, 'node_modules', part), box.path(`~/tool/node_modules/${part}`), { recursive: true });
  }
  const run = (args) =>
    execFileSync(process.execPath, [box.path('~/tool/dist/cli/main.cjs'), ...args], {
      cwd: box.root,
      env: box.env,
      stdio: 'pipe',
    });
  for (const args of READING) expect(run(args).length).toBeGreaterThan(0);
  expect(() => run(['search', 'one'])).toThrow(/SQLITE_UNAVAILABLE.*npm rebuild better-sqlite3/s);
});

test('plain frontmatter reads the same as it does through the parser', async () => {
  const word = fc.constantFrom(
    ...`a b-c 1.10 007 true no null ~ é 漢 x:y "q" 'q' [a] {a} #c - > | * & ! % @ , :`.split(' '),
  );
  const value = fc.array(word, { maxLength: 3 }).map((words) => words.join(' '));
  const key = fc.constantFrom(
    'name',
    'description',
    'disable-model-invocation',
    'metadata',
    '  k',
    '  description',
    'tags',
  );
  const line = fc.oneof(
    { weight: 5, arbitrary: fc.tuple(key, value).map((pair) => pair.join(': ')) },
    { weight: 1, arbitrary: value.map((item) => `  - ${item}`) },
  );
  const blocks = fc.sample(fc.array(line, { minLength: 1, maxLength: 3 }), { seed: 1, numRuns: 1500 });
  // A carriage return keeps a file off the quick path, and changes nothing else.
  const read = async (lineEnd) => {
    const files = blocks.map((block, at) => [
      `.skills/skills/s${at}/SKILL.md`,
      ['---', ...block, '---', 'Body.', ''].join(lineEnd),
    ]);
    const box = sandbox(Object.fromEntries(files));
    const registry = await box.open();
    return JSON.parse(
      JSON.stringify([registry.list({ all: true }), registry.diagnostics]).replaceAll(
        JSON.stringify(box.root).slice(1, -1),
        '',
      ),
    );
  };
  expect(await read('\n')).toEqual(await read('\r\n'));
});
