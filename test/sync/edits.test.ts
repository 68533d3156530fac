import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { EXECUTABLE } from '../support/needs.js';
import { github } from '../support/remotes.js';
import { failureOf, plugin, sandbox, skill, treeOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

const B = '.skills/sources/team/skills/b';

test.each([
  ['an edit', `${B}/notes.md`, 'modified'],
  ['an added file', `${B}/mine.md`, 'added'],
])('%s stops its source, until --force, which keeps a backup', async (_, file, problem) => {
  const { server, box, sources, project } = await synced();
  box.write({ [file]: 'Mine.' });
  server.publish(version(2));
  const before = project();
  for (const args of [['sync'], ['install'], ['remove', 'team']]) {
    expect(await box.run(...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/LOCAL_EDITS.*skillfold diff.*skillfold eject/s),
    });
  }
  expect(project()).toEqual(before);
  expect(await sources.verify()).toMatchObject({
    ok: false,
    problems: [{ source: 'team', problem, path: box.path(file) }],
  });

  const { backups, updated } = await sources.sync({ force: true });
  expect(Object.values(treeOf(backups[0]))).toEqual(['Mine.']);
  expect(updated).toEqual(['team:a', 'team:b']);
  expect((await sources.verify()).ok).toBe(true);
});

test('litter is no edit, and survives an update', async () => {
  const { server, box, sources } = await synced();
  box.write({ [`${B}/__pycache__/x.pyc`]: 'x', [`${B}/.DS_Store`]: 'x' });
  server.publish(version(2));
  expect(await sources.sync()).toMatchObject({ updated: ['team:a'], failed: [] });
  expect(box.has(`${B}/__pycache__/x.pyc`)).toBe(true);
});

test('a deleted file and a lost executable bit are restored from the store', async () => {
  const { box, sources } = await synced();
  const before = treeOf(box.root);
  box.remove(`${B}/notes.md`);
  chmodSync(box.path(`${B}/run.sh`), 0o644);
  expect((await sources.verify()).problems[0].problem).toBe('missing');
  expect(await sources.sync()).toMatchObject({ updated: ['team:b'], bytes: 0 });
  expect(treeOf(box.root)).toEqual(before);
});

test('only what was installed is ever removed', async () => {
  const { box, sources } = await synced();
  box.write({ 'registry.yaml': '', '.skills/sources/mine/x/SKILL.md': skill('x') });
  expect((await sources.sync()).removed).toEqual(['team:a', 'team:b']);
  expect(box.has('.skills/sources/team')).toBe(false);
  expect(box.has('.skills/sources/mine/x/SKILL.md')).toBe(true);
});

test('diff shows local edits and upstream changes apart, and changes nothing', async () => {
  const { server, box, sources, project } = await synced();
  box.write({ [`${B}/notes.md`]: 'Mine.\n' });
  server.publish(version(2));
  const before = project();
  expect((await box.run('diff')).stdout).toMatch(
    /^Local edits in team:\n.*-Notes\.\n\+Mine\.\n\nUpstream changes in team:\n.*\+description: Version 2/s,
  );
  expect((await sources.diff('a')).files).toMatchObject([
    { side: 'upstream', path: 'skills/a/SKILL.md', change: 'modified' },
  ]);
  expect((await sources.diff('team', { offline: true })).files).toMatchObject([{ side: 'local' }]);
  expect(project()).toEqual(before);
});

test('eject moves the edits to a copy that wins under every name, and sync goes on', async () => {
  const { server, box, sources } = await synced();
  box.write({ [`${B}/SKILL.md`]: skill('b', 'Patched.'), [`${B}/mine.md`]: 'Mine.' });
  expect(await box.json('eject', 'b')).toEqual({
    id: 'team:b',
    kind: 'skill',
    path: box.path('.skills/skills/b/SKILL.md'),
    edits: 2,
  });
  expect(treeOf(box.path('.skills/skills/b'))).toMatchObject({ 'mine.md': 'Mine.', 'run.sh': `echo${EXECUTABLE}` });
  server.publish(version(2));
  expect(await sources.sync()).toMatchObject({ updated: ['team:a'], failed: [] });

  const registry = await box.open();
  expect(registry.resolve('b').item.description).toBe('Patched.');
  expect(registry.resolve('team:b').item.description).toBe('Patched.');
  expect(registry.list()).toHaveLength(2);
  expect(registry.diagnostics).toEqual([]);
  expect((await failureOf(() => sources.eject('b'))).code).toBe('ALREADY_EXISTS');
});

test("an ejected skill still reaches its plugin's files", async () => {
  const api = await github({
    ...plugin('.', 'kit'),
    'tool.sh': 'echo',
    'skills/a/SKILL.md': skill('a', 'A.', 'Run ${CLAUDE_PLUGIN_ROOT}/tool.sh, then read ../b/notes.md.'),
    'skills/b/SKILL.md': skill('b'),
    'skills/b/notes.md': 'Notes.',
  });
  const box = sandbox({}, api.env);
  expect((await box.json('add', 'acme/kit', '--only', 'a')).added).toEqual(['kit:a']);
  await box.run('eject', 'a');
  const registry = await box.open();
  expect((await registry.load('a')).text).toContain(`Run ${box.path('.skills/sources/kit')}/tool.sh`);
  expect((await registry.read('a', '../b/notes.md')).text).toBe('Notes.');
});

test('new content with invisible text is installed with a warning, once', async () => {
  const { server, sources } = await synced();
  server.publish({ ...version(1), c: skill('c', 'C.', 'Safe.\u{e0068}\u{e0069}') });
  const { added, diagnostics } = await sources.sync();
  expect(added).toEqual(['team:c']);
  expect(diagnostics).toMatchObject([{ code: 'invisible-unicode', line: 6, message: expect.stringContaining('"hi"') }]);
  expect((await sources.sync()).diagnostics).toEqual([]);
});

test('a merge with nothing new upstream still keeps the edits through later syncs', async () => {
  const { server, box, sources } = await synced();
  box.write({ '.skills/sources/team/skills/b/notes.md': 'Mine.\n' });
  await sources.sync({ merge: true });
  server.publish(version(2));
  expect(await sources.sync()).toMatchObject({ updated: ['team:a'], failed: [] });
  expect(box.read('.skills/sources/team/skills/b/notes.md')).toBe('Mine.\n');
});
