import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agent, failureOf, hasShared, plugin, REPOSITORY, SHARED, sandbox, skill } from './support/sandbox.js';

const isWindows = process.platform === 'win32';
const at = (folder, name = folder.split('/').at(-1)) => ({ [`${folder}/SKILL.md`]: skill(name, `In ${folder}.`) });

test('roots win in the documented order', async () => {
  const order = [
    'extra',
    'listed',
    '.skills/skills',
    '.agents/skills',
    '.claude/skills',
    '.cursor/skills',
    '~/.skills/skills',
    '~/.claude/skills',
    '~/.config/opencode/skills',
  ];
  const box = sandbox(
    Object.assign({ 'registry.yaml': 'paths: [listed]' }, ...order.map((root) => at(`${root}/writing-skills`))),
  );
  const { item, shadowed } = (await box.open({ dirs: ['extra'], bundled: true })).resolve('writing-skills');
  expect([item, ...shadowed].map(({ path }) => path)).toEqual([
    ...order.map((root) => box.path(`${root}/writing-skills/SKILL.md`)),
    join(REPOSITORY, 'skills/writing-skills/SKILL.md'),
  ]);
  expect(shadowed.map(({ tier }) => tier).slice(-5)).toEqual(['project', 'user', 'user', 'user', 'bundled']);
});

describe('the project root', () => {
  const files = { ...at('.skills/skills/top'), ...at('a/.claude/skills/middle'), ...at('a/b/.agents/skills/near') };

  test('is the nearest folder with registry.yaml, before the git root', async () => {
    const box = sandbox({ ...files, '.git/HEAD': '', 'a/registry.yaml': '' });
    expect(await box.ids({ cwd: box.path('a/b') })).toEqual(['middle', 'near']);
  });

  test('is else the git root, and folders on the way count, nearest first', async () => {
    const box = sandbox({ ...files, '.git': 'gitdir: elsewhere', ...at('a/.claude/skills/top') });
    const registry = await box.open({ cwd: box.path('a/b') });
    expect(registry.list().map(({ id }) => id)).toEqual(['middle', 'near', 'top']);
    expect(registry.resolve('top').item.path).toBe(box.path('a/.claude/skills/top/SKILL.md'));
  });

  test('is else the current folder', async () => {
    const box = sandbox(files);
    expect(await box.ids({ cwd: box.path('a/b') })).toEqual(['near']);
  });

  test('is never the home folder', async () => {
    const box = sandbox({ ...at('~/.claude/skills/mine'), '~/.git/HEAD': '', '~/notes/a.txt': '' });
    for (const cwd of [box.home, box.path('~/notes')]) {
      expect((await box.open({ cwd })).list({ all: true })).toMatchObject([{ id: 'mine', tier: 'user' }]);
      expect(await box.ids({ cwd, user: false })).toEqual([]);
    }
  });
});

test('the walk goes six deep, stops at a skill, and skips tests unless they are skills', async () => {
  const folders = [
    '1/2/3/4/5/six',
    '1/2/3/4/5/6/seven',
    'outer',
    'outer/inner',
    'node_modules/x/dep',
    'tests/sample',
    'fixtures',
    '.hidden/dotted',
  ];
  const box = sandbox(Object.assign({}, ...folders.map((folder) => at(`lib/${folder}`))));
  expect(await box.ids({ dirs: ['lib'] })).toEqual(['dotted', 'fixtures', 'outer', 'six']);
  expect(await box.ids({ dirs: ['lib/outer'] })).toEqual(['outer']);
});

test('a stray SKILL.md in a skills folder hides nothing', async () => {
  const registry = await sandbox({ '.claude/skills/SKILL.md': skill('stray'), ...at('.claude/skills/real') }).open();
  expect(registry.list().map(({ id }) => id)).toEqual(['real']);
  expect(registry.diagnostics[0].code).toBe('stray-skill-file');
});

test('agents, templates and workflows are found by their folders', async () => {
  const box = sandbox({
    '.claude/agents/team/deep/tester.md': agent('name: qa'),
    '.claude/agents/README.md': '# Agents\n',
    '.aios-core/development/agents/pm.md': '# pm\n\n```yaml\nagent:\n  id: pm\n  whenToUse: Plans.\n```\n',
    '.aios-core/development/agents/pm/MEMORY.md': '# Memory\n',
    '.skills/templates/report.md': 'Report.',
    '.skills/templates/nested/no.md': 'No.',
    '.skills/workflows/ship/workflow.md': '---\nname: ship-it\n---\nShips.',
    ...plugin('agents/kit', 'kit'),
    'agents/kit/agents/helper.md': agent(''),
    'agents/kit/commands/not-an-agent.md': agent(''),
    'agents/kit/templates/note.md': 'Note.',
    ...at('agents/kit/skills/one'),
    'agents/kit/skills/one/agents/inner.md': agent(''),
  });
  const ids = (kind) => box.ids({ dirs: ['agents/kit'] }, { kind });
  expect(await ids('agent')).toEqual(['kit:helper', 'pm', 'tester']);
  expect(await ids('template')).toEqual(['kit:note', 'report']);
  expect(await ids('workflow')).toEqual(['ship-it']);
  expect((await box.open()).resolve('qa', { kind: 'agent' }).item.id).toBe('tester');
  expect((await box.open()).resolve('pm', { kind: 'agent' }).item.description).toBe('Plans.');
});

describe('the plugin of an item', () => {
  test('is the nearest plugin.json, else the marketplace entry that lists it', async () => {
    const plugins = [
      { name: 'listed', source: './plugins/bare' },
      { name: 'overruled', source: './plugins/own' },
      { name: 'picked', source: './', skills: ['./skills/chosen'] },
      { name: 'remote', source: { source: 'github', repo: 'a/b' } },
      { name: 'escaping', source: '../' },
      'nonsense',
    ];
    const box = sandbox({
      'shop/.claude-plugin/marketplace.json': JSON.stringify({ plugins }),
      ...plugin('shop/plugins/own', 'own'),
      ...plugin('shop/plugins/own/inner', 'inner'),
      ...at('shop/plugins/bare/skills/a'),
      ...at('shop/plugins/own/skills/b'),
      ...at('shop/plugins/own/inner', 'c'),
      ...at('shop/skills/chosen'),
      ...at('shop/skills/left'),
    });
    expect(await box.ids({ dirs: ['shop'] })).toEqual(['inner:c', 'left', 'listed:a', 'own:b', 'picked:chosen']);
    expect(await box.ids({ dirs: ['shop/plugins/own/skills'] })).toEqual(['b']);
  });

  test('survives a broken manifest, and never takes the name of a tier', async () => {
    const box = sandbox({
      'p/kit/.claude-plugin/plugin.json': '{',
      ...at('p/kit/a'),
      ...plugin('p/b', 'user'),
      ...at('p/b/b'),
    });
    const registry = await box.open({ dirs: ['p'] });
    expect(registry.list().map(({ id }) => id)).toEqual(['kit:a', 'user-plugin:b']);
    expect(registry.diagnostics.map(({ code }) => code).sort()).toEqual(['invalid-file', 'plugin-name']);
  });
});

test("Claude Code's installed plugins count when enabled, in their live version only", async () => {
  const box = sandbox();
  const install = (name, more = {}) => ({ installPath: box.path(`~/.claude/plugins/cache/shop/${name}/2`), ...more });
  const plugins = {
    'on@shop': [install('on')],
    'off@shop': [install('off')],
    'local@shop': [install('local', { scope: 'project', projectPath: box.root })],
    'other@shop': [install('other', { scope: 'project', projectPath: box.home })],
    'old-form@shop': install('old-form'),
  };
  for (const name of ['on', 'off', 'local', 'other', 'old-form'])
    box.write(at(`~/.claude/plugins/cache/shop/${name}/2/skills/s`));
  box.write({
    ...at('~/.claude/plugins/cache/shop/on/1/skills/stale'),
    '~/.claude/plugins/installed_plugins.json': JSON.stringify({ version: 2, plugins }),
    '~/.claude/settings.json': JSON.stringify({ enabledPlugins: { 'off@shop': false } }),
  });
  expect(await box.ids()).toEqual(['local:s', 'old-form:s', 'on:s']);
  box.write({
    '.claude/settings.local.json': JSON.stringify({ enabledPlugins: { 'off@shop': true, 'on@shop': false } }),
  });
  expect(await box.ids()).toEqual(['local:s', 'off:s', 'old-form:s']);
});

describe.skipIf(isWindows)('a bad entry costs only itself', () => {
  test('loops, dangling links and FIFOs', async () => {
    const box = sandbox({ ...at('lib/a/good'), ...at('elsewhere/linked'), ...at('outside') });
    symlinkSync('..', box.path('lib/a/up'));
    symlinkSync('../..', box.path('lib/a/further'));
    symlinkSync('self', box.path('lib/self'));
    symlinkSync('nowhere', box.path('lib/dangling'));
    symlinkSync('../elsewhere', box.path('lib/link'));
    symlinkSync('../lib', box.path('elsewhere/back'));
    mkdirSync(box.path('lib/pipe'));
    execFileSync('mkfifo', [box.path('lib/pipe/SKILL.md')]);
    const registry = await box.open({ dirs: ['lib'] });
    expect(registry.list({ all: true }).map(({ id }) => id)).toEqual(['good', 'linked']);
    expect(registry.diagnostics.map(({ code }) => code).sort()).toEqual(['broken-link', 'broken-link', 'invalid-file']);
  });

  test('an unreadable folder', async () => {
    const box = sandbox({ ...at('.skills/skills/good'), ...at('.skills/skills/locked') });
    // Root reads everything, so a copy of the CLI runs as nobody.
    cpSync(join(REPOSITORY, 'dist/cli'), join(box.base, 'cli'), { recursive: true });
    chmodSync(box.base, 0o755);
    chmodSync(box.path('.skills/skills/locked'), 0);
    const as = process.getuid() === 0 ? { uid: 65534 } : {};
    const args = [join(box.base, 'cli/main.cjs'), 'list', '--json', '--no-bundled'];
    const { items, diagnostics } = JSON.parse(
      execFileSync(process.execPath, args, { cwd: box.root, env: box.env, stdio: 'pipe', ...as }),
    );
    chmodSync(box.path('.skills/skills/locked'), 0o755);
    expect(items).toMatchObject([{ id: 'good' }]);
    expect(diagnostics).toMatchObject([{ severity: 'error', message: 'permission denied' }]);
  });
});

describe('registry.yaml', () => {
  test.each([
    ['budget: [\n', /registry.yaml:\d+: not valid YAML/],
    ['paths: []\nbudget: lots\n', /registry.yaml:2: budget: expected a whole number/],
    ['version: 3\n', /newer Skillfold/],
    ['- a\n', /expected settings/],
  ])('%j is refused with its place', async (text, message) => {
    const error = await failureOf(() => sandbox({ 'registry.yaml': text }).open());
    expect(error).toMatchObject({ code: 'INVALID_CONFIG', message: expect.stringMatching(message) });
  });

  test('warns of an unknown key and a missing path', async () => {
    const { diagnostics } = await sandbox({ 'registry.yaml': 'paths: gone\nbugdet: 5\n' }).open();
    expect(diagnostics).toMatchObject([
      { code: 'unknown-setting', line: 2, hint: 'Did you mean budget?' },
      { code: 'missing-path' },
    ]);
  });
});

test('a registry keeps the items that it opened with', async () => {
  const box = sandbox(at('.skills/skills/first'));
  const registry = await box.open();
  box.write(at('.skills/skills/second'));
  expect(registry.list()).toHaveLength(1);
  expect(await box.ids()).toEqual(['first', 'second']);
});

test('in a folder of repositories with different layouts, every item is found and every id loads', async () => {
  const registry = await sandbox({
    'all/shop/.claude-plugin/marketplace.json': JSON.stringify({
      plugins: [{ name: 'mail', source: './plugins/mail' }],
    }),
    ...at('all/shop/plugins/mail/skills/setup'),
    'all/shop/plugins/mail/agents/sorter.md': agent(''),
    ...plugin('all/shop/extra/chat', 'chat'),
    ...at('all/shop/extra/chat/skills/setup'),
    ...plugin('all/single', 'single'),
    ...at('all/single/skills/setup'),
    'all/single/agents/sorter.md': agent(''),
    ...at('all/plain/skills/biology/cells'),
    ...at('all/flat/maps'),
  }).open({ dirs: ['all'] });
  const ids = registry.list().map(({ id }) => id);
  expect(ids).toEqual(['cells', 'chat:setup', 'mail:setup', 'maps', 'single:setup']);
  expect(registry.list({ kind: 'agent' }).map(({ id }) => id)).toEqual(['mail:sorter', 'single:sorter']);
  for (const { id, path } of registry.list()) expect(registry.resolve(id).item.path).toBe(path);
  expect((await registry.load(ids)).text.match(/^<skill_content /gm)).toHaveLength(5);
  expect((await failureOf(() => registry.resolve('setup'))).candidates).toEqual([
    'chat:setup',
    'mail:setup',
    'single:setup',
  ]);
});

test.skipIf(!hasShared)('every skill and agent of a real corpus is found, and every name loads', async () => {
  const registry = await sandbox().open({ dirs: [join(SHARED, 'corpus')] });
  expect(registry.list({ all: true })).toHaveLength(522);
  expect(registry.list({ kind: 'agent' })).toHaveLength(226);
  for (const { id, path } of registry.list()) expect(registry.resolve(id).item.path).toBe(path);
  expect((await registry.load(registry.list().map(({ id }) => id))).text.match(/^<skill_content /gm)).toHaveLength(522);
  expect((await failureOf(() => registry.resolve('access'))).candidates).toEqual([
    'discord:access',
    'imessage:access',
    'telegram:access',
  ]);
});

test.each(['agents', 'workflows', 'templates'])('a root named %s may hold skills', async (name) => {
  expect(await sandbox(at(`${name}/one`)).ids({ dirs: [name] })).toEqual(['one']);
});
