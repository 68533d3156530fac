import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { CLI, sandbox, skill } from './support/sandbox.js';

const LIST_REQUIRES = `
  const Module = require('node:module');
  const load = Module._load;
  const names = new Set();
  Module._load = (name, ...rest) => (names.add(name), load(name, ...rest));
  process.on('exit', () => require('node:fs').writeFileSync('required.json', JSON.stringify([...names])));`;

test('a warm load requires a few parts of Node, and no parser', async () => {
  const box = sandbox({
    'registry.yaml': 'budget: 9000',
    '.skills/skills/a/SKILL.md': skill('a'),
    'spy.cjs': LIST_REQUIRES,
  });
  // A file that has only just been written is read again by every run.
  await sleep(50);
  await box.run('load', 'a');
  execFileSync(process.execPath, ['--require', './spy.cjs', CLI, 'load', 'a'], { cwd: box.root, env: box.env });

  const required = JSON.parse(box.read('required.json')).filter((name) => name !== CLI);
  const code = required
    .filter((name) => name.startsWith('.'))
    .map((name) => readFileSync(join(dirname(CLI), name), 'utf8'));
  const modules = new Set(required.filter((name) => !name.startsWith('.')).map((name) => name.replace('node:', '')));
  expect([...modules].sort()).toEqual(['buffer', 'fs', 'module', 'os', 'path', 'url', 'util', 'vm']);
  // Packages are bundled, so each is recognised by a text that only it has.
  for (const sign of ['ZodError', 'YAMLException', 'excerpt_separator', 'suppressErrors'])
    expect(code.join('')).not.toContain(sign);
});

test.each([
  ['stale', () => {}],
  [
    "another Node's",
    (folder) => {
      // The source at its start is edited too, so that only the Node differs.
      const file = join(folder, 'everyday.bytecode');
      const bytes = readFileSync(file, 'latin1').replace('Skill folder:', 'Skill FOLDER:');
      writeFileSync(file, bytes.replace(`${process.version} `, `${process.version.replace(/\d/g, '0')} `), 'latin1');
    },
  ],
  ['missing', (folder) => rmSync(join(folder, 'everyday.bytecode'))],
])('edited code runs although its bytecode is %s', (_, prepare) => {
  const box = sandbox({ '.skills/skills/a/SKILL.md': skill('a') });
  const folder = join(box.base, 'cli');
  cpSync(dirname(CLI), folder, { recursive: true });
  prepare(folder);
  const chunk = join(folder, 'everyday.cjs');
  writeFileSync(chunk, readFileSync(chunk, 'utf8').replace('Skill folder:', 'Skill FOLDER:'));
  const options = { cwd: box.root, env: box.env, encoding: 'utf8' } as const;
  expect(execFileSync(process.execPath, [join(folder, 'main.cjs'), 'load', 'a'], options)).toContain('Skill FOLDER:');
});
