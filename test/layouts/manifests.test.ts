import { connect, lint } from 'skillfold';
import { describe, expect, test } from 'vitest';
import { added, at, CLAUDE, CODEX, lay, MARKET, named, originOf, repositoryOf } from '../support/layouts.js';
import { git } from '../support/remotes.js';
import { agent, sandbox, skill } from '../support/sandbox.js';

const where = (box) => ({ cwd: box.root, env: box.env, bundled: false });

const idsOf = (registry, kind = 'skill') => registry.list({ kind }).map(({ id }) => id);

describe('a SKILL.md at the top of a repository', () => {
  const FILES = {
    'SKILL.md': skill('menu'),
    'notes.md': 'Notes.',
    ...at('tea'),
    ...at('skills/cake'),
    'agents/host.md': named('host'),
    ...at('assets/sample'),
    'templates/card.md': 'Card.',
  };

  test('hides nothing but its own material, and is not blamed for its folder', async () => {
    const { box, report } = await added(FILES);
    expect(report.added).toEqual(['src:cake', 'src:host', 'src:menu', 'src:tea']);
    const codes = (await lint({ ...where(box), paths: ['.skills/sources'] })).map(({ code }) => code);
    expect(codes).toEqual([]);
  });

  test('does not bring the skills below it when it alone is wanted', async () => {
    const { registry, files } = await added(FILES, { only: ['menu'] });
    expect(idsOf(registry)).toEqual(['src:menu']);
    expect(files).toContain('notes.md');
  });

  test('hides nothing in a clone among the user’s skills either', async () => {
    const box = sandbox({
      ...at('~/.claude/skills/menu'),
      '~/.claude/skills/menu/.git/HEAD': '',
      ...at('~/.claude/skills/menu/tea'),
    });
    expect(await box.ids()).toEqual(['menu', 'tea']);
  });
});

test('a manifest adds skills, replaces agents, and reaches into skipped folders', async () => {
  const { registry, said } = await added({
    [MARKET]: { plugins: [{ name: 'test', source: './plugins/test' }] },
    ...at('plugins/test/skills/unit'),
    [`kit/${CLAUDE}`]: { name: 'kit', skills: ['./examples/demo'], agents: ['./crew/cook.md', './bar'] },
    ...at('kit/skills/tea'),
    ...at('kit/examples/demo'),
    ...at('kit/examples/unlisted'),
    'kit/crew/cook.md': named('cook'),
    'kit/bar/mixer.agent.md': named('Head Mixer'),
    'kit/agents/retired.md': named('retired'),
  });
  expect(idsOf(registry)).toEqual(['kit:demo', 'kit:tea', 'test:unit']);
  expect(idsOf(registry, 'agent')).toEqual(['kit:cook', 'kit:mixer']);
  expect(registry.resolve('kit:mixer.agent', { kind: 'agent' }).item.id).toBe('kit:mixer');
  expect(said).toContain('kit/agents/retired.md');
});

test('a collection of agents needs no agents folder, and pages about agents are none', async () => {
  const loose = await added({ 'kitchen/cook.md': named('Cook'), 'guide.md': '---\ntitle: Guide\n---\nRead.' });
  expect(idsOf(loose.registry, 'agent')).toEqual(['src:cook']);
  const documented = await added({
    '.opencode/agent/cook.md': agent(''),
    'docs/agents/about.md': agent('title: About'),
  });
  expect(idsOf(documented.registry, 'agent')).toEqual(['src:cook']);
});

describe.each([CODEX, '.cursor-plugin/plugin.json'])('%s', (manifest) => {
  const FILES = {
    [`a/${manifest}`]: { name: 'north' },
    ...at('a/skills/tea'),
    [`b/${manifest}`]: { name: 'south' },
    ...at('b/skills/tea'),
  };

  test('names a plugin, and the id that its source gave still leads where it did', async () => {
    const { registry } = await added(FILES);
    expect(idsOf(registry)).toEqual(['north:tea', 'south:tea']);
    expect(await originOf(registry, 'south:tea')).toBe('b/skills/tea');
    expect(await originOf(registry, 'src:tea')).toBe('a/skills/tea');
    expect((await registry.catalog()).text).toContain('north:tea');
    expect((await added(FILES, { only: ['south:*'] })).report.added).toEqual(['south:tea']);
  });

  test('leaves a copy that was ejected under that id in force', async () => {
    const { box } = await added(FILES);
    lay(box.root, { ...at('.skills/skills/tea'), [`.skills/skills/tea/${CLAUDE}`]: { name: 'src' } });
    for (const name of ['src:tea', 'north:tea'])
      expect(await originOf(await box.open(), name)).toBe('.skills/skills/tea');
  });
});

describe('entries that share a folder', () => {
  const FILES = {
    [MARKET]: {
      plugins: [
        { name: 'day', source: './', skills: ['./skills/tea', './skills/water'] },
        { name: 'night', source: './', skills: ['./skills/water', './skills/wine'] },
      ],
    },
    ...at('skills/tea'),
    ...at('skills/water'),
    ...at('skills/wine'),
    ...at('skills/soup'),
  };

  test.each([
    [{ only: ['soup'] }, ['src:soup']],
    [{ only: ['night:*'] }, ['day:water', 'night:wine']],
    [{ exclude: ['night:*'] }, ['day:tea', 'day:water', 'src:soup']],
  ])('with %j own what they list, in the report as in the list', async (filter, ids) => {
    const { report, registry } = await added(FILES, filter);
    expect(report.added).toEqual(ids);
    expect(idsOf(registry)).toEqual(ids);
  });

  test('give a host’s installed plugin only its own, in a worktree too', async () => {
    const box = sandbox({ 'registry.yaml': '' });
    const installPath = box.path('~/.claude/plugins/cache/shop/night/1');
    lay(installPath, FILES);
    lay(box.home, {
      '.claude/plugins/installed_plugins.json': { plugins: { 'night@shop': [{ installPath, projectPath: box.root }] } },
    });
    git(box.root, 'init');
    git(box.root, 'commit', '--allow-empty', '-m', 'Start');
    git(box.root, 'worktree', 'add', 'trees/fix');
    for (const cwd of [box.root, box.path('trees/fix')])
      expect(await box.ids({ cwd })).toEqual(['night:water', 'night:wine']);
    await box.run('init', '-C', 'trees/fix');
    expect(box.has('trees/fix/registry.yaml')).toBe(true);
  });
});

describe("a plugin's commands", () => {
  const FILES = {
    [`kit/${CLAUDE}`]: { name: 'kit' },
    'kit/commands/brew.md': '---\ndescription: Brews.\n---\nBrew $ARGUMENTS.',
    'kit/commands/cup/wash.md': 'Washes a cup.',
    'kit/commands/tea.md': 'The command.',
    'kit/commands/_shared.md': 'Shared.',
    'kit/commands/README.md': 'About.',
    [`other/${CLAUDE}`]: { name: 'other' },
    ...at('other/skills/tea', 'tea', 'when_to_use: Asked for a hot drink\n'),
  };

  test('load as hidden skills, and take no name from a skill', async () => {
    const { registry } = await added(FILES);
    expect(
      registry
        .list()
        .filter(({ hidden }) => hidden)
        .map(({ id }) => id),
    ).toEqual(['kit:brew', 'kit:cup-wash', 'kit:tea']);
    expect((await registry.load('kit:cup:wash')).text).toContain('Washes a cup.');
    expect((await registry.load('brew')).text).not.toContain('Its files');
    expect(registry.resolve('tea').item).toMatchObject({
      id: 'other:tea',
      description: 'Helps. - Asked for a hot drink',
    });
  });

  test('stay for the user alone when exported or ejected', async () => {
    const { box } = await added(FILES);
    await connect(['claude'], { ...where(box), export: true });
    expect(box.read('.claude/skills/brew/SKILL.md')).toContain('disable-model-invocation: true');
    await (await box.sources()).eject('brew');
    expect((await box.open()).resolve('kit:brew').item).toMatchObject({ hidden: true, source: null });
  });
});

describe('an entry in another repository', () => {
  async function marketplace(more = {}) {
    const far = repositoryOf({ ...at('pack/skills/tea'), ...at('pack/skills/cake'), ...at('unrelated') });
    const source = { source: 'git-subdir', url: far.url.replace('git+', ''), path: 'pack' };
    const files = {
      [MARKET]: {
        plugins: [
          { name: 'far', source },
          { name: 'npm', source: { source: 'npm', package: 'x' } },
        ],
      },
      ...more,
    };
    return { far, files };
  }

  test('is fetched when named, pinned, and followed by sync', async () => {
    const { far, files } = await marketplace();
    const { box, report } = await added(files, { only: ['far'] });
    expect(report.added).toEqual(['far:cake', 'far:tea']);

    far.commit({ 'pack/skills/tea/SKILL.md': skill('tea', 'Helps.', 'From later.') });
    const clone = sandbox({
      'registry.yaml': box.read('registry.yaml'),
      'registry.lock.json': box.read('registry.lock.json'),
    });
    await (await clone.sources()).install();
    expect(await originOf(await clone.open(), 'far:tea')).toBe('pack/skills/tea');
    expect((await (await clone.sources()).sync()).updated).toEqual(['far:tea']);
    expect((await (await clone.sources()).sync()).changedSources).toEqual([]);
  });

  test('joins a source that has everything else', async () => {
    const { box, remote, said } = await added((await marketplace(at('skills/near'))).files);
    expect(said).toContain('not fetched: far, npm');
    await (await box.sources()).add(remote.url, { only: ['far:tea'] });
    expect(await box.ids()).toEqual(['far:tea', 'src:near']);
  });

  test('becomes a source of its own where the marketplace is a folder', async () => {
    const box = sandbox();
    lay(box.path('shop'), (await marketplace()).files);
    expect((await (await box.sources()).add('./shop', { only: ['far:*'] })).added).toEqual(['far:cake', 'far:tea']);
  });

  test('is never a folder on this machine', async () => {
    const { report } = await added(
      { [MARKET]: { plugins: [{ name: 'far', source: { source: 'url', url: '/etc' } }] } },
      { only: ['far'] },
    );
    expect(report.failed).toMatchObject([{ code: 'INVALID_SOURCE' }]);
  });
});
