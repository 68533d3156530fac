import { cpSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { countTokens as realTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { hasShared, plugin, SHARED, sandbox, skill } from './support/sandbox.js';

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
  expect(groups.text).toMatch(/team-3 \(2\d\).*skillfold search/);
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

/** Different names, each made of one choice from every list. */
function names(count, ...parts) {
  const name = fc.tuple(...parts.map((part) => fc.constantFrom(...part.split(' ')))).map((chosen) => chosen.join(''));
  return [...new Set(fc.sample(name, { seed: 1, numRuns: count * 4, unbiased: true }))].slice(0, count);
}

const numbered = (stem) => Array.from({ length: 600 }, (_, at) => `${stem}-${at * 7}`);
const SYLLABLES = 'ba kor zu vex mi tra quo len shi dap nur fe';
const USUAL_NAMES = names(
  550,
  'python react postgres terraform kubernetes stripe django security mobile api payment graphql',
  '-testing -migration -deployment -performance -auth -review -debugging -schema -monitoring -release',
  '-patterns -guide -workflow -checklist -setup -design -automation',
);
const LIBRARIES = {
  'usual names': [USUAL_NAMES, DESCRIPTION],
  'numbered names': [numbered('skill'), DESCRIPTION],
  'one rare name, numbered': [numbered('pydeseq'), DESCRIPTION],
  'names of scientific tools': [
    names(300, 'py sc bio rd open geo', 'anpy deseq2 kit vi matgen sam mol nndata', '-qc -io -cli -db -viz -rna -hpc'),
    'Runs Leiden clustering and UMAP on scRNA-seq AnnData (h5ad), with Harmony or scVI batch correction.',
  ],
  'coined names': [names(600, SYLLABLES, SYLLABLES, '-', SYLLABLES, SYLLABLES), DESCRIPTION],
  Chinese: [
    numbered('fapiao').slice(0, 200),
    '当需要分析财务报表、核对发票与采购订单，或撰写季度总结时使用此技能，并列出每处差异的可能原因。',
  ],
  Russian: [
    USUAL_NAMES.slice(0, 200),
    'Сверяет каждый счёт с заказом на закупку и перечисляет строки, которые различаются.',
  ],
};

function libraryOf(ids, description) {
  return sandbox(Object.fromEntries(ids.map((id) => [`.skills/skills/${id}/SKILL.md`, skill(id, description)])));
}

async function expectRealTokensToFit(registry) {
  for (const format of ['markdown', 'xml']) {
    for (const budget of [50, 90, 250, 600, 1500, 4000, 9000, 30_000]) {
      const { text, shortened, omitted } = await registry.catalog({ budget, format });
      const share = realTokens(text) / budget;
      expect.soft(share, `${format} at ${budget}`).toBeLessThanOrEqual(1.05);
      if (budget > 200 && shortened + omitted > 0) expect.soft(share, `${format} at ${budget}`).toBeGreaterThan(0.75);
    }
  }
}

test.each(Object.keys(LIBRARIES))('a budget holds in real tokens: %s', async (kind) => {
  await expectRealTokensToFit(await libraryOf(...LIBRARIES[kind]).open());
});

test('a budget holds in real tokens when descriptions differ in length and in kind', async () => {
  const sentences = [
    DESCRIPTION,
    'Use when a deploy to Kubernetes (EKS, GKE or k3s) hangs in `CrashLoopBackOff`.',
    'Converts .xlsx, .csv & .parquet files of up to 2 GB; keeps <NULL> apart from "".',
    'Not for one-off questions.',
  ];
  const files = USUAL_NAMES.slice(0, 150).map((id, at) => {
    const description = Array.from({ length: 1 + (at % 9) }, (_, next) => sentences[(at + next) % sentences.length]);
    return [`.skills/skills/${id}/SKILL.md`, skill(id, description.join(' '))];
  });
  await expectRealTokensToFit(await sandbox(Object.fromEntries(files)).open());
});

test.skipIf(!hasShared).each(['corpus/scientific', 'retrieval/skills'])('a budget holds on %s', async (folder) => {
  const box = sandbox();
  cpSync(join(SHARED, folder), box.path('.skills/skills'), { recursive: true });
  await expectRealTokensToFit(await box.open());
});

test('550 skills are all named at the default budget', async () => {
  const catalog = await (await libraryOf(USUAL_NAMES, DESCRIPTION).open()).catalog();
  expect(catalog).toMatchObject({ total: 550, omitted: 0 });
  expect(USUAL_NAMES.filter((name) => !catalog.text.includes(name))).toEqual([]);
});

test('the budget is a setting, and full lifts it', async () => {
  const registry = await sandbox({
    'registry.yaml': 'catalog-budget: 60',
    '.skills/skills/a/SKILL.md': skill('a', DESCRIPTION.repeat(5)),
  }).open();
  expect((await registry.catalog()).shortened).toBe(1);
  expect((await registry.catalog({ full: true })).shortened).toBe(0);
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
