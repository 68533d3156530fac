// test/fixtures/v1 holds what the first release stored. It is never edited: a new version of a format gets a new folder.

import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheInfo, connect } from 'skillfold';
import { expect, test } from 'vitest';
import { REPOSITORY, sandbox } from './support/sandbox.js';
import { Sqlite } from './support/sqlite.mjs';

// Without a filter, Node 22 on Windows garbles the sandbox's path.
const WHOLE = { recursive: true, filter: () => true };

function restore() {
  const box = sandbox();
  const cache = box.path('~/.cache/skillfold');
  cpSync(join(REPOSITORY, 'test/fixtures/v1/project'), box.root, WHOLE);
  cpSync(join(REPOSITORY, 'test/fixtures/v1/cache'), cache, WHOLE);
  for (const path of [box.path('.claude/project.db'), join(cache, 'sync-v1.sqlite')]) {
    new Sqlite(path)
      .exec('PRAGMA foreign_keys = OFF')
      .exec(readFileSync(`${path}.sql`, 'utf8'))
      .close();
  }
  return box;
}

test('registry.yaml, the lock, the receipt and the store', async () => {
  const box = restore();
  const [sources, lock] = [await box.sources(), box.read('registry.lock.json')];
  expect((await box.open()).diagnostics).toEqual([]);
  expect(await sources.verify()).toEqual({ ok: true, files: 1, problems: [] });
  box.remove('.skills/sources');
  expect(await sources.install({ offline: true })).toMatchObject({
    added: ['team:lint'],
    diagnostics: [],
    requests: 0,
  });
  expect(box.read('registry.lock.json')).toBe(lock);
});

test("the sync history, a session's ledger and an export", async () => {
  const box = restore();
  const options = { cwd: box.root, env: box.env };
  expect((await cacheInfo(options)).locks).toEqual([
    { path: '/project/registry.lock.json', changedAt: expect.stringContaining('2026-12-25') },
  ]);
  expect((await (await box.open()).session('one')).ledger).toMatchObject([{ kind: 'skill', id: 'team:lint' }]);
  expect(await connect(['codex'], { ...options, export: true, bundled: false, user: false })).toMatchObject({
    changes: [],
    diagnostics: [],
  });
});

test('a workflow and its run', async () => {
  const { workflows } = await restore().open();
  expect(await workflows.step('run.md')).toMatchObject({
    workflow: 'ship',
    step: '2',
    stepsCompleted: [1],
    changed: false,
    text: expect.stringContaining('Run the linter.'),
  });
});

test('a compacted hand-off with a gate and a failure', async () => {
  const run = (await restore().project()).handoff('fix-tides');
  expect(await run.status()).toMatchObject({
    nextPhase: 2,
    phases: [{ status: 'completed', archived: true }],
    gates: [{ gate: 1, status: 'passed' }],
    failures: [{ message: 'Broke.', recovery: 'Retry.' }],
    diagnostics: [],
  });
  expect(JSON.parse((await run.read('1')).text).detail).toBe('Kept.');
  expect((await run.read('_work/note.md')).text).toBe('Note.\n');
});

test("the docs index and a greeting's session", async () => {
  const box = restore();
  expect((await (await box.project()).docs()).documents).toMatchObject([
    { id: 1, path: 'notes/tides.md', tags: ['api'] },
  ]);
  box.write({
    '.aiox/session-state.json': box
      .read('.aiox/session-state.json')
      .replace(/("lastActivity": )\d+/, `$1${Date.now()}`),
  });
  expect((await box.json('greet', 'skill-author')).text).toMatch(/Taking over from @reviewer.*`\*develop`/);
});

test('version 2 of registry.yaml and the lock, and the record of an ejection', async () => {
  const box = sandbox();
  cpSync(join(REPOSITORY, 'test/fixtures/v2/project'), box.root, WHOLE);
  const [sources, lock] = [await box.sources(), box.read('registry.lock.json')];
  expect(await sources.install({ offline: true })).toMatchObject({ failed: [], changedSources: [] });
  expect(await box.ids()).toEqual(['team:plan']);
  expect((await sources.diff('plan', { offline: true })).files).toMatchObject([
    { side: 'local', patch: expect.stringContaining('+Our way.') },
  ]);
  expect(box.read('registry.lock.json')).toBe(lock);
});

test('a run with rounds and variables, and the record of usage', async () => {
  const stored = (file) => readFileSync(join(REPOSITORY, 'test/fixtures/v2', file), 'utf8');
  const steps = '[{instructions: "Fix {ticket}."}, {instructions: Review., next: {rejected: 1}}]';
  const box = sandbox({
    'run.md': stored('run.md'),
    '.skills/workflows/ship.yaml': `name: ship\ndescription: Ships.\nsteps: ${steps}`,
    '.skills/skills/team/.claude-plugin/plugin.json': '{"name": "team"}',
    '.skills/skills/team/skills/plan/SKILL.md': 'Plan.',
  });
  box.write({
    '~/.cache/skillfold/usage/1.v1.jsonl': stored('usage.v1.jsonl').replace(
      '"/project"',
      JSON.stringify(box.root.replaceAll('\\', '/')),
    ),
  });
  const registry = await box.open();
  expect(await registry.workflows.step('run.md')).toMatchObject({
    rounds: { 2: 1 },
    text: expect.stringContaining('Fix A-1.'),
  });
  expect((await registry.stats({ usage: true })).usage).toMatchObject([{ id: 'team:plan', loads: 1 }]);
});
