import { expect, test } from 'vitest';
import { agent, plugin, sandbox, skill } from './support/sandbox.js';

const FILES = {
  'registry.yaml': '# Ours\nversion: 1\npaths: [plugins]\n',
  ...plugin('plugins/kit', 'kit'),
  'plugins/kit/skills/lint/SKILL.md': skill('lint', 'Finds woolly sentences in prose.'),
  'plugins/kit/skills/plan/SKILL.md': skill('plan'),
  'plugins/kit/agents/editor.md': agent('skills: [lint]'),
  '.skills/skills/lint/SKILL.md': skill('lint'),
};

test('a disabled skill is nowhere, its agent says why, and enable gives back the file', async () => {
  const box = sandbox(FILES);
  await box.run('connect', 'gemini', '--export');
  const traces = async () => {
    const outputs = await Promise.all(
      [['catalog'], ['search', 'woolly'], ['suggest', 'find woolly sentences in my prose'], ['load', 'kit:lint']].map(
        (args) => box.run(...args),
      ),
    );
    return [...outputs.map(({ stdout }) => stdout.includes('kit:lint')), box.has('.gemini/skills/kit-lint')];
  };
  expect(await traces()).not.toContain(false);
  expect((await box.run('disable', 'kit:lint')).stderr).toContain('editor.md');
  expect(await traces()).not.toContain(true);
  expect((await box.json('activate', 'editor')).error.message).toMatch(
    /kit:lint is disabled.*skillfold enable kit:lint/,
  );
  expect((await box.open()).list({ all: true }).at(-1)).toMatchObject({ id: 'kit:lint', disabled: true });
  expect(box.read('registry.yaml')).toContain('version: 2');
  await box.run('enable', 'kit:lint');
  expect(await traces()).not.toContain(false);
  expect(box.read('registry.yaml')).toBe(FILES['registry.yaml']);
});

test("bundled items and whole plugins can be disabled, and a project cannot lift the user's choice", async () => {
  const box = sandbox(FILES);
  expect((await box.json('disable', 'kit', 'reviewer', 'writing-skills', '--user')).items.sort()).toEqual([
    'kit:editor',
    'kit:lint',
    'kit:plan',
    'reviewer',
    'writing-skills',
  ]);
  expect(await box.ids({ bundled: true })).not.toContain('writing-skills');
  expect((await box.json('enable', 'plan')).error.hint).toMatch(/enable .kit:\*. --user/);
  expect((await box.json('disable', 'lnit')).error.code).toBe('NOT_FOUND');
  await box.run('enable', 'kit', '--user');
  expect(await box.ids()).toEqual(['kit:lint', 'kit:plan', 'lint']);
});

test('a pattern covers every kind, and is undone whole', async () => {
  const box = sandbox(FILES);
  const { items } = await box.json('disable', 'r*');
  expect(items).toEqual(expect.arrayContaining(['reviewer', 'reviewing-changes']));
  expect((await box.json('enable', 'r*')).items).toEqual(items);
  expect(box.read('registry.yaml')).toBe(FILES['registry.yaml']);
});

test('an entry names a skill by its id, whatever its frontmatter calls it, and may be typed as it is written', async () => {
  const box = sandbox({ 'registry.yaml': 'disabled: [plan]\n', '.skills/skills/plan/SKILL.md': skill('ck:plan') });
  expect(await box.ids()).toEqual([]);
  expect((await box.json('disable', 'agents/reviewer')).items).toEqual(['reviewer']);
});
