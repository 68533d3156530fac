import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { needGit } from '../support/needs.js';
import { INDEX, repository, serve, site, tarball, zip } from '../support/remotes.js';
import { sandbox, skill, treeOf } from '../support/sandbox.js';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const MAIN = { 'SKILL.md': skill('a') };

async function failureOfAdding(url, limits = '{}') {
  const box = sandbox({ 'registry.yaml': `limits: ${limits}\n` });
  const { failed } = await (await box.sources()).add(url, { name: 'r' });
  const stored = Object.values(treeOf(box.home)).join('').length;
  return { ...failed[0], stored };
}

describe('a source is refused before the damage', () => {
  const big = 'x'.repeat(500_000);

  test('one download under many names', async () => {
    const archive = tarball({ ...MAIN, 'big.txt': big });
    const server = await site(Object.fromEntries(times(200, (at) => [`s${at}`, archive])));
    const { message, stored } = await failureOfAdding(server.url, '{sourceBytes: 1 MiB}');
    expect(message).toContain('limits.sourceBytes');
    expect(stored).toBeLessThan(2 ** 20);
  });

  test('a small repository of large files', async () => {
    const remote = repository({ ...MAIN, ...Object.fromEntries(times(40, (at) => [`${at}.txt`, big + at])) });
    const { message, stored } = await failureOfAdding(remote.url, '{sourceBytes: 1 MiB}');
    expect(message).toContain('limits.sourceBytes');
    expect(stored).toBeLessThan(2 ** 20 * 1.2);
  });

  test.each([
    [
      'folders',
      async () => tarball({ ...MAIN, ...Object.fromEntries(times(300, (at) => [`d${at}/`, { type: 'Directory' }])) }),
      /number of folders/,
    ],
    ['folders that only paths imply', () => zip({ ...MAIN, [`${'d/'.repeat(300)}f`]: '' }), /number of folders/],
    ['a path that no system takes', () => zip({ ...MAIN, [`${'d/'.repeat(20_000)}f`]: '' }), /past the limit of 4,096/],
    ['two layers of gzip', async () => gzipSync(tarball(MAIN)), /compressed twice/],
    ['σ beside ς', () => zip({ ...MAIN, σ: '', ς: '' }), /collide/],
    ['s beside ſ', () => zip({ ...MAIN, s: '', ſ: '' }), /collide/],
    ['a name of the console', () => zip({ ...MAIN, CONIN$: '' }), /Windows reserves/],
    ['.git with a joiner in it', () => zip({ ...MAIN, '.g\u200cit/config': '' }), /git repository/],
  ])('an archive with %s', async (_, make, message) => {
    const server = await site({ a: await make() });
    expect((await failureOfAdding(server.url, '{sourceFiles: 10}')).message).toMatch(message);
  });

  test.each([
    ['', '{silenceSeconds: 1}', /is too slow/],
    ['git+', '{sourceSeconds: 1}', /limits\.sourceSeconds/],
    ['', '{sourceSeconds: 1}', /limits\.sourceSeconds/],
  ])('a %shttp server that never finishes, with %s', { timeout: 60_000 }, async (prefix, limits, message) => {
    if (prefix) needGit();
    const drip = (response) => {
      const timer = setInterval(() => response.write(' '), 100);
      response.on('close', () => clearInterval(timer));
    };
    const server = await serve({ [INDEX]: drip, '/info/refs?service=git-upload-pack': drip });
    expect((await failureOfAdding(`${prefix}${server.url}/`, limits)).message).toMatch(message);
  });

  test('an index of byte order marks', async () => {
    const server = await serve({ [INDEX]: `${'\ufeff'.repeat(100)}{}` });
    expect((await failureOfAdding(server.url)).code).toBe('INVALID_SOURCE');
  });
});

test('an archive that the server gzips unasked, or only says so of, installs', async () => {
  for (const encode of [gzipSync, (bytes) => bytes]) {
    const server = await site({});
    const [{ url }] = server.publish({ a: { ...MAIN, 'notes.md': 'Notes.' } });
    const body = encode(server.routes[url]);
    server.routes[url] = (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(body);
    expect((await (await sandbox().sources()).add(server.url, { name: 'r' })).added).toEqual(['r:a']);
  }
});

const START = 'workflow start w --output o.md';
const nested = `{"k":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;

test.each([
  [
    'steps that name one large file',
    START,
    () => ({
      '.skills/workflows/w/big.md': 'word '.repeat(400_000),
      '.skills/workflows/w/workflow.yaml': `steps:\n${'  - file: big.md\n'.repeat(400)}`,
    }),
  ],
  [
    'a variable that is used without end',
    START,
    () => ({ '.skills/workflows/w.yaml': `a: ${'word '.repeat(800)}\nsteps:\n  - x${'{a} '.repeat(200_000)}` }),
  ],
  [
    'a file of headings',
    'read a r.md --outline',
    () => ({ '.skills/skills/a/SKILL.md': skill('a'), '.skills/skills/a/r.md': '# a\n'.repeat(2_500_000) }),
  ],
  ['a deep hand-off', 'handoff write r phase-01-a.json --from in.json', () => ({ 'in.json': nested })],
  ['deep host settings', 'connect claude', () => ({ '.mcp.json': nested })],
  ['a lock of millions of values', 'install', () => ({ 'registry.lock.json': `[${'{},'.repeat(9_000_000)}{}]` })],
])('%s meet a named limit, in a small heap', async (_, command, files) => {
  const { stdout } = await sandbox(files(), { NODE_OPTIONS: '--max-old-space-size=256' }).run(
    ...command.split(' '),
    '--json',
  );
  expect(JSON.parse(stdout).error.code).toBe('LIMIT_EXCEEDED');
});

test('a greeting that lists one file without end stays within a small heap', async () => {
  const box = sandbox(
    {
      'big.md': 'word '.repeat(380_000),
      '.skills/agents/dev.md': '---\nname: dev\n---\nDev.',
      '.aiox-core/data/agent-config-requirements.yaml': `agents: {dev: {files_loaded: [${times(400, () => 'big.md')}]}}`,
      'registry.yaml': 'limits: {fileBytes: 4 MiB}',
    },
    { NODE_OPTIONS: '--max-old-space-size=256' },
  );
  expect((await box.json('greet', 'dev')).diagnostics[0].message).toContain('limits.fileBytes');
});

test('an ignore rule that would take for ever to match is passed over', async () => {
  const file = `${'a/'.repeat(25)}.cfg`;
  const box = sandbox({
    '.git/HEAD': '',
    '.gitignore': `${'**/a/'.repeat(14)}b`,
    '.skills/skills/a/SKILL.md': skill('a'),
    [`.skills/skills/a/${file}`]: '',
  });
  expect((await box.run('load', 'a')).stdout).toContain(file);
});
