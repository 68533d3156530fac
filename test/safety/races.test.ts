import { execFileSync } from 'node:child_process';
import fs, { appendFileSync, chmodSync, statSync, utimesSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { connect, pruneCache } from 'skillfold';
import { describe, expect, onTestFinished, test } from 'vitest';
import { afterEachCall } from '../support/intercept.js';
import { prepare } from '../support/kills.mjs';
import { connectClient } from '../support/mcp.js';
import { isWindows, needGit } from '../support/needs.js';
import { repository, sha256 } from '../support/remotes.js';
import { CLI, sandbox, skill, temporaryFolder, treeOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

const where = (box, more = {}) => ({ cwd: box.root, env: box.env, bundled: false, ...more });
const runNow = (box, ...args) =>
  execFileSync(process.execPath, [CLI, ...args], { cwd: box.root, env: box.env, encoding: 'utf8', stdio: 'pipe' });

/** Does something once, right after this process first calls a function of node:fs on a matching path. */
function interrupt(call, pattern, action) {
  let isDone = false;
  afterEachCall(call, (path) => {
    if (isDone || !pattern.test(path.replaceAll('\\', '/'))) return;
    isDone = true;
    action(path);
  });
  onTestFinished(() => expect(isDone).toBe(true));
}

describe('what is edited at the last moment is kept', () => {
  test('in a source, as a backup', async () => {
    const { server, box, sources } = await synced();
    server.publish(version(2));
    interrupt('writeFileSync', /staging/, () => box.write({ '.skills/sources/team/skills/b/mine.md': 'Mine.' }));
    const { backups, diagnostics } = await sources.sync();
    expect(treeOf(backups[0])).toEqual({ 'skills/b/mine.md': 'Mine.' });
    expect(diagnostics).toMatchObject([{ code: 'edits-backed-up' }]);
  });

  test('in an exported copy, as a backup', async () => {
    const { server, box, sources } = await synced();
    await connect(['claude'], where(box, { export: true }));
    server.publish(version(2));
    interrupt('writeFileSync', /\.claude.*staging/, () => box.write({ '.claude/skills/a/SKILL.md': 'Mine.' }));
    const [{ code, path }] = (await sources.sync()).diagnostics;
    expect([code, treeOf(path)]).toEqual(['edits-backed-up', { 'SKILL.md': 'Mine.' }]);
  });

  test.each([
    ['appended before the rename', 'writeFileSync', (box) => appendFileSync(box.path('out.md'), 'Mine.\n')],
    [
      'rewritten before the rename',
      'writeFileSync',
      (box) => box.write({ 'out.md': box.read('out.md').replace('Text', 'Mine') }),
    ],
    // Windows replaces no file that is open.
    ...(isWindows
      ? []
      : [['appended through a handle opened before it', 'renameSync', (_, handle) => fs.writeSync(handle, 'Mine.\n')]]),
  ])('in a workflow’s output, %s', async (_, call, edit) => {
    const box = sandbox({ 'out.md': 'Text.\n' });
    const { workflows } = await box.open({ bundled: true });
    await workflows.start('out.md', { workflow: 'quick-change' });
    const handle = call === 'renameSync' ? fs.openSync(box.path('out.md'), 'a') : undefined;
    onTestFinished(() => handle && fs.closeSync(handle));
    interrupt(call, /out\.md.*\.tmp$/, () => edit(box, handle));
    expect((await workflows.done('out.md')).stepsCompleted).toEqual([1]);
    expect(box.read('out.md')).toMatch(/stepsCompleted: \[1\].*\nMine\.\n$/s);
  });

  test('in a host’s settings, whose copy is never more open than they are', async () => {
    const box = sandbox({ '.mcp.json': '{}' });
    chmodSync(box.path('.mcp.json'), 0o600);
    const { mode } = statSync(box.path('.mcp.json'));
    interrupt('writeFileSync', /mcp\.json.*\.tmp$/, (temporary) => {
      expect(statSync(temporary).mode).toBe(mode);
      box.write({ '.mcp.json': '{"mcpServers":{"theirs":{}}}' });
    });
    await connect(['claude'], where(box));
    expect(Object.keys(JSON.parse(box.read('.mcp.json')).mcpServers)).toEqual(['theirs', 'skillfold']);
  });

  test('in registry.yaml', async () => {
    const box = sandbox({ 'registry.yaml': 'version: 1\n', 'lib/a/SKILL.md': skill('a') });
    interrupt('writeFileSync', /registry\.yaml.*\.tmp$/, () => box.write({ 'registry.yaml': 'budget: 9000\n' }));
    await (await box.sources()).add('./lib');
    expect(box.read('registry.yaml')).toBe('budget: 9000\nsources:\n  lib: ./lib\n');
  });
});

test('a load that a sync overtakes gives one version, and records only that', async () => {
  const release = (body) => ({
    'skills/a/SKILL.md': skill('a', 'A.', body),
    'skills/b/SKILL.md': skill('b', 'B.', body),
  });
  const remote = repository(release('V1'));
  const box = sandbox();
  await box.run('add', remote.url);
  remote.commit(release('V2'));
  const session = await (await box.open()).session();
  interrupt('openSync', /a\/SKILL\.md$/, () => runNow(box, 'sync'));
  expect((await session.load(['a', 'b'])).text.match(/V\d/g)).toEqual(['V2', 'V2']);
  expect(session.ledger.map(({ kind }) => kind)).toEqual(['skill', 'skill']);
});

test('a prune leaves the store to a running sync, and takes its turn afterwards', async () => {
  const { server, box, sources } = await synced();
  server.publish(version(2));
  interrupt('writeFileSync', /staging/, () =>
    expect(runNow(box, 'cache', 'prune', '--days', '0')).toContain('A sync is running'),
  );
  expect(await sources.sync()).toMatchObject({ updated: ['team:a'], failed: [] });
  expect((await pruneCache(where(box, { days: 0 }))).isStoreInUse).toBeUndefined();
});

test('exports that are refreshed at once take turns', async () => {
  const files = (text) =>
    Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`.skills/skills/big/${at}.md`, text]));
  const box = sandbox({ ...files('One.'), '.skills/skills/big/SKILL.md': skill('big') });
  await connect(['claude'], where(box, { export: true }));
  box.write(files('Two.'));
  const runs = await Promise.all([1, 2, 3, 4].map(() => box.run('install')));
  expect(runs.map(({ stderr }) => stderr)).toEqual(['', '', '', '']);
  expect(treeOf(box.path('.claude/skills/big'))).toMatchObject(treeOf(box.path('.skills/skills/big')));
});

test.each(['eject', 'connect --export', 'connect', 'handoff compact', 'new'])(
  '%s ends as an undisturbed run does, wherever it is killed',
  { timeout: 180_000 },
  async (name) => {
    needGit();
    const { steps, expected, killAt } = await prepare(name, temporaryFolder());
    for (let step = steps; step > 0; step -= Math.ceil(steps / 8)) {
      expect(await killAt(step, true)).toEqual({ wasKilled: true, state: expected, stderr: expect.any(String) });
    }
  },
);

test('a rename is tried again while a virus scanner holds the file', async () => {
  const { server, sources } = await synced();
  server.publish(version(2));
  const [rename, codes] = [fs.renameSync, ['EPERM', 'EBUSY', 'EACCES']];
  let calls = 0;
  fs.renameSync = (...args) => {
    if (calls++ % 2 === 0) throw Object.assign(new Error('held'), { code: codes[calls % 3], syscall: 'rename' });
    return rename(...args);
  };
  syncBuiltinESMExports();
  onTestFinished(() => {
    fs.renameSync = rename;
    syncBuiltinESMExports();
  });
  expect(await sources.sync()).toMatchObject({ updated: ['team:a'], failed: [] });
  expect(calls).toBeGreaterThan(6);
});

test('a ticket dated an hour ahead holds nobody up', async () => {
  const ticket = '.registry.lock.json.0badcafe-1--a.lock';
  const box = sandbox({ [ticket]: '', 'lib/a/SKILL.md': skill('a') });
  utimesSync(box.path(ticket), new Date(), new Date(Date.now() + 3_600_000));
  expect((await (await box.sources()).add('./lib')).added).toEqual(['lib:a']);
  expect(box.has(ticket)).toBe(false);
});

test('an install needs no cache that it can write', async () => {
  const { clone } = await synced();
  const box = clone();
  box.write({ '~/.cache': 'A file is in the way.' });
  expect(await (await box.sources()).install()).toMatchObject({ added: ['team:a', 'team:b'], failed: [] });
});

test('a refresh puts right a lock whose files are not those of its pin', async () => {
  const { box, sources } = await synced();
  box.write({
    'registry.lock.json': box.read('registry.lock.json').replace(sha256('Notes.\n'), sha256('echo')),
  });
  await sources.install();
  expect((await sources.sync({ refresh: true })).updated).toEqual(['team:b']);
  expect(box.read('.skills/sources/team/skills/b/notes.md')).toBe('Notes.\n');
});

test('an import advises removing only the copies that are the same as upstream', async () => {
  const remote = repository({ 'skills/a/SKILL.md': skill('a'), 'skills/b/SKILL.md': skill('b') });
  const from = (sourceUrl) => ({ source: sourceUrl, sourceUrl, sourceType: 'git' });
  const [kit, gone] = [from(remote.url.slice(4)), from(`${remote.url.slice(4)}-gone`)];
  const box = sandbox({
    'skills-lock.json': JSON.stringify({ skills: { a: kit, b: kit, c: gone } }),
    '.agents/skills/a/SKILL.md': skill('a'),
    '.agents/skills/b/SKILL.md': skill('b', 'Edited.'),
    '.agents/skills/c/SKILL.md': skill('c'),
  });
  const { stdout } = await box.run('init', '--import');
  expect(stdout).toMatch(
    /Keep \S+b: it differs from upstream in SKILL\.md.*\nKeep \S+c: it could not be compared.*\n.*remove them: \S+a\n$/,
  );
});

test('a server searches what it would load, drops a cancelled step, and outlives a huge message', async () => {
  const box = sandbox({ '.skills/skills/a/SKILL.md': skill('a', 'Does.', 'Horses.') });
  await box.run('workflow', 'start', 'quick-change', '--output', 'out.md');
  const { client, call } = await connectClient(box);
  await call('search_skills', { query: 'horses' });
  box.write({ '.skills/skills/a/SKILL.md': skill('a', 'Does.', 'Zebras.'), '.out.md.0badcafe-1--a.lock': '' });
  expect((await call('search_skills', { query: 'zebras' })).text).toContain('- a:');

  const step = { name: 'workflow_step', arguments: { output: 'out.md', done: 1 } };
  await expect(client.callTool(step, { signal: AbortSignal.timeout(300) })).rejects.toThrow();
  await expect(call('search_skills', { query: 'a'.repeat(12_000_000) })).rejects.toThrow(/past the limit of 8 MiB/);
  box.remove('.out.md.0badcafe-1--a.lock');
  await call('workflow_step', { output: 'out.md' });
  expect(box.read('out.md')).toContain('stepsCompleted: []');
});
