import { expect, test } from 'vitest';
import { agent, plugin, sandbox, skill } from './support/sandbox.js';

const FILES = {
  ...plugin('.skills/skills/kit', 'kit'),
  '.skills/skills/kit/skills/heavy/SKILL.md': skill('heavy', 'Heavy.', 'word '.repeat(900)),
  '.skills/skills/kit/skills/heavy/references/a.md': 'word '.repeat(2000),
  '.skills/skills/kit/skills/heavy/logo.png': Buffer.from([137, 80, 0, 0, 1, 2]),
  '.skills/skills/marked/SKILL.md': skill('marked', 'Marked.', 'word '.repeat(400)),
  '.skills/agents/worker.md': agent('skills: [marked, gone]'),
};

test('the figures are those of the commands that disclose', async () => {
  const registry = await sandbox(FILES).open();
  const { skills, plugins, agents, files, totals } = await registry.stats();
  const [heavy, marked] = [await registry.load('heavy'), await registry.load('marked')];
  const reference = await registry.read('heavy', 'references/a.md');
  expect(skills).toMatchObject([
    { id: 'kit:heavy', l2: heavy.tokens, l3: reference.tokens },
    { l2: marked.tokens, l3: 0 },
  ]);
  expect(plugins.map(({ name }) => name)).toEqual(['kit', null]);
  expect(files).toEqual([{ skill: 'kit:heavy', file: 'references/a.md', tokens: reference.tokens }]);
  const { tokens } = await registry.activate('worker', { allowMissing: true });
  expect(agents).toMatchObject([{ activation: tokens, l2: marked.tokens, missing: ['gone'] }]);
  expect(agents[0].everything).toBe(agents[0].instructions + totals.l2);
});

test('what could be pruned is listed: copies, shadowed and disabled skills', async () => {
  const text = Array.from({ length: 300 }, (_, at) => `word${at}`).join(' ');
  const box = sandbox({
    '.skills/skills/a/SKILL.md': skill('a', 'One.', text),
    '.skills/skills/b/SKILL.md': skill('b', 'One.', `${text} And a little more.`),
    '.skills/skills/c/SKILL.md': skill('c', 'Two.', 'Do the other thing.'),
    '.skills/skills/d/SKILL.md': skill('d', 'Two.', 'Do the other\r\nthing.'),
    '.skills/skills/e/SKILL.md': skill('e'),
    '.skills/skills/off/SKILL.md': skill('off'),
    '~/.skills/skills/e/SKILL.md': skill('e', 'Mine.'),
    '.skills/agents/worker.md': agent('skills: {required: [a, gone], optional: [c]}'),
    'registry.yaml': 'disabled: [off]',
  });
  const stats = await box.json('stats', '--no-bundled');
  expect(stats).toMatchObject({
    duplicates: [
      { ids: ['a', 'b'], isExact: false },
      { ids: ['c', 'd'], isExact: true },
    ],
    shadowed: [{ id: 'e', tier: 'user' }],
    disabled: [{ id: 'off' }],
    agents: [{ required: ['a'], optional: ['c'], problems: ['no skill is named "gone"'] }],
  });
  expect(stats.skills.find(({ id }) => id === 'a')).toMatchObject({ requiredBy: ['worker'], optionalFor: [] });
  expect(stats).not.toHaveProperty('usage');

  await box.run('load', 'b');
  const [, command] = /skillfold (disable .*)/.exec((await box.run('stats', '--usage', '--no-bundled')).stdout);
  await box.run(...command.split(' '));
  expect(await box.ids()).toEqual(['a', 'b']);
});

test("a connected host's cost is the one that connect reports, beside its own listing's", async () => {
  const box = sandbox(FILES);
  expect((await box.json('stats')).hosts.map(({ connected }) => connected)).toEqual([null, null, null, null, null]);
  const { connections } = await box.json('connect', 'gemini');
  const host = (await box.json('stats')).hosts.find(({ connected }) => connected !== null);
  expect([host.host, host.connected + host.agents]).toEqual(['gemini', connections[0].tokensAfter]);
});
