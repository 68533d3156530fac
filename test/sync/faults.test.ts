import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { github, INDEX, repository, serve, site, tarball, zip } from '../support/remotes.js';
import { CLI, sandbox, skill, treeOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

const answer =
  (status, headers = {}, body = '') =>
  (response) =>
    response.writeHead(status, headers).end(body);
const LOGIN = '<!DOCTYPE html><html><body>Sign in</body></html>';

describe.each(['the index', 'an artifact'])('when %s fails', (what) => {
  test.each([
    ['with 500', answer(500), /NETWORK.* 500/, 3],
    ['with 429 and a long wait', answer(429, { 'retry-after': '3600' }), /RATE_LIMITED.*3,600 seconds/s, 1],
    ['with 403 and no requests left', answer(403, { 'x-ratelimit-remaining': '0' }), /RATE_LIMITED/, 1],
    ['with 403', answer(403), /ACCESS_DENIED.* 403/, 1],
    [
      'with a cut body',
      (response) => response.writeHead(200, { 'content-length': 99 }).write('{', () => response.destroy()),
      /cut short/,
      3,
    ],
    [
      'with a cut gzip stream',
      answer(200, { 'content-encoding': 'gzip' }, gzipSync('{"skills":[]}').subarray(0, -6)),
      /cut short/,
      3,
    ],
    ['with a stalled body', (response) => response.writeHead(200).write('{'), /stalled/, 1],
    ['with a login page', answer(200, { etag: '"login"' }, LOGIN), /HTML page/, 1],
    [
      'with a redirect loop',
      (response, { url }) => response.writeHead(302, { location: url }).end(),
      /redirects more than 5/,
      6,
    ],
    ['with a redirect to a data: URL', answer(302, { location: 'data:,{}' }), /not a plain http/, 1],
    ['with other content', answer(200, {}, 'other'), /not valid JSON|INTEGRITY/, 1],
  ])('%s, the old content stays and the cause is named', async (_, fault, cause, tries) => {
    const { server, box, project } = await synced('limits: {silenceSeconds: 1}\n');
    const [{ url }] = server.publish(version(2));
    const path = what === 'the index' ? INDEX : url;
    const [before, good] = [project(), server.routes[path]];
    server.routes[path] = fault;
    expect(await box.run('sync')).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
    expect(server.log.filter((entry) => entry.path === path)).toHaveLength(tries);
    expect(project()).toEqual(before);

    server.routes[path] = good;
    expect((await (await box.sources()).sync()).updated).toEqual(['team:a']);
  });
});

test('a short Retry-After is waited for', async () => {
  const { server, sources } = await synced();
  const [good, readyAt] = [server.routes[INDEX], Date.now() + 900];
  server.routes[INDEX] = (response) =>
    (Date.now() < readyAt ? answer(429, { 'retry-after': '1' }) : answer(200, {}, good))(response);
  expect((await sources.sync()).failed).toEqual([]);
  expect(server.log.length).toBeLessThanOrEqual(2);
});

test('each source succeeds or fails alone, and as a whole', async () => {
  const { server, box, sources } = await synced();
  const other = await site({ c: skill('c') });
  box.write({ 'registry.yaml': `${box.read('registry.yaml')}  other: ${other.url}\n  typo: "--oops"\n` });
  delete server.routes[server.publish({ ...version(2), d: skill('d') }).at(-1).url];
  expect(await sources.sync()).toMatchObject({
    added: ['other:c'],
    updated: [],
    failed: [{ source: 'team' }, { source: 'typo' }],
  });
  expect((await box.open()).resolve('a').item.description).toBe('Version 1.');
});

test('an index that is suddenly empty removes nothing without --force', async () => {
  const { server, box } = await synced();
  server.publish({});
  expect((await box.json('sync')).failed).toMatchObject([{ code: 'EMPTY_SOURCE' }]);
  expect(await box.ids()).toHaveLength(2);
  expect((await box.json('sync', '--force')).removed).toHaveLength(2);
  expect((await box.run('sync')).code).toBe(0);
});

test('a corrupt database is named and rebuilt', async () => {
  const { server, box, cache } = await synced();
  writeFileSync(join(cache, 'sync-v1.sqlite'), 'not a database, though long enough to look like one'.repeat(9));
  server.publish(version(2));
  expect(await box.run('sync')).toMatchObject({ code: 0, stderr: expect.stringMatching(/corrupt.*rebuilt/) });
  expect(await box.json('sync')).toMatchObject({ bytes: 0, diagnostics: [] });
});

test.skipIf(process.platform !== 'linux')('when the disk takes no more, the old content stays', async () => {
  const remote = repository({ 'a/SKILL.md': skill('a') });
  const box = sandbox({ 'registry.yaml': `sources: {team: "${remote.url}"}` });
  await box.run('sync');
  remote.commit({ 'a/big.txt': 'x'.repeat(500_000) });
  await box.run('sync', '--dry-run');
  const before = treeOf(box.root);
  // A cap on file sizes fails a write midway as a full disk does, and needs no privileges.
  const limited = spawnSync('sh', ['-c', 'ulimit -f 100; exec "$@"', 'sh', process.execPath, CLI, 'sync'], {
    cwd: box.root,
    env: box.env,
    encoding: 'utf8',
  });
  expect(limited).toMatchObject({ status: 1, stderr: expect.stringContaining('IO_ERROR') });
  expect(treeOf(box.root)).toEqual(before);
  expect((await box.json('sync')).updated).toEqual(['team:a']);
});

describe('an archive is refused', () => {
  const MAIN = { 'SKILL.md': skill('a') };
  const renamed = async (from, to) =>
    Buffer.from((await zip({ ...MAIN, [from]: 'x' })).toString('latin1').replaceAll(from, to), 'latin1');
  test.each([
    ['with ..', () => ({ ...MAIN, '../../out': 'x' }), /leads outside/],
    ['with an absolute path', () => ({ ...MAIN, '/out': 'x' }), /leads outside/],
    ['with backslashes', () => ({ ...MAIN, '..\\out': 'x' }), /leads outside/],
    ['with .. in a zip', () => renamed('zz/out', '../out'), /leads outside/],
    [
      'with a link out',
      () => ({ ...MAIN, link: { type: 'SymbolicLink', linkpath: '../..' }, 'link/out': 'x' }),
      /link that leads outside/,
    ],
    ['with a hard link out', () => ({ ...MAIN, link: { type: 'Link', linkpath: '/out' } }), /link that leads outside/],
    ['with a FIFO', () => ({ ...MAIN, pipe: { type: 'FIFO' } }), /not a regular file/],
    ['with names that differ in case', () => ({ ...MAIN, 'Ref/a.md': '', 'ref/b.md': '' }), /letter case/],
    ['with a reserved name', () => ({ ...MAIN, 'aux.md': '' }), /Windows reserves/],
    ['with a colon', () => ({ ...MAIN, 'ab:c.md': '' }), /Windows does not allow/],
    ['with a git folder', () => ({ ...MAIN, '.git/config': '' }), /git repository/],
    ['with a file too large', () => ({ ...MAIN, big: 'x'.repeat(4097) }), /limits.fileBytes/],
    [
      'with too much in all',
      () => ({ ...MAIN, a: 'x'.repeat(4000), b: 'x'.repeat(4000), c: 'x'.repeat(4000) }),
      /limits.sourceBytes/,
    ],
    ['with too many files', () => ({ ...MAIN, a: '', b: '', c: '', d: '', e: '' }), /limits.sourceFiles/],
    ['that is cut short', () => tarball(MAIN).subarray(0, -20), /not a whole archive/],
    ['that is no archive', () => Buffer.from('plain text'), /not a whole archive/],
    ['without a skill', () => ({ 'README.md': '' }), /no SKILL.md/],
  ])('%s', async (_, make, message) => {
    const server = await site({ a: await make(), fine: skill('fine') });
    const box = sandbox({ 'registry.yaml': 'limits: {fileBytes: 4096, sourceBytes: 10000, sourceFiles: 5}' });
    expect((await (await box.sources()).add(server.url)).failed).toMatchObject([
      { message: expect.stringMatching(message) },
    ]);
    expect(Object.keys(treeOf(box.base)).filter((file) => !file.includes('.cache/skillfold/'))).toHaveLength(1);
  });

  test('only for what is wanted of a repository', async () => {
    const api = await github({
      'skills/a/SKILL.md': skill('a'),
      'src/aux.c': '',
      out: { type: 'SymbolicLink', linkpath: '/out' },
    });
    expect(await (await sandbox({}, api.env).sources()).add('acme/kit')).toMatchObject({
      added: ['kit:a'],
      failed: [],
    });
  });
});

test('a token goes to its own origin only, never across a redirect, and is never written', async () => {
  const [api, other] = [await github({ 'a/SKILL.md': skill('a') }), await site({ b: skill('b') })];
  const box = sandbox(
    { 'registry.yaml': `sources: {hub: acme/kit, gone: acme/gone, other: "${other.url}"}` },
    { ...api.env, GH_TOKEN: 'hunter2' },
  );
  const result = await box.run('sync', '--verbose');
  const tokensAt = (server) => [...new Set(server.log.map(({ headers }) => headers.authorization))];
  expect(tokensAt(api)).toEqual(['Bearer hunter2']);
  expect(tokensAt(api.downloads)).toEqual([undefined]);
  expect(tokensAt(other)).toEqual([undefined]);
  expect(JSON.stringify([result, treeOf(box.base)])).not.toContain('hunter2');
});

test('plain http beyond this machine needs an opt-in, and proxy variables work', async () => {
  const server = await site({ a: skill('a') });
  // The name never resolves: the proxy answers for it from the loopback site.
  const forward = (response, { url }) =>
    request(server.url + new URL(url).pathname, (reply) => reply.pipe(response)).end();
  const proxy = await serve(new Proxy({}, { get: () => forward }));
  const box = sandbox({}, { HTTP_PROXY: proxy.url });
  expect((await box.json('add', 'http://skills.invalid')).failed).toMatchObject([
    { message: expect.stringContaining('not encrypted') },
  ]);
  expect(proxy.requests()).toEqual([]);
  expect((await box.json('add', 'http://skills.invalid', '--allow-http', '--name', 'far')).added).toEqual(['far:a']);
  expect(proxy.requests()[0]).toBe(`200 http://skills.invalid${INDEX}`);
});

test.each([
  ['a mistyped key', (box) => box.write({ 'registry.yaml': box.read('registry.yaml').replace('sources', 'source') })],
  ['a missing registry.yaml', (box) => box.remove('registry.yaml')],
  ['an emptied SKILL.md upstream', (_, server) => server.publish({ ...version(1), a: '' })],
])('%s removes nothing without --force', async (_, accident) => {
  const { server, box } = await synced();
  const [lock, installed] = [box.read('registry.lock.json'), treeOf(box.path('.skills'))];
  accident(box, server);
  expect((await box.run('sync')).code).toBe(1);
  expect(box.read('registry.lock.json')).toEqual(lock);
  expect(treeOf(box.path('.skills'))).toEqual(installed);
  expect((await box.json('sync', '--force')).removed).toContain('team:a');
});

test('a source that cannot be taken out of registry.yaml stays installed', async () => {
  const { server, box } = await synced();
  box.write({ 'registry.yaml': `sources:\n  team: &url ${server.url}\n  again: *url\n` });
  expect((await box.json('remove', 'team')).failed).toMatchObject([{ code: 'INVALID_CONFIG' }]);
  expect(box.has('.skills/sources/team')).toBe(true);
});

test.each([
  ['file', 'a', skill('a', 'Tampered.')],
  ['archive', 'b', tarball({ 'SKILL.md': skill('b', 'Tampered.') })],
])('a %s that does not match its digest is never installed, by sync or by install', async (_, name, tampered) => {
  const { server, sources, clone, project } = await synced();
  const tamperWith = (entries) => {
    server.routes[entries.find((entry) => entry.name === name).url] = tampered;
  };
  const refusal = [{ code: 'INTEGRITY', message: expect.stringContaining('not the expected') }];
  const before = project();
  tamperWith(server.publish({ a: skill('a', 'New.'), b: { 'SKILL.md': skill('b', 'New.') } }));
  expect((await sources.sync()).failed).toMatchObject(refusal);
  expect(project()).toEqual(before);

  tamperWith(server.publish(version(1)));
  const other = clone();
  expect((await (await other.sources()).install()).failed).toMatchObject(refusal);
  expect(await other.ids()).toEqual([]);
});
