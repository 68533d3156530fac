import fc from 'fast-check';
import { SkillfoldError } from 'skillfold';
import { expect, test } from 'vitest';
import { agent, failureOf, plugin, sandbox, skill } from './support/sandbox.js';

const inPlugin = (root, name, skillName) => ({
  ...plugin(`${root}/${name}`, name),
  [`${root}/${name}/skills/${skillName}/SKILL.md`]: skill(skillName, `From ${name}.`),
});
const PROJECT = '.skills/skills';
const USER = '~/.skills/skills';

test('between two plugins of one tier the registry never picks', async () => {
  const registry = await sandbox({
    ...inPlugin(PROJECT, 'a', 'lint'),
    ...inPlugin(PROJECT, 'b', 'lint'),
    [`${USER}/lint/SKILL.md`]: skill('lint'),
  }).open();
  const error = await failureOf(() => registry.resolve('lint'));
  expect(error).toBeInstanceOf(SkillfoldError);
  expect(error).toMatchObject({ code: 'AMBIGUOUS', candidates: ['a:lint', 'b:lint'] });
  expect(registry.resolve('b:lint').item.description).toBe('From b.');
  expect(registry.resolve('user:lint').item.tier).toBe('user');
});

test('a bare name means the loose item of the highest tier, else its one plugin item', async () => {
  const box = sandbox({ ...inPlugin(PROJECT, 'a', 'lint'), [`${USER}/lint/SKILL.md`]: skill('lint') });
  expect((await box.open()).resolve('lint').item.id).toBe('a:lint');
  expect((await (await box.open()).catalog()).text).toContain('- user:lint: ');
  box.write({ [`${PROJECT}/lint/SKILL.md`]: skill('lint', 'Loose.') });
  expect((await box.open()).resolve('lint').item).toMatchObject({ id: 'lint', plugin: null, tier: 'project' });
});

test("an agent's own plugin comes first", async () => {
  const box = sandbox({
    ...inPlugin(USER, 'b', 'lint'),
    [`${USER}/b/agents/checker.md`]: agent('skills: [lint]'),
    [`${PROJECT}/lint/SKILL.md`]: skill('lint'),
  });
  const registry = await box.open();
  expect((await registry.activate('checker')).loaded).toEqual(['b:lint']);
  expect((await registry.activate(box.path(`${USER}/b/agents/checker.md`))).loaded).toEqual(['b:lint']);
});

test('an alias is tried only when no name matches', async () => {
  const box = sandbox({ [`${PROJECT}/folder/SKILL.md`]: skill('real') });
  expect((await box.open()).resolve('folder').item.id).toBe('real');
  box.write({ [`${USER}/x/SKILL.md`]: skill('folder') });
  expect((await box.open()).resolve('folder').item.id).toBe('folder');
});

test('a copy is dropped quietly, and a different one in the same tier is a warning', async () => {
  const box = sandbox({
    '.agents/skills/a/SKILL.md': skill('a'),
    '.claude/skills/a/SKILL.md': skill('a'),
    [`${USER}/a/SKILL.md`]: skill('a'),
  });
  const quiet = await box.open();
  expect(quiet.list({ all: true })).toHaveLength(1);
  expect(quiet.resolve('a').shadowed).toEqual([]);
  expect(quiet.diagnostics).toEqual([]);
  expect(quiet.resolve('user:a').item.tier).toBe('user');

  box.write({ '.claude/skills/a/SKILL.md': skill('a', 'Does b.'), [`${USER}/a/SKILL.md`]: skill('a', 'Mine.') });
  const loud = await box.open();
  expect(loud.list({ all: true })).toHaveLength(3);
  expect(loud.diagnostics).toMatchObject([{ code: 'duplicate-id', path: box.path('.claude/skills/a/SKILL.md') }]);
});

test.each(['code-reveiw', 'Code-Review', 'review', 'kit:code-review', 'user:code-review', 'a:b:code-review'])(
  '%s does not resolve, but suggests the near name',
  async (name) => {
    const registry = await sandbox({ [`${PROJECT}/code-review/SKILL.md`]: skill('code-review') }).open();
    expect(await failureOf(() => registry.resolve(name))).toMatchObject({
      code: 'NOT_FOUND',
      candidates: ['code-review'],
    });
  },
);

test('a name whose file was skipped says why', async () => {
  const registry = await sandbox({ [`${PROJECT}/blank/SKILL.md`]: '' }).open();
  expect((await failureOf(() => registry.load('blank'))).hint).toMatch(/was skipped: is empty/);
});

test('in any library, each name in the catalog loads the skill that it describes', async () => {
  const place = fc.tuple(
    fc.constantFrom(PROJECT, '.claude/skills', USER),
    fc.constantFrom('', 'a', 'b'),
    fc.constantFrom('x', 'y', 'a'),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(place, { minLength: 1, maxLength: 8 }), async (places) => {
      const files = places.map(([root, owner, name], at) => ({
        ...(owner && plugin(`${root}/plugin-${owner}`, owner)),
        [`${root}/plugin-${owner}/${name}/SKILL.md`]: skill(name, `Number ${at}.`),
      }));
      const registry = await sandbox(Object.assign({}, ...files)).open();
      const lines = [...(await registry.catalog()).text.matchAll(/^- (\S+): (.*)$/gm)];
      expect(lines).toHaveLength(registry.list().length);
      for (const [, address, description] of lines)
        expect(registry.resolve(address).item.description).toBe(description);
    }),
    { numRuns: 40 },
  );
});

test('a shadowed skill that is loaded by its alias is labelled with a name that leads back to it', async () => {
  const registry = await sandbox({
    [`${PROJECT}/a/SKILL.md`]: skill('x'),
    [`${PROJECT}/b/SKILL.md`]: skill('x', 'B.'),
  }).open();
  expect((await registry.load('b')).text).toMatch(/^<skill_content name="b">/);
});
