import { publish } from 'skillfold';
import { expect, test } from 'vitest';
import { INDEX, repository, serve, site } from '../support/remotes.js';
import { agent, sandbox, skill, treeOf } from '../support/sandbox.js';

const FILES = {
  'agents/lead.md': agent('skills:\n  required: [plan]\n  optional: [check]\ntemplates: [brief]', '{{> footer}}'),
  'templates/brief.md': 'Brief.',
  'templates/footer.md': 'Footer.',
  'skills/plan/SKILL.md': skill('plan', 'Plans.', 'Then use `ship-it`. Take spare time.'),
  'skills/check/SKILL.md': skill('check'),
  'skills/ship-it/SKILL.md': skill('ship-it'),
  'skills/spare/SKILL.md': skill('spare'),
};

async function addressOf(type) {
  const repo = repository(FILES);
  if (type !== 'site') return type === 'git' ? repo.url : repo.folder;
  const box = sandbox();
  await publish(repo.folder, { out: 'site', cwd: box.root, env: box.env });
  return (
    await serve(Object.fromEntries(Object.entries(treeOf(box.path('site'))).map(([file, text]) => [`/${file}`, text])))
  ).url;
}

test.each(['git', 'site', 'folder'])('items are listed, chosen with what they need, and dropped: %s', async (type) => {
  const [address, box] = [await addressOf(type), sandbox()];
  expect((await box.json('add', address, '--list')).items).toHaveLength(7);
  expect(treeOf(box.root)).toEqual({});

  const { diagnostics } = await box.json('add', address, '--name', 'team', '--only', 'lead');
  expect(diagnostics).toMatchObject([{ code: 'named-siblings', hint: expect.stringMatching(/--only ship-it`/) }]);
  expect(await box.ids()).toEqual(['team:check', 'team:plan']);
  expect((await box.json('activate', 'lead')).text).toContain('Footer.');

  expect(await box.json('remove', 'team:check')).toMatchObject({ removed: ['team:check'], requests: 0 });
  expect((await box.json('sync', '--refresh')).changedSources).toEqual([]);
  expect(await box.ids()).toEqual(['team:plan']);
  await box.run('add', address, '--only', 'check');
  expect(await box.ids()).toEqual(['team:check', 'team:plan']);
  expect((await box.json('remove', 'team:chek')).error).toMatchObject({ code: 'NOT_FOUND', candidates: ['check'] });
});

test('an empty folder is refused, and so is --pick with no terminal', async () => {
  const box = sandbox({ 'empty/README.md': '' });
  expect((await box.json('add', './empty')).error.code).toBe('EMPTY_SOURCE');
  expect((await box.run('add', './empty', '--pick')).code).toBe(2);
  expect(box.has('registry.yaml')).toBe(false);
});

test('a bad entry costs only itself, and a made-up schema gives way to the old index', async () => {
  const server = await site({ a: skill('a'), b: skill('b') });
  const index = JSON.parse(server.routes[INDEX]);
  const [box, later] = [sandbox(), sandbox()];
  await box.run('add', server.url, '--name', 'team');
  server.routes[INDEX] = JSON.stringify({
    ...index,
    skills: [index.skills[0], { ...index.skills[1], digest: undefined }],
  });
  expect((await box.json('sync')).failed).toMatchObject([{ code: 'INVALID_SOURCE' }]);
  expect(await later.json('add', server.url, '--name', 'team')).toMatchObject({
    added: ['team:a'],
    diagnostics: [{ code: 'invalid-entry' }],
  });

  Object.assign(server.routes, {
    [INDEX]: JSON.stringify({ ...index, $schema: 'https://example.com/mine.json' }),
    '/.well-known/skills/index.json': JSON.stringify({ skills: [{ name: 'c', files: ['SKILL.md'] }] }),
    '/.well-known/skills/c/SKILL.md': skill('c'),
  });
  expect((await sandbox().json('add', server.url, '--name', 'old')).added).toEqual(['old:c']);
});

test("another tool's registry.yaml is never edited", async () => {
  const pod = 'apiVersion: v1\nkind: Pod\n';
  const box = sandbox({ 'registry.yaml': pod, 'lib/a/SKILL.md': skill('a') });
  expect([(await box.json('add', './lib')).error.code, box.read('registry.yaml')]).toEqual(['INVALID_CONFIG', pod]);
});

test('a command that can do nothing here names the one that would', async () => {
  const { url } = repository({ 'skills/a/SKILL.md': skill('a'), 'skills/b/SKILL.md': skill('b') });
  const box = sandbox();
  await box.run('add', url, '--name', 'team', '--only', 'a', '--user');
  expect((await box.run('outdated')).stderr).toContain('For your own (team), add --user');
  expect((await box.run('add', url, '--user')).stderr).toMatch(/--only .\*. --user/);
  expect((await box.json('remove', 'a', '--user')).error.hint).toContain('remove team:a --user');
});
