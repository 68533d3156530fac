import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openProject } from 'skillfold';
import { expect, test } from 'vitest';
import { REPOSITORY, sandbox, skill } from './support/sandbox.js';
import { synced } from './support/synced.js';

const PACKAGES = {
  'registry.yaml': 'paths: [packages/*/.skills, node_modules/*/skills]\n',
  'packages/web/.skills/skills/deploy/SKILL.md': skill('deploy', 'For the web.'),
  'packages/api/.skills/skills/deploy/SKILL.md': skill('deploy', 'For the API.', 'See [this](gone.md).'),
  'node_modules/@acme/ui/skills/Theme/SKILL.md': skill('Theme'),
};

test('from the root, each package is a plugin, and lint checks those that are ours', async () => {
  const box = sandbox(PACKAGES);
  expect(await box.ids()).toEqual(['api:deploy', 'ui:Theme', 'web:deploy']);
  expect((await box.json('lint')).diagnostics).toMatchObject([
    { code: 'broken-reference', path: expect.stringContaining('api') },
  ]);
  box.write({ 'packages/cli/.skills/skills/deploy/SKILL.md': skill('deploy') });
  expect(await box.ids()).toContain('cli:deploy');
});

test("inside a package, its own skill has the bare name and the package's id", async () => {
  const box = sandbox(PACKAGES);
  const registry = await box.open({ cwd: box.path('packages/web') });
  expect(['deploy', 'web:deploy', 'api:deploy'].map((name) => registry.resolve(name).item.description)).toEqual([
    'For the web.',
    'For the web.',
    'For the API.',
  ]);
  expect(registry.list()).toHaveLength(3);
});

test("a package's registry.yaml says that it hides the root's, or inherits it", async () => {
  const { box } = await synced('disabled: [team:b]\n');
  box.write({ '.skills/skills/top/SKILL.md': skill('top'), 'web/.skills/skills/own/SKILL.md': skill('own') });
  const seenWith = async (settings) => {
    box.write({ 'web/registry.yaml': settings });
    const registry = await box.open({ cwd: box.path('web') });
    return [...registry.list().map(({ id }) => id), ...registry.diagnostics.map(({ code }) => code)];
  };
  expect(await seenWith('budget: 9000')).toEqual(['own', 'hides-settings']);
  expect(await seenWith('inherit: false')).toEqual(['own']);
  expect(await seenWith('inherit: true')).toEqual(['own', 'team:a', 'top']);
});

test("a package's skill that is disabled from inside it is disabled everywhere, and no other", async () => {
  const box = sandbox(PACKAGES);
  await box.run('-C', 'packages/web', 'disable', 'deploy');
  const seenFrom = (folder) => box.ids({ cwd: box.path(folder) });
  expect(await seenFrom('packages/web')).toEqual(['api:deploy', 'ui:Theme']);
  expect(await seenFrom('packages/api')).toEqual(['deploy', 'ui:Theme']);
});

test("each setting marks a registry.yaml as Skillfold's own, and so its folder as a project", async () => {
  const { properties } = JSON.parse(readFileSync(join(REPOSITORY, 'registry.schema.json'), 'utf8'));
  const box = sandbox({ '.git/HEAD': '' });
  for (const key of Object.keys(properties)) {
    box.write({ [`${key}/registry.yaml`]: `${key}:\n` });
    expect((await openProject({ cwd: box.path(key), env: box.env })).root).toBe(box.path(key));
  }
});
