import { expect, test } from 'vitest';
import { DISTANT, distant } from '../support/distant.js';
import { NGINX, nginx } from '../support/nginx.js';
import { INDEX, serve, site } from '../support/remotes.js';
import { sandbox, skill } from '../support/sandbox.js';

const sentTo = (server) => server.log.map(({ headers }) => headers.authorization);

test("a Bearer token comes from the user's settings or a variable, and never from a project", async ({ skip }) => {
  skip(!NGINX, 'nginx is not installed');
  const author = sandbox({ 'lib/a/SKILL.md': skill('a') });
  await author.run('publish', 'lib', '--out', 'site');
  const url = await nginx(author, { server: 'if ($http_authorization != "Bearer s3cret") { return 401; }' });
  const settings = `credentials:\n  ${url}: {tokenEnv: TOKEN}\n`;
  const add = (files, variables) => sandbox(files, variables).run('add', url);
  const own = { '~/.skills/registry.yaml': settings };

  expect((await add(own, { TOKEN: 's3cret' })).code).toBe(0);
  expect((await add({}, { SKILLFOLD_CREDENTIALS: `https://other.example=x ${url}=s3cret` })).code).toBe(0);
  expect((await add(own, {})).stderr).toContain('TOKEN, which is not set');
  expect((await add({ 'registry.yaml': settings }, { TOKEN: 's3cret' })).stderr).toMatch(
    /credentials was ignored.*401.*tokenEnv/s,
  );
  for (const TOKEN of ['wr0ng', 'wr0ng\nx']) {
    const { stdout, stderr } = await add(own, { TOKEN });
    expect(stderr).toContain('TOKEN');
    expect(stdout + stderr).not.toContain('wr0ng');
  }
});

test('a login follows redirects within its origin, and no further', async () => {
  const [home, elsewhere] = [await site({ a: skill('a') }), await serve()];
  const [file] = Object.keys(home.routes);
  const redirectTo = (location) => (response) => response.writeHead(302, { location }).end();
  Object.assign(home.routes, {
    '/moved.json': redirectTo(INDEX),
    '/back': home.routes[file],
    [file]: redirectTo(`${elsewhere.url}/on`),
  });
  elsewhere.routes['/on'] = redirectTo(`${home.url}/back`);
  const box = sandbox({ '~/.netrc': 'machine 127.0.0.1\r\n  login me\r\n  password "a \\"b"\r\n' });
  expect((await box.run('add', `${home.url}/moved.json`)).code).toBe(0);
  const login = `Basic ${btoa('me:a "b')}`;
  expect([sentTo(home), sentTo(elsewhere)]).toEqual([[login, login, login, undefined], [undefined]]);
});

test.each([
  'default login me password secret',
  'machine other.example login me password secret',
  '# machine 127.0.0.1 login me password secret',
  'macdef x\nmachine 127.0.0.1 login me password secret\n\n',
])('nothing is sent for the .netrc %j', async (netrc) => {
  const server = await site({ a: skill('a') });
  await sandbox({ '~/.netrc': netrc }).run('add', server.url);
  expect(sentTo(server)).toEqual([undefined, undefined]);
});

test.each([
  ['a proxy with no scheme', (env) => ({ ...env, HTTPS_PROXY: env.HTTPS_PROXY.replace('http://', '') })],
  ['SSL_CERT_FILE', ({ NODE_EXTRA_CA_CERTS, ...env }) => ({ ...env, SSL_CERT_FILE: NODE_EXTRA_CA_CERTS })],
])('%s works as it does for curl', async (_, change) => {
  const { env } = await distant(await site({ a: skill('a') }));
  expect((await sandbox({}, change(env)).json('add', `https://${DISTANT}`)).failed).toEqual([]);
});

test.each([
  ['127.0.0.0/8', true],
  ['x, 127.0.0.1', true],
  ['10.0.0.0/8', false],
  ['127.0.0.1:1', false],
])('NO_PROXY=%s goes direct: %s', async (NO_PROXY, isDirect) => {
  const [server, proxy] = [await site({ a: skill('a') }), await serve()];
  await sandbox({}, { HTTP_PROXY: proxy.url, NO_PROXY }).run('add', server.url);
  expect([server.log.length > 0, proxy.log.length > 0]).toEqual([isDirect, !isDirect]);
});
