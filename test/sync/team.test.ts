import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.js';
import { repository, site } from '../support/remotes.js';
import { agent, failureOf, sandbox, skill } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

test("merge-lock keeps each branch's updates, and names what both changed", async () => {
  const names = ['both', 'mine', 'theirs'];
  const servers = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await site(version(1))])));
  const box = sandbox({ 'registry.yaml': `sources: {${names.map((name) => `${name}: ${servers[name].url}`)}}` });
  const sources = await box.sources();
  const update = async (number, moved) => {
    for (const name of moved) servers[name].publish(version(number));
    await sources.sync({ sources: moved });
    commitAll(box, `Version ${number}`);
  };
  git(box, 'init', '-b', 'main');
  await update(1, names);
  expect((await failureOf(() => sources.mergeLock())).code).toBe('NOT_FOUND');
  git(box, 'checkout', '-b', 'other');
  await update(2, ['both', 'theirs']);
  git(box, 'checkout', 'main');
  await update(3, ['both', 'mine']);
  await failureOf(() => git(box, 'merge', 'other'));

  expect((await box.json('install')).error.hint).toContain('skillfold merge-lock');
  expect(await box.json('merge-lock')).toEqual({ taken: ['theirs'], disputed: ['both'] });
  await sources.install();
  const registry = await box.open();
  expect(names.map((name) => registry.resolve(`${name}:a`).item.description)).toEqual([
    'Version 3.',
    'Version 3.',
    'Version 2.',
  ]);
});

test('a repository that keeps its items in .skills gives all four kinds', async () => {
  const { url } = repository({
    '.skills/skills/a/SKILL.md': skill('a'),
    '.skills/agents/b.md': agent(''),
    '.skills/templates/c.md': 'C',
    '.skills/workflows/d/workflow.md': 'D',
    '.skills/workflows/d/steps/step-01-go.md': 'Go.',
  });
  const box = sandbox();
  expect((await box.json('add', url, '--name', 't')).added.sort()).toEqual(['t:a', 't:b', 't:c', 't:d']);
  expect((await box.json('workflow', 'start', 'd', '-o', 'o.md')).step).toBe('step-01-go.md');
});

test('a sync says what it has broken, shadowed or hidden', async () => {
  const { box, server, sources } = await synced();
  box.write({ '.skills/agents/mine.md': agent('skills: [b]') });
  await sources.eject('team:a');
  server.publish({ a: skill('a', 'New.'), c: skill('c', 'C.', 'C', 'disable-model-invocation: true\n') });
  expect((await sources.sync()).diagnostics.map(({ code }) => code)).toEqual([
    'update-shadowed',
    'hidden-skills',
    'skill-missing',
  ]);
  expect((await box.run('doctor')).code).toBe(1);
  expect((await sources.add(server.url, { only: ['a'] })).diagnostics).toMatchObject([
    { code: 'filter-ignored' },
    { code: 'update-shadowed' },
  ]);
});

test('a clone that has not installed yet is told to, and writes no host files', async () => {
  const clone = (await synced()).clone();
  expect((await clone.json('doctor')).next[0]).toContain('skillfold install');
  expect((await clone.run('connect', 'agents-md')).code).toBe(1);
  expect(clone.has('AGENTS.md')).toBe(false);
});

test('exported copies follow a sync, and never an edit that it refused', async () => {
  const { box, server, sources } = await synced();
  await box.run('connect', 'codex', '--export', '--no-bundled');
  server.publish(version(2));
  expect((await sources.sync()).refreshed).toEqual([box.path('.agents/skills/a')]);
  box.write({ '.skills/sources/team/skills/a/SKILL.md': skill('a', 'Edited.') });
  await sources.install();
  expect(box.read('.agents/skills/a/SKILL.md')).toContain('Version 2.');
});
