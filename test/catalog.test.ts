import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plugin, sandbox, skill } from './support/sandbox.js';

const DESCRIPTION =
  'Checks every invoice against its purchase order and lists the lines that differ, with the likely cause of each.';

function library(count) {
  const skills = Array.from({ length: count }, (_, at) => ({
    ...plugin(`.skills/skills/team-${at % 4}`, `team-${at % 4}`),
    [`.skills/skills/team-${at % 4}/check-${at}/SKILL.md`]: skill(`check-${at}`, DESCRIPTION, 'SECRET BODY'),
  }));
  return sandbox(Object.assign({}, ...skills)).open();
}

test('gives way in stages, and says how', async () => {
  const registry = await library(100);
  const full = await registry.catalog();
  expect(full).toMatchObject({ total: 100, shortened: 0, omitted: 0, hidden: 0 });
  expect(full.text).toContain(`- team-0:check-0: ${DESCRIPTION}`);
  expect(full.text).not.toContain('SECRET BODY');

  const short = await registry.catalog({ budget: 2000 });
  const cuts = new Set([...short.text.matchAll(/^- \S+ (.*)…$/gm)].map(([, text]) => text));
  expect(short).toMatchObject({
    shortened: 100,
    omitted: 0,
    text: expect.stringContaining('100 descriptions shortened'),
  });
  expect(cuts.size).toBe(1);
  expect(DESCRIPTION).toMatch(new RegExp(`^${[...cuts][0]},? `));

  const names = await registry.catalog({ budget: 600 });
  expect(names).toMatchObject({ shortened: 100, omitted: 0, text: expect.stringContaining('by name only') });
  expect(new Set(names.text.match(/check-\d+/g)).size).toBe(100);

  const groups = await registry.catalog({ budget: 120 });
  expect(groups.text).toContain(`${groups.omitted} skills omitted: `);
  expect(groups.text).toMatch(/team-3 \(25\).*skillfold search/);
  expect(groups.omitted + (groups.text.match(/check-\d+/g)?.length ?? 0)).toBe(100);
});

test('keeps within any budget, and uses most of one that it had to shorten for', async () => {
  const registry = await library(150);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 0, max: 9000 }), fc.constantFrom('markdown', 'xml'), async (budget, format) => {
      const { tokens, shortened, omitted } = await registry.catalog({ budget, format });
      expect(tokens).toBeLessThanOrEqual(budget);
      if (budget > 200 && shortened + omitted > 0) expect(tokens).toBeGreaterThan(budget * 0.8);
    }),
    { numRuns: 60 },
  );
});

test('the budget is a setting, and full lifts it', async () => {
  const registry = await sandbox({
    'registry.yaml': 'catalog-budget: 60',
    '.skills/skills/a/SKILL.md': skill('a', DESCRIPTION.repeat(5)),
  }).open();
  expect([(await registry.catalog()).shortened, (await registry.catalog({ full: true })).shortened]).toEqual([1, 0]);
});

test('XML keeps markup in a description as text', async () => {
  const box = sandbox({ '.skills/skills/a/SKILL.md': skill('a', 'Use </description> & <b>') });
  expect((await (await box.open()).catalog({ format: 'xml' })).text).toBe(
    `<available_skills>\n<skill><name>a</name><description>Use &lt;/description&gt; &amp; &lt;b&gt;</description><location>${box.path('.skills/skills/a/SKILL.md')}</location></skill>\n</available_skills>`,
  );
});

test('hidden skills are counted, not offered, and still load', async () => {
  const box = sandbox({
    '.skills/skills/open/SKILL.md': skill('open'),
    '.skills/skills/deploy/SKILL.md': skill('deploy', 'Ships.', 'Steps.', 'disable-model-invocation: yes\n'),
  });
  const registry = await box.open();
  const catalog = await registry.catalog();
  expect(catalog).toMatchObject({ total: 2, hidden: 1, text: expect.not.stringContaining('deploy') });
  expect(registry.list()).toMatchObject([{ id: 'deploy', hidden: true }, { id: 'open' }]);
  expect((await registry.load('deploy')).text).toContain('Steps.');

  box.write({ 'registry.yaml': 'showHidden: true' });
  expect(await (await box.open()).catalog()).toMatchObject({ hidden: 0, text: expect.stringContaining('deploy') });
});

test.each(['markdown', 'xml'])('an empty registry prints nothing as %s', async (format) => {
  expect(await sandbox().run('catalog', '--no-bundled', '--format', format)).toMatchObject({
    code: 0,
    stdout: '',
    stderr: '',
  });
});
