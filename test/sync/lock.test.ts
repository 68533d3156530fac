import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheInfo, pruneCache } from 'skillfold';
import { describe, expect, test } from 'vitest';
import { Guard } from '../../src/fs/guard.js';
import { formatLock, readLock } from '../../src/sources/lock.js';
import { git, github, INDEX, repository, serve, site } from '../support/remotes.js';
import { failureOf, REPOSITORY, sandbox, skill, treeOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

const LOCK = 'registry.lock.json';
const A = '.skills/sources/team/skills/a/SKILL.md';

function damageStore(cache) {
  const folder = join(cache, 'store-v1/files');
  for (const file of readdirSync(folder, { recursive: true }))
    if (file.length > 2) writeFileSync(join(folder, file), 'damaged');
}

test('a damaged store is never used or vouched for, and rebuilds itself', async () => {
  const { server, box, sources, cache } = await synced();
  const before = treeOf(box.root);
  damageStore(cache);
  box.remove('.skills');
  expect((await sources.install({ offline: true })).failed).toMatchObject([{ code: 'OFFLINE' }]);
  await sources.sync();
  expect(server.log.map(({ headers }) => headers['if-none-match'])).toEqual([undefined, undefined, undefined]);
  expect(treeOf(box.root)).toEqual(before);
});

describe('install', () => {
  test('gives a second machine the locked bytes and bits, although upstream has moved on', async () => {
    const { server, box, clone } = await synced();
    server.publish(version(2));
    const second = clone();
    expect((await second.run('list')).stderr).toContain('Run `skillfold install`');
    expect(await second.json('install')).toMatchObject({ added: ['team:a', 'team:b'], failed: [] });
    expect(treeOf(second.root)).toEqual(treeOf(box.root));
    expect((await second.run('verify')).code).toBe(0);
    expect((await second.run('list')).stderr).toBe('');
  });

  test('works offline from the store', async () => {
    const { server, box, clone, cache } = await synced();
    const second = clone({ SKILLFOLD_CACHE: cache });
    expect((await second.run('install', '--offline')).code).toBe(0);
    expect(treeOf(second.root)).toEqual(treeOf(box.root));
    expect(server.requests()).toEqual([]);
  });

  test('reproduces an old commit of GitHub and of git', async () => {
    const [api, remote] = [await github({ 'a/SKILL.md': skill('a') }), repository({ 'b/SKILL.md': skill('b') })];
    const box = sandbox({ 'registry.yaml': `sources:\n  hub: acme/kit\n  plain: ${remote.url}\n` }, api.env);
    await box.run('sync');
    api.push({ 'a/SKILL.md': skill('a', 'New.') });
    remote.commit({ 'b/SKILL.md': skill('b', 'New.') });
    const second = sandbox({ 'registry.yaml': box.read('registry.yaml'), [LOCK]: box.read(LOCK) }, api.env);
    expect((await second.run('install')).code).toBe(0);
    expect(treeOf(second.root)).toEqual(treeOf(box.root));
  });

  test('rolls back to an older lock, which it leaves as it is', async () => {
    const { server, box, sources, project } = await synced();
    const old = treeOf(box.root);
    server.publish({ ...version(2), c: skill('c') });
    await sources.sync();
    box.write({ [LOCK]: old[LOCK] });
    const stamp = project()[LOCK];
    expect((await box.open()).diagnostics).toMatchObject([{ code: 'install-outdated' }]);
    expect(await sources.install({ offline: true })).toMatchObject({ updated: ['team:a'], removed: ['team:c'] });
    expect(treeOf(box.root)).toEqual(old);
    expect(project()[LOCK]).toEqual(stamp);
  });

  test('never takes a newer version for a pinned one that is gone', async () => {
    const server = await serve({ '/t.md': 'One.' });
    const box = sandbox();
    await box.run('add', `${server.url}/t.md`);
    server.routes['/t.md'] = 'Two.';
    for (const folder of ['.skills', '~/.cache']) box.remove(folder);
    expect((await box.json('install')).failed).toMatchObject([{ source: 't', code: 'INTEGRITY' }]);
    expect(box.has('.skills/sources/t')).toBe(false);
  });

  test('fails when the lock disagrees with registry.yaml', async () => {
    const { box, server } = await synced();
    for (const sources of [
      `{team: {from: "${server.url}", only: a}}`,
      `{team: "${server.url}", more: "${server.url}"}`,
      '{}',
    ]) {
      box.write({ 'registry.yaml': `sources: ${sources}` });
      expect((await box.json('install')).error.code).toBe('LOCK_MISMATCH');
    }
  });
});

test('equal input gives a byte-equal lock, with nothing of this machine in it', async () => {
  const { server, box } = await synced();
  server.publish(Object.fromEntries(Object.entries(version(1)).reverse()));
  const other = sandbox({ 'registry.yaml': box.read('registry.yaml') });
  await other.run('sync');
  expect(other.read(LOCK)).toBe(box.read(LOCK));
  expect(box.read(LOCK)).not.toMatch(/etag|\r|skillfold-test/i);
});

test("the bundled content's lock is in the same format", () => {
  expect(formatLock(readLock(join(REPOSITORY, LOCK), Guard.trusting()))).toBe(
    readFileSync(join(REPOSITORY, LOCK), 'utf8'),
  );
});

test.each([
  ['cut short', (text) => text.slice(0, 200), /not valid JSON/],
  ['empty', () => '', /not valid JSON/],
  ['conflicted', (text) => text.replace('\n', '\n<<<<<<< HEAD\n'), /:2: has a merge conflict/],
  ['newer', (text) => text.replace('"lockfileVersion": 1', '"lockfileVersion": 3'), /newer Skillfold/],
  ['of another shape', () => '{}', /lockfileVersion/],
  ['leading outside', (text) => text.replaceAll('skills/b/run.sh', '../../run.sh'), /inside the source/],
])('a lock that is %s is reported and left untouched', async (_, damage, message) => {
  const { box, server, sources, project } = await synced();
  box.write({ [LOCK]: damage(box.read(LOCK)), 'local/a/SKILL.md': skill('a') });
  const before = project();
  for (const call of [
    sources.sync,
    sources.install,
    sources.verify,
    () => sources.remove('team'),
    () => sources.add(server.url, { name: 'x' }),
  ]) {
    expect(await failureOf(call)).toMatchObject({ code: 'INVALID_LOCK', message: expect.stringMatching(message) });
  }
  expect(project()).toEqual(before);
  expect(await box.run('list')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('team:a'),
    stderr: expect.stringMatching(message),
  });
});

test('the documented way out of a merge conflict moves no other pin', async () => {
  const { box, server, sources } = await synced();
  const other = await site({ c: skill('c') });
  box.write({ 'registry.yaml': `${box.read('registry.yaml')}  theirs: ${other.url}\n` });
  server.publish(version(2));
  const { hint, candidates } = await failureOf(() => sources.install());
  expect(hint).toContain('`skillfold sync theirs`');
  await sources.sync({ sources: candidates });
  expect((await sources.verify()).ok).toBe(true);
  expect(box.read(A)).toEqual(version(1).a);
});

test('--dry-run and --check change nothing in the project', async () => {
  const { server, box, project } = await synced();
  expect((await box.run('sync', '--check')).code).toBe(0);
  server.publish(version(2));
  const before = project();
  expect(await box.run('sync', '--dry-run')).toMatchObject({ code: 0, stdout: expect.stringContaining('~ team:a') });
  expect((await box.run('sync', '--check')).code).toBe(1);
  for (const args of [
    ['add', server.url, '--name', 'more'],
    ['remove', 'team'],
  ])
    await box.run(...args, '--dry-run');
  expect(project()).toEqual(before);
  expect((await box.json('sync')).updated).toEqual(['team:a']);
  delete server.routes[INDEX];
  expect((await box.run('sync', '--check')).code).toBe(1);
});

test('installed copies stay out of git unless vendored', async () => {
  const { box, sources } = await synced();
  git(box.root, 'init');
  const untracked = () => git(box.root, 'ls-files', '--others', '--exclude-standard').split('\n');
  expect(untracked()).toEqual([LOCK, 'registry.yaml']);
  box.write({ 'registry.yaml': `vendor: true\n${box.read('registry.yaml')}` });
  await sources.sync();
  expect(untracked()).toContain(A);
});

test('pruning keeps what is young or still pinned, and what is not ours', async () => {
  const { server, box, sources, cache } = await synced();
  server.publish(version(2));
  await sources.sync();
  box.write({ [join(cache, 'other.txt')]: 'Not ours.' });
  const options = { env: box.env };
  expect((await cacheInfo(options)).locks).toMatchObject([{ path: box.path(LOCK) }]);
  expect((await pruneCache(options)).files).toBe(0);
  expect((await box.json('cache', 'prune', '--days', '0')).files).toBeGreaterThan(0);
  expect(Object.values(treeOf(cache))).not.toContain(version(1).a);
  box.remove('.skills');
  expect((await sources.install({ offline: true })).failed).toEqual([]);
  expect(box.has(join(cache, 'other.txt'))).toBe(true);
});
