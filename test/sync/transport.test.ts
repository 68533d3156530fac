import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { DISTANT, distant } from '../support/distant.js';
import { INDEX, serve, site } from '../support/remotes.js';
import { sandbox, skill } from '../support/sandbox.js';

const redirectTo = (location) => (response) => response.writeHead(302, { location }).end();
const refusalOf = (url) => [{ code: 'INVALID_SOURCE', message: expect.stringContaining(`${url} is not encrypted`) }];

/** A site with one skill, on another machine as far as the project can tell. */
async function remoteSite() {
  const server = await site({ a: skill('a') });
  const { env, urls } = await distant(server);
  const box = sandbox({}, env);
  return { server, urls, add: (url, ...flags) => box.json('add', url, '--name', 'far', ...flags) };
}

test('a remote source may redirect within https', async () => {
  const { server, add } = await remoteSite();
  server.routes['/moved.json'] = redirectTo(`https://${DISTANT}${INDEX}`);
  expect(await add(`https://${DISTANT}/moved.json`)).toMatchObject({ added: ['far:a'], failed: [] });
});

test('a redirect from https to http needs an opt-in, at any hop', async () => {
  const { server, urls, add } = await remoteSite();
  const [first, second, plain] = [
    `https://${DISTANT}/1.json`,
    `https://${DISTANT}/2.json`,
    `http://${DISTANT}${INDEX}`,
  ];
  server.routes['/1.json'] = redirectTo(second);
  server.routes['/2.json'] = redirectTo(plain);
  expect((await add(first)).failed).toMatchObject(refusalOf(plain));
  expect(urls).toEqual([first, second]);
  expect((await add(first, '--allow-http')).added).toEqual(['far:a']);
});

test('a source on this machine may not redirect to http on another', async () => {
  const { urls, add } = await remoteSite();
  const plain = `http://${DISTANT}${INDEX}`;
  const local = await serve({ [INDEX]: redirectTo(plain) });
  expect((await add(local.url)).failed).toMatchObject(refusalOf(plain));
  expect(urls).toEqual([]);
});

test('a remote source may not redirect to http on this machine', async () => {
  const { server, add } = await remoteSite();
  const local = await site({ a: skill('a') });
  server.routes[INDEX] = redirectTo(local.url + INDEX);
  expect((await add(`https://${DISTANT}`)).failed).toMatchObject(refusalOf(local.url + INDEX));
  expect(local.connections).toBe(0);
});

test('a remote index may not name a download over http on this machine', async () => {
  const { server, add } = await remoteSite();
  const local = await site({ a: skill('a') });
  const index = JSON.parse(server.routes[INDEX]);
  const [entry] = index.skills;
  entry.url = local.url + entry.url;
  server.routes[INDEX] = JSON.stringify(index);
  expect((await add(`https://${DISTANT}`)).failed).toMatchObject(refusalOf(entry.url));
  expect(local.connections).toBe(0);
});

test('a certificate that is not trusted is named as the cause through a proxy too', async () => {
  const { env, urls } = await distant(await site({ a: skill('a') }));
  const { failed } = await sandbox({}, { ...env, NODE_EXTRA_CA_CERTS: '' }).json('add', `https://${DISTANT}`);
  expect([failed, urls]).toMatchObject([[{ code: 'NETWORK', message: expect.stringContaining('certificate') }], []]);
});

test('a handshake that stalls in a tunnel ends the command', async () => {
  const proxy = createServer((socket) =>
    socket.on('error', () => {}).once('data', () => socket.write('HTTP/1.1 200 OK\r\n\r\n')),
  );
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  const box = sandbox(
    { 'registry.yaml': 'limits: {silenceSeconds: 1}' },
    { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` },
  );
  const { failed } = await box.json('add', `https://${DISTANT}`);
  expect(failed).toMatchObject([{ code: 'NETWORK', message: expect.stringContaining('stalled') }]);
});
