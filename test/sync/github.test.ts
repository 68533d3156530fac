import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { brotliCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { git as gitIn } from '../support/git.js';
import { git, githubOver, INDEX, repository, serve, site } from '../support/remotes.js';
import { sandbox, skill } from '../support/sandbox.js';

const kit = (name, more = {}) => repository({ [`skills/${name}/SKILL.md`]: skill(name), ...more });
const cloneOf = (box, variables) =>
  sandbox(
    { 'registry.yaml': box.read('registry.yaml'), 'registry.lock.json': box.read('registry.lock.json') },
    variables,
  );

test("an Enterprise source keeps its host, and neither host gets the other's token", async () => {
  const [company, world] = [
    await githubOver(kit('ours'), { token: 'inner', enterprise: true }),
    await githubOver(kit('strangers')),
  ];
  const box = sandbox({}, { ...company.env, GITHUB_TOKEN: 'inner' });
  await box.run('add', `${company.url}/acme/kit`, '--name', 'team');
  expect(box.read('registry.yaml')).toBe(`version: 2\nsources:\n  team: github:${company.host}/acme/kit\n`);

  const teammate = cloneOf(box, { ...world.env, GITHUB_TOKEN: 'outer', INNER: 'inner' });
  company.requests();
  expect((await teammate.json('install')).failed).toMatchObject([
    { code: 'ACCESS_DENIED', hint: expect.stringContaining('tokenEnv') },
  ]);
  expect((await teammate.run('sync')).code).toBe(1);
  expect([world.log, company.log.filter(({ headers }) => headers.authorization)]).toEqual([[], []]);
  teammate.write({ '~/.skills/registry.yaml': `credentials: {"${company.url}": {tokenEnv: INNER}}` });
  expect((await teammate.json('install')).added).toEqual(['team:ours']);

  const both = sandbox({}, { SKILLFOLD_GITHUB_API: company.env.GITHUB_API_URL, ...world.env });
  expect((await both.json('add', 'https://github.com/acme/kit')).added).toEqual(['kit:strangers']);
  expect(both.read('registry.yaml')).toContain('github:github.com/acme/kit');
});

test('a token follows a rename, and a stale one does not cost a public repository', async () => {
  const [hidden, open] = [await githubOver(kit('a'), { token: 'good' }), await githubOver(kit('a'))];
  expect(
    (await sandbox({}, { ...hidden.env, GH_TOKEN: 'good', GITHUB_TOKEN: 'stale' }).json('add', 'acme/renamed')).failed,
  ).toEqual([]);
  expect(hidden.downloads.log[0].headers.authorization).toBeUndefined();
  expect(await sandbox({}, { ...open.env, GITHUB_TOKEN: 'stale' }).json('add', 'acme/kit@a')).toMatchObject({
    added: ['kit:a'],
    diagnostics: [{ code: 'token-refused' }],
  });
});

test('what the tarball leaves out is named, with the way to get it', async () => {
  const api = await githubOver(
    kit('a', { '.gitattributes': 'plugin export-ignore\n', 'plugin/b/SKILL.md': skill('b') }),
  );
  const add = (address) => sandbox({}, api.env).json('add', address);
  expect((await add('acme/kit')).diagnostics).toMatchObject([
    { code: 'archive-differs', message: expect.stringContaining('plugin export-ignore') },
  ]);
  expect((await add('acme/kit/plugin')).failed).toMatchObject([
    { code: 'EMPTY_SOURCE', hint: expect.stringContaining('git+https://github.com/acme/kit.git#:plugin') },
  ]);
});

test.each([
  [403, {}, 'You have exceeded a secondary rate limit', 'RATE_LIMITED', /60 seconds/],
  [429, {}, 'Slow down', 'RATE_LIMITED', /60 seconds/],
  [409, {}, 'Git Repository is empty.', 'EMPTY_SOURCE', /Push/],
  [451, {}, 'Repository access blocked', 'ACCESS_DENIED', /another/],
  [403, { 'x-github-sso': 'required; url=https://example.com/sso?id=1' }, 'SAML', 'ACCESS_DENIED', /sso\?id=1/],
])('%i %j is told in the words of GitHub', async (status, headers, message, code, hint) => {
  const api = await serve(
    new Proxy({}, { get: () => (response) => response.writeHead(status, headers).end(JSON.stringify({ message })) }),
  );
  const box = sandbox(
    { 'registry.yaml': 'sources: {a: "github:acme/a", b: "github:acme/b"}' },
    { GITHUB_API_URL: api.url },
  );
  const failure = { code, message: expect.stringContaining(message), hint: expect.stringMatching(hint) };
  expect((await box.json('sync')).failed).toMatchObject([failure, failure]);
  expect(api.log).toHaveLength(code === 'RATE_LIMITED' ? 1 : 2);
});

test.each([
  ['https://me@bitbucket.org/o/r.git', 'o/r.git', 'main'],
  ['https://bitbucket.org/o/r/src/fix(ui),1/skills', 'o/r.git', 'fix(ui),1'],
  ['https://codeberg.org/o/r/src/branch/main/skills/a/SKILL.md', 'o/r.git', 'main'],
  ['https://gitlab.com/o/r/-/tree/feature/x/skills', 'o/r.git', 'feature/x'],
  ['work:o/r.git', 'o/r.git', 'main'],
])('%s is read as its forge means it', async (typed, path, branch) => {
  const repo = kit('a');
  git(repo.folder, 'checkout', '-B', branch);
  const remote = /^(?:https:\/\/[^/]+\/|work:)/.exec(typed)[0] + path;
  // git is sent to the local repository instead, and may reach nothing else.
  const box = sandbox(
    { '~/.gitconfig': `[url "${repo.url.slice(4)}"]\ninsteadOf = ${remote}\n` },
    { GIT_ALLOW_PROTOCOL: 'file', GIT_DEFAULT_HASH: 'sha256' },
  );
  expect(await box.json('add', typed, '--name', 'team')).toMatchObject({ added: ['team:a'], failed: [] });
});

test.each(['includeIf', 'extraHeader'])('git has the login that it has inside the project: %s', async (kind) => {
  const repo = kit('a');
  git(repo.folder, 'update-server-info');
  const login = `Basic ${btoa('me:secret')}`;
  const answer = (response, { url, headers }) =>
    headers.authorization !== login
      ? response.writeHead(401, { 'www-authenticate': 'Basic realm=git' }).end()
      : readFile(`${repo.folder}/.git${url.replace(/^\/kit\.git|\?.*/g, '')}`).then(
          (bytes) => response.end(bytes),
          () => response.writeHead(404).end(),
        );
  const server = await serve(new Proxy({}, { get: () => answer }));
  const box = sandbox({ 'registry.yaml': 'limits: {silenceSeconds: 2}' });
  gitIn(box, 'init');
  if (kind === 'extraHeader') gitIn(box, 'config', `http.${server.url}/.extraHeader`, `Authorization: ${login}`);
  else {
    // The helper takes longer than a server may be silent.
    writeFileSync(
      box.path('~/work'),
      '[credential]\nhelper = "!f() { [ $1 = get ] && sleep 3; echo username=me; echo password=secret; }; f"\n',
    );
    box.write({ '~/.gitconfig': `[includeIf "gitdir:${box.base}/"]\npath = work\n` });
  }
  expect(await box.json('add', `${server.url}/kit.git`)).toMatchObject({ added: ['kit:a'], failed: [] });
});

test('an index that is stored with Brotli is read', async () => {
  const server = await site({ a: skill('a') });
  const packed = brotliCompressSync(server.routes[INDEX]);
  server.routes[INDEX] = (response) => response.writeHead(200, { 'content-encoding': 'br' }).end(packed);
  expect((await sandbox().json('add', server.url)).failed).toEqual([]);
});
