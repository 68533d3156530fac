import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { connect } from 'skillfold';
import { describe, expect, test } from 'vitest';
import { added, at, CLAUDE, CODEX, lay, link, named, originOf } from '../support/layouts.js';
import { github } from '../support/remotes.js';
import { sandbox, skill } from '../support/sandbox.js';

const hasLinks = process.platform !== 'win32';
const where = (box) => ({ cwd: box.root, env: box.env, bundled: false });

test.each([
  ['skills/tea', { ...at('.cursor/skills/tea'), ...at('docs/ko-KR/skills/tea'), ...at('codex/tea') }],
  ['skills/tea', { ...at('skills/.archive/tea'), ...at('skills/tea copy', 'tea'), ...at('skills/ja/tea') }],
  ['drinks/tea', { ...at('archive/tea'), ...at('backup/skills/tea'), ...at('drinks/tea-old', 'tea') }],
  ['.claude/skills/tea', { [CLAUDE]: { name: 'src', skills: './.claude/skills/' }, ...at('skills/tea') }],
  ['port/tea', { [CODEX]: { name: 'src', skills: './port' }, ...at('skills/tea') }],
  ['skills/tea', { [CLAUDE]: { name: 'src' }, [CODEX]: { name: 'src', skills: './port' }, ...at('port/tea') }],
  ['plugins/hot/skills/tea', { [`plugins/hot/${CLAUDE}`]: { name: 'hot' }, ...at('.agents/skills/tea') }],
])('%s is the one copy that is installed, and add says so', async (winner, others) => {
  const { registry, files, said, report } = await added({ ...at(winner), ...others });
  expect(await originOf(registry, 'tea')).toBe(winner);
  expect(await originOf(registry, 'src:tea')).toBe(winner);
  expect(files.filter((file) => file.endsWith('SKILL.md'))).toEqual([`${winner}/SKILL.md`]);
  expect(report.added).toHaveLength(1);
  expect(said).toMatch(new RegExp(`dropped \\d differing cop.* for ${winner}/SKILL.md`));
});

test('equal copies are dropped without a word, and a translated agent is a copy too', async () => {
  const { files, said } = await added({
    'skills/tea/SKILL.md': skill('tea'),
    '.kiro/skills/tea/SKILL.md': skill('tea'),
    'agents/host.md': named('host'),
    'docs/zh-CN/agents/host.md': named('host'),
  });
  expect(files).toEqual(['agents/host.md', 'skills/tea/SKILL.md']);
  expect(said).toBe('');
});

test('two items that share a name by accident both stay within reach', async () => {
  const { registry } = await added({ ...at('skills/tea'), ...at('skills/coffee', 'tea') });
  expect(await originOf(registry, 'tea')).toBe('skills/tea');
  expect(await originOf(registry, 'coffee')).toBe('skills/coffee');
});

test('on the disk the best copy wins in any order, and the others show as shadowed', async () => {
  const losers = ['tea.bak', 'tea copy', '.tea-backup', '.archive/tea', 'old/tea', 'a-tea', 'tea (1)'];
  const property = fc.asyncProperty(fc.subarray(losers), async (chosen) => {
    const box = sandbox(
      Object.assign({}, ...['tea', ...chosen].map((folder) => at(`.claude/skills/${folder}`, 'tea'))),
    );
    const registry = await box.open();
    expect(await originOf(registry, 'tea')).toBe('.claude/skills/tea');
    expect(registry.resolve('tea').shadowed).toHaveLength(chosen.length);
  });
  await fc.assert(property, { numRuns: 12 });
});

test("an imported lock's path decides, even below examples, and its keys are names as written", async () => {
  const api = await github({
    ...at('skills/tea'),
    ...at('.agents/skills/tea'),
    ...at('examples/brew', 'Brewing Guide'),
    ...at('skills/other'),
  });
  const entry = (skillPath) => ({ source: 'acme/kit', sourceType: 'github', skillPath });
  const skills = { tea: entry('.agents/skills/tea/SKILL.md'), 'Brewing Guide': entry('examples/brew/SKILL.md') };
  const box = sandbox({ '~/state/skills/.skill-lock.json': JSON.stringify({ skills }) }, api.env);
  box.env.XDG_STATE_HOME = box.path('~/state');
  await box.run('init', '--user', '--import');
  expect((await box.json('sync', '--user')).added).toEqual(['kit:brew', 'kit:tea']);
  expect(await originOf(await box.open(), 'tea')).toBe('.agents/skills/tea');
  expect(await originOf(await box.open(), 'Brewing Guide')).toBe('examples/brew');
});

test('a copy that has every mirror, as an older lock installs it, serves the right one', async () => {
  const { box } = await added(at('skills/tea'));
  box.write(at('.skills/sources/src/.agent/skills/tea'));
  expect(await originOf(await box.open(), 'tea')).toBe('skills/tea');
});

test('committed exports are not items, for add as for list, warm or cold', async () => {
  const { report } = await added({
    ...at('skills/tea'),
    ...at('.claude/skills/copy'),
    '.claude/skills/copy/.skillfold-export.json': {},
  });
  expect(report.added).toEqual(['src:tea']);
  const box = sandbox(at('.claude/skills/copy'));
  await new Promise((settled) => setTimeout(settled, 50));
  expect(await box.ids()).toEqual(['copy']);
  box.write({ '.claude/skills/copy/.skillfold-export.json': '{}' });
  expect(await box.ids()).toEqual([]);
});

describe.runIf(hasLinks)('a link to an item', () => {
  const FILES = {
    'skills/tea/SKILL.md': skill('tea', 'Tea.', 'See ../../notes/water.md.'),
    'skills/tea/cups.md': link('../../notes/cups.md'),
    'notes/water.md': 'Soft.',
    'notes/cups.md': 'Small.',
    [`bundles/hot/${CLAUDE}`]: { name: 'hot' },
    'bundles/hot/skills/tea': link('../../../skills/tea'),
    '.agents/skills': link('../skills'),
  };

  test('is that item, at its real path, under both ids', async () => {
    const { registry, files } = await added(FILES, { only: ['hot:*'] });
    expect(registry.list({ all: true }).map(({ id }) => id)).toEqual(['src:tea']);
    expect(files.filter((file) => file.endsWith('SKILL.md'))).toEqual(['skills/tea/SKILL.md']);
    expect((await registry.read('hot:tea', '../../notes/water.md')).text).toBe('Soft.');
    expect((await registry.read('tea', 'cups.md')).text).toBe('Small.');
  });

  test('counts once in a folder too', async () => {
    const box = sandbox({ 'registry.yaml': 'sources: {src: ./lib}' });
    lay(box.path('lib'), FILES);
    const registry = await box.open();
    expect(registry.list({ all: true })).toMatchObject([{ path: box.path('lib/skills/tea/SKILL.md') }]);
    expect(registry.resolve('hot:tea').item.id).toBe('src:tea');
  });

  test('is copied with the links inside it, where the real folder is no item', async () => {
    const { registry } = await added({
      ...at('examples/all/tea'),
      'examples/all/tea/cups.md': link('../cups.md'),
      'examples/all/cups.md': 'Small.',
      'skills/tea': link('../examples/all/tea'),
    });
    expect((await registry.read('tea', 'cups.md')).text).toBe('Small.');
  });

  test('does not make an agent a skill as well', async () => {
    const { report } = await added({
      'agents/host.md': named('host'),
      '.gemini/skills/host/SKILL.md': link('../../../agents/host.md'),
    });
    expect(report.added).toEqual(['src:host']);
  });

  test("in a host's folder, under any name, spares the export a second copy", async () => {
    const box = sandbox(at('.agents/skills/tea'));
    lay(box.root, { '.claude/skills/chai': link('../../.agents/skills/tea') });
    await connect(['claude'], { ...where(box), export: true });
    expect(readdirSync(box.path('.claude/skills')).sort()).toEqual(['.skillfold-export.json', 'chai']);
  });
});

describe('what only looks like a copy stays an item', () => {
  test('agents and skills with names of their own, in folders named like backups', async () => {
    const { registry } = await added({
      'agents/backend/reviewer.md': named('backend-reviewer'),
      'agents/legacy/reviewer.md': named('legacy-reviewer'),
      'agents/test/prober.md': named('prober'),
      ...at('skills/ad-copy', 'writer'),
      ...at('skills/blog', 'writer'),
    });
    for (const name of ['legacy-reviewer', 'prober'])
      expect((await registry.activate(name)).text).toContain(`You are ${name}.`);
    expect(await originOf(registry, 'ad-copy')).toBe('skills/ad-copy');
  });

  test.each([
    ['.claude/skills/a', 'archive/a'],
    ['.agents/skills/a', 'skills/a.bak'],
    ['.claude/skills/a', '.agent/skills/a'],
    ['skills/en/a', 'skills/da/a'],
    ['.config/opencode/skills/a', 'old/a'],
  ])('%s wins over %s', async (winner, loser) => {
    expect(await originOf((await added({ ...at(winner, 'a'), ...at(loser, 'a') })).registry, 'a')).toBe(winner);
  });

  test.each([
    ['p:*', 'src:b'],
    ['src:b', 'p:b'],
  ])('excluding %s leaves the same skill as %s', async (pattern, id) => {
    const files = {
      'skills/b/SKILL.md': skill('b'),
      'p/skills/b/SKILL.md': skill('b'),
      [`p/${CLAUDE}`]: { name: 'p' },
    };
    expect((await added(files, { exclude: [pattern] })).report.added).toEqual([id]);
  });

  test('a linked skill that speaks of its plugin’s root belongs to the plugin that links to it', async () => {
    const { registry } = await added({
      'skills/run/SKILL.md': skill('run', 'Runs.', `Run \${CLAUDE_PLUGIN_ROOT}/go.sh`),
      [`p/${CLAUDE}`]: { name: 'p' },
      'p/go.sh': 'Go.',
      'p/skills/run': link('../../skills/run'),
    });
    expect((await registry.read('p:run', `\${CLAUDE_PLUGIN_ROOT}/go.sh`)).text).toBe('Go.');
  });

  test('a hidden skill is exported with the opt-out in each host’s spelling', async () => {
    const { box } = await added({
      ...at('skills/a', 'a', 'disable-model-invocation: true\n'),
      ...at('skills/b'),
      'skills/b/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
    });
    await box.run('connect', 'claude', 'codex', '--export', '--no-bundled');
    expect(box.read('.agents/skills/a/agents/openai.yaml')).toBe('policy:\n  allow_implicit_invocation: false\n');
    expect(box.read('.claude/skills/b/SKILL.md')).toContain('disable-model-invocation: true');
  });

  test('a published name stays with its skill', async () => {
    const box = sandbox(at('lib/c++'));
    await box.run('publish', 'lib', '--out', 'site');
    box.write(at('lib/c#'));
    expect((await box.json('publish', 'lib', '--out', 'site')).items).toContainEqual({
      id: 'c++',
      kind: 'skill',
      name: 'c',
    });
  });
});
