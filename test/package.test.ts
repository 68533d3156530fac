import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY, sandbox } from './support/sandbox.js';

const script = (name, ...args) =>
  spawnSync(process.execPath, [join(REPOSITORY, 'scripts', name), ...args], { encoding: 'utf8' });

test('registry.lock.json pins the bundled content as it is', () => {
  expect(script('lock-bundled.mjs', '--check')).toMatchObject({ status: 0, stderr: '' });
});

test('registry.schema.json is what the settings schema gives', () => {
  expect(script('write-schema.mjs', '--check')).toMatchObject({ status: 0, stderr: '' });
});

test('the bundled content reads cleanly, activates, and costs under 300 tokens at L1', async () => {
  const registry = await sandbox().open({ bundled: true });
  expect(registry.diagnostics).toEqual([]);
  expect((await registry.catalog({ full: true })).tokens).toBeLessThan(300);
  expect((await registry.activate('reviewer')).loaded).toEqual(['reviewing-changes']);
  expect((await registry.activate('skill-author')).loaded).toEqual(['writing-skills', 'splitting-skills']);
});

test.each([
  [
    'an import that the map does not allow',
    { 'workflows/a.ts': "await import('../sync/store/b.js');", 'sync/store/b.ts': '' },
    'workflows/a.ts: workflows may not import sync/store\n',
  ],
  [
    'a circle, even of types',
    { 'fs/a.ts': "import type { B } from './b.js';", 'fs/b.ts': "import type { A } from './a.js';" },
    'circle: fs/a.ts > fs/b.ts > fs/a.ts\n',
  ],
  ['an unknown folder', { 'misc/a.ts': '' }, 'misc/a.ts: add its folder to ALLOWED in scripts/check-imports.mjs\n'],
])('the import check refuses %s', (_, files, stdout) => {
  expect(script('check-imports.mjs', sandbox(files).root)).toMatchObject({ status: 1, stdout });
});

test('the example agent loop runs', () => {
  const { root, env } = sandbox();
  const { stdout } = spawnSync(process.execPath, [join(REPOSITORY, 'examples/agent-loop.mjs')], {
    cwd: root,
    env,
    encoding: 'utf8',
  });
  expect(stdout).toMatch(/^I have what I need.*\nagent reviewer: \d+.*\nskill vetting-skills: \d+ tokens\n$/s);
});
