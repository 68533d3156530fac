import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { CLI, sandbox, skill } from './support/sandbox.js';

const COMMANDS = [
  ...execFileSync(process.execPath, [CLI, '--help', '--all'], { encoding: 'utf8' }).matchAll(
    /^ {2}([a-z][a-z-]+) {2,}[A-Z]/gm,
  ),
].map(([, name]) => name);

test.each(COMMANDS)('%s --help has examples', async (name) => {
  const { code, stdout } = await sandbox().run(name, '--help');
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`Examples:\\n {2}skillfold ${name}\\b`));
});

test.each([
  [['lsit'], /Did you mean list/],
  [['list', '--knid', 'agent'], /Did you mean --kind/],
  [['list', '--kind', 'cat'], /not a kind/],
  [['list', 'extra'], /does not take "extra"/],
  [['read', 'a'], /needs FILE/],
  [['catalog', '--budget', 'many'], /whole number/],
  [['catalog', '--budget'], /needs N/],
  [['catalog', '--format', 'pdf'], /markdown, xml/],
  [['catalog', '--budget', '5', '--full'], /no budget/],
  [['template', 'a', '--var', 'x'], /KEY=VALUE/],
  [['new', 'skill', '../up'], /not a valid name/],
])('%j is wrong usage', async (args, message) => {
  expect(await sandbox().run(...args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('a failure is two lines, or JSON on stdout', async () => {
  const box = sandbox();
  expect(await box.run('load', 'writing-skill')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: 'error NOT_FOUND: no skill is named "writing-skill"\nDid you mean writing-skills?\n',
  });
  expect(await box.json('list', '--dir', 'absent')).toEqual({
    error: { code: 'NOT_FOUND', message: expect.any(String), hint: expect.any(String) },
  });
  expect((await box.json('nonsense')).error.code).toBe('USAGE');
});

test('global flags work before the command, and --dir is relative to -C', async () => {
  const box = sandbox({ 'sub/lib/a/SKILL.md': skill('a'), '~/.skills/skills/b/SKILL.md': skill('b') });
  expect(await box.json('-C', 'sub', '--dir', 'lib', '--no-user', '--no-bundled', 'list')).toEqual({
    items: [
      {
        id: 'a',
        name: 'a',
        plugin: null,
        kind: 'skill',
        tier: 'project',
        description: 'Does a.',
        path: box.path('sub/lib/a/SKILL.md'),
        source: null,
        hidden: false,
      },
    ],
    diagnostics: [],
  });
});

test('resolve explains the winner', async () => {
  const { stdout } = await sandbox({
    '.skills/skills/a/SKILL.md': skill('a'),
    '~/.skills/skills/a/SKILL.md': skill('a', 'Mine.'),
  }).run('resolve', 'a');
  expect(stdout).toMatch(/^a \(project skill\)\n.*It shadows:\n.*\(user\): project beats user\n$/s);
});

test('many warnings are one line, until asked for', async () => {
  const box = sandbox({ '.skills/skills/empty/SKILL.md': '' });
  for (let at = 0; at < 30; at++) box.write({ [`.skills/skills/s${at}/SKILL.md`]: skill(`s${at}`, 'Use when: x') });
  expect((await box.run('list')).stderr).toBe(
    'warning: 1 file skipped, 30 files with problems; --verbose lists them.\n',
  );
  expect((await box.run('list', '--verbose')).stderr.trimEnd().split('\n')).toHaveLength(31);
  expect((await box.run('load', 's1')).stderr).toBe('');
});

test('tables are aligned and fit the width, wide characters included', async () => {
  const box = sandbox(
    {
      '.skills/skills/a/SKILL.md': skill('a', 'word '.repeat(40)),
      '.skills/skills/b/SKILL.md': skill('数据', '数据'.repeat(40)),
    },
    { COLUMNS: '30' },
  );
  expect((await box.run('list', '--no-bundled')).stdout.split('\n')).toEqual([
    'NAME  TIER     DESCRIPTION',
    'a     project  word word word…',
    '数据  project  数据数据数据数…',
    '',
  ]);
});

test("a file's control characters never reach the terminal", async () => {
  const box = sandbox({ '.skills/skills/a/SKILL.md': skill('a', '"\\e[2Jwiped"', '\x1b]0;title\x07') });
  for (const args of [['list'], ['catalog'], ['load', 'a'], ['read', 'a', 'SKILL.md']]) {
    expect((await box.run(...args)).stdout).not.toMatch(/[\x1b\x07]/);
  }
});

test('a reader that stops early is no error', async () => {
  const { child, done } = sandbox({ '.skills/skills/a/SKILL.md': skill('a', 'A.', 'line\n'.repeat(300_000)) }).start([
    'load',
    'a',
  ]);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await done).toMatchObject({ code: 0, stderr: '' });
});

test.skipIf(process.platform !== 'linux' || spawnSync('script', ['--version']).error)(
  'colour is for a terminal without NO_COLOR',
  () => {
    const box = sandbox();
    const inTerminal = (env) =>
      execFileSync('script', ['-qec', `"${process.execPath}" "${CLI}" list`, '/dev/null'], {
        cwd: box.root,
        env: { ...box.env, ...env },
        encoding: 'utf8',
      });
    expect(inTerminal({})).toContain('\x1b[36m');
    expect(inTerminal({ NO_COLOR: '1' })).not.toContain('\x1b');
  },
);

describe('init and new', () => {
  test('init writes settings that read cleanly, once', async () => {
    const box = sandbox();
    expect(await box.json('init')).toMatchObject({ path: box.path('registry.yaml'), created: true });
    expect((await box.open()).diagnostics).toEqual([]);
    box.write({ 'registry.yaml': '# Mine\n' });
    expect((await box.json('init')).created).toBe(false);
    expect(box.read('registry.yaml')).toBe('# Mine\n');
    expect((await box.run('init', '-C', box.home)).stderr).toContain('--user');
  });

  test('init says what it found, what that costs in each host, and the next command', async () => {
    const box = sandbox();
    const next = async () => (await box.json('init')).next;
    expect(await next()).toBe('skillfold add SOURCE');
    box.write({ '.claude/skills/a/SKILL.md': skill('a'), '.gemini/settings.json': '{ broken' });
    const { found, hosts } = await box.json('init');
    expect(found).toMatchObject({ skills: 1, folders: [{ path: box.path('.claude/skills'), items: 1 }] });
    expect(hosts.map(({ host, skillsBefore }) => `${host} ${skillsBefore}`)).toEqual([
      'claude 1',
      'codex 0',
      'copilot 1',
      'opencode 1',
    ]);
    expect(box.has('.mcp.json')).toBe(false);
    const { connections } = await box.json(...(await next()).split(' ').slice(1));
    expect(connections).toMatchObject([{ host: 'claude', tokensAfter: hosts[0].tokensAfter }]);
    expect(await next()).toBe('skillfold stats');
  });

  test.each(['skill', 'agent', 'template', 'workflow'])('a new %s resolves, and is never overwritten', async (kind) => {
    const box = sandbox();
    const { path } = await box.json('new', kind, '2048');
    const registry = await box.open();
    expect(registry.resolve('2048', { kind }).item.path).toEqual(path);
    expect(registry.diagnostics).toEqual([]);
    expect((await box.json('new', kind, '2048')).error.code).toBe('ALREADY_EXISTS');
    expect((await box.json('new', kind, '2048', '--user')).path).toContain(box.home);
  });
});

test('the help describes a dozen commands in their order, and names the rest', async () => {
  const { stdout } = await sandbox().run('--help');
  const described = stdout.match(/(?<=^ {2})[a-z][a-z-]+(?= {2,}[A-Z])/gm);
  expect([described.length, ...described.slice(0, 3)]).toEqual([12, 'init', 'add', 'connect']);
  expect(COMMANDS.filter((name) => !stdout.split(/[\s,]+/).includes(name))).toEqual([]);
});

test.each([
  ['update', 'sync'],
  ['upgrade', 'sync'],
  ['uninstall', 'remove'],
  ['ls', 'list'],
  ['lst', 'list'],
])('%s suggests %s', async (typed, meant) => {
  expect(await sandbox().run(typed)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Did you mean ${meant}`),
  });
});

test('the debug log goes to stderr, traces an error to the source, and holds no query', async () => {
  const box = sandbox({}, { SKILLFOLD_DEBUG: '1' });
  const { stdout, stderr } = await box.run('search', 'zeppelin', '--json');
  expect([JSON.parse(stdout).items, stderr.includes('zeppelin')]).toEqual([[], false]);
  expect(stderr).toMatch(/^skillfold \+\d+ms bundled tier: \d+ items/m);
  expect((await box.run('load', 'absent')).stderr).toMatch(/src.registry.snapshot\.ts:\d+/);
});

test.each([
  ['add x -g', 'Did you mean --user?'],
  ['list --user', 'covers your own tier already'],
  ['list agents', '--kind agent'],
  ['install obra/superpowers', '`skillfold add SOURCE`'],
  ['new notes', '`skillfold new KIND NAME`'],
  ['connect claude-code', 'Did you mean claude?'],
  ['init --import', 'nothing to import'],
])('the guess `%s` gets advice that helps', async (words, advice) => {
  expect((await sandbox().run(...words.split(' '))).stderr).toContain(advice);
});

test('a repository of skills is told how to have them read and checked', async () => {
  const box = sandbox({ 'skills/a/SKILL.md': skill('a') });
  expect((await box.json('init')).next).toBe('skillfold add ./skills');
  expect((await box.run('lint')).stderr).toContain('no items of its own');
  await box.run('add', './skills');
  expect((await box.run('lint', 'a')).stdout).toContain('in 1 item');
});
