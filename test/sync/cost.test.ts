import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { github, INDEX, site } from '../support/remotes.js';
import { sandbox, skill, treeOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

test('nothing changed is one 304, and no file written anywhere', async () => {
  const { server, box, sources } = await synced();
  const before = treeOf(box.base, { stamps: true });
  expect(await sources.sync()).toMatchObject({
    unchanged: ['team:a', 'team:b'],
    changedSources: [],
    requests: 1,
    bytes: 0,
  });
  expect(server.requests()).toEqual([`304 ${INDEX}`]);
  expect(treeOf(box.base, { stamps: true })).toEqual(before);
});

test('one skill changed is the index plus that skill, and the others keep their files', async () => {
  const { server, box, project } = await synced();
  const before = project()['.skills/sources/team/skills/b/run.sh'];
  const [{ url }] = server.publish(version(2));
  expect((await box.run('sync')).stdout).toMatch(
    /^~ team:a\nChanged \(team\): 1 updated, 1 unchanged\. 2 requests, \d+ B fetched, \d+ B saved\.\n$/,
  );
  expect(server.requests()).toEqual([`200 ${INDEX}`, `200 ${url}`]);
  expect(project()['.skills/sources/team/skills/b/run.sh']).toBe(before);
});

test('content in the store is never fetched again, in any project', async () => {
  const { server, box, cache } = await synced();
  const other = sandbox({ 'registry.yaml': box.read('registry.yaml') }, { SKILLFOLD_CACHE: cache });
  expect((await other.json('sync')).added).toHaveLength(2);
  expect(server.requests()).toEqual([`304 ${INDEX}`]);
});

test('GitHub is one conditional request until the commit moves', async () => {
  const api = await github({ 'a/SKILL.md': skill('a') });
  const sources = await sandbox({}, api.env).sources();
  await sources.add('acme/kit');
  api.requests();
  await sources.sync();
  expect(api.requests()).toEqual(['304 /repos/acme/kit/commits/HEAD']);
  api.push({ 'b/SKILL.md': skill('b') });
  expect(await sources.sync()).toMatchObject({ added: ['kit:b'], removed: ['kit:a'], requests: 3 });
});

test('downloads share a few kept-alive connections, and report their progress', async () => {
  const server = await site(Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`s${at}`, skill(`s${at}`)])));
  const progress = [];
  await (await sandbox().sources()).add(server.url, { onProgress: (step) => progress.push(step) });
  expect(server.connections).toBeGreaterThan(1);
  expect(server.connections).toBeLessThanOrEqual(9);
  expect(progress.at(-1)).toMatchObject({ done: 60, total: 60 });
});

test.each([
  ['no', () => undefined],
  ['weak', (body) => `W/"${body.length}-${body.slice(-40, -30)}-${body.match(/files\/(\w{8})/)?.[1]}"`],
  ['changing', () => `"${Math.random()}"`],
])('a server with %s ETags gives the right result', async (_, etagOf) => {
  const { server, sources, project } = await synced();
  server.etagOf = (body) => etagOf(String(body));
  const before = project();
  for (const _ of [1, 2]) expect(await sources.sync()).toMatchObject({ changedSources: [], requests: 1 });
  expect(project()).toEqual(before);
  server.publish(version(2));
  expect((await sources.sync()).updated).toEqual(['team:a']);
});

test('--refresh gets past an ETag that lies', async () => {
  const { server, box } = await synced();
  const etag = server.etagOf(server.routes[INDEX]);
  server.etagOf = () => etag;
  server.publish(version(2));
  expect((await box.json('sync')).updated).toEqual([]);
  expect((await box.json('sync', '--refresh')).updated).toEqual(['team:a']);
});

test('a compressed index is counted as it was sent', async () => {
  const { server, sources } = await synced();
  const body = gzipSync(server.routes[INDEX]);
  server.routes[INDEX] = (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(body);
  expect(await sources.sync()).toMatchObject({ failed: [], bytes: body.length });
});
