import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { agent, failureOf, plugin, sandbox, skill } from './support/sandbox.js';

const words = (count) => 'word '.repeat(count).trim();

function project(manifest, more = {}) {
  return sandbox({
    '.skills/skills/a/SKILL.md': skill('a', 'Does a.', `BODY-A ${words(300)}`),
    '.skills/skills/a/references/deep.md': 'REFERENCE',
    '.skills/skills/b/SKILL.md': skill('b', 'Does b.', `BODY-B ${words(3000)}`),
    '.skills/skills/c/SKILL.md': skill('c', 'Does c.', `BODY-C ${words(300)}`),
    '.skills/skills/z/SKILL.md': skill('z', 'Does z.', 'BODY-Z'),
    '.skills/templates/inline.md': 'INLINE',
    '.skills/templates/report.md': '---\ndescription: A report.\n---\nEXTERNAL',
    '.skills/agents/worker.md': agent(manifest, 'INSTRUCTIONS {{> inline}}'),
    ...more,
  });
}
const activate = async (box, options) => (await box.open()).activate('worker', options);

test('gives instructions, declared skills, the catalog and templates, in that order, and nothing more', async () => {
  const box = project('skills: {required: [c, a], optional: [z]}\ntemplates: [report]');
  const { text, loaded, deferred, missing } = await activate(box);
  expect(loaded).toEqual(['c', 'a']);
  expect(deferred).toEqual([]);
  expect(missing).toEqual([]);
  expect(text.match(/INSTRUCTIONS INLINE|BODY-\w|REFERENCE|EXTERNAL|- \w+: .*/g)).toEqual([
    'INSTRUCTIONS INLINE',
    'BODY-C',
    'BODY-A',
    '- z: Does z.',
    '- b: Does b.',
    '- report: A report.',
  ]);
  expect((await box.json('activate', '.skills/agents/worker.md', '--no-bundled')).text).toBe(text);
});

test.each([
  ['a block list', 'skills:\n  - a\n  - c'],
  ['an unindented list', 'skills:\n- a # first\n- "c"'],
  ['a flow list', 'skills: [a, c, a]'],
  ['a comma string', 'skills: a,c,'],
  ['required lists', 'skills:\n  required:\n    - a\n    - c\n  optional: z'],
  ['a repeated key', 'skills:\n- a\nmodel: fast\nskills: c'],
  ['a repeated key of two forms', 'skills: a\nskills:\n  required: [c]'],
  ['tabs', 'skills:\n\t- a\n\t- c'],
  ['uneven indents', 'skills:\n    - a\n  - c'],
  ['lists that lost their indent', 'skills:\nrequired: [a, c]'],
  ['a stray indent', '  skills: [a, c]'],
  ['the singular', 'skill: [a, c]'],
  ['a list after a comment', 'skills: # these\n\n- a\n- c\n'],
  ['a repeated inner key', 'skills:\n  required: a\n  required: c'],
  ['items with commas', 'skills:\n  - a,\n  - c'],
  ['a list nested by mistake', 'skills:\n- a\n  - c'],
  ['bare lines', 'skills:\n  a\n  c'],
  ['curly quotes', 'skills: [“a”, “c”]'],
  ['other bullets', 'skills:\n  * a\n  * c'],
  ['items below an empty list', 'skills: []\n- a\n- c'],
  ['an unclosed list', 'skills: [a, c'],
  ['other keys that are not YAML', 'tools: *\nnote: Use when: x\nskills: [a, c]'],
])('reads skills from %s', async (_, manifest) => {
  expect((await activate(project(manifest))).loaded).toEqual(['a', 'c']);
});

describe('names that do not resolve', () => {
  const twins = Object.assign(
    {},
    ...['p', 'q'].map((name) => ({
      ...plugin(`.skills/skills/${name}`, name),
      [`.skills/skills/${name}/twin/SKILL.md`]: skill('twin'),
    })),
  );
  const MANIFEST = 'skills: [gone, a, "a:b:c", twin, 404]';

  test('fail the activation, all at once', async () => {
    const error = await failureOf(() => activate(project(MANIFEST, twins)));
    expect(error.code).toBe('NOT_FOUND');
    expect(error.message).toMatch(/"gone".*"a:b:c".*"twin".*p:twin, q:twin.*"404"/s);
  });

  test.each([
    ['the option', { allowMissing: true }, {}],
    ['the setting', {}, { 'registry.yaml': 'allow-missing: true' }],
  ])('are named in the text under %s', async (_, options, files) => {
    const { text, loaded, missing } = await activate(project(MANIFEST, { ...twins, ...files }), options);
    expect(loaded).toEqual(['a']);
    expect(missing).toEqual(['gone', 'a:b:c', 'twin', '404']);
    expect(text).toContain('- twin (skill, ambiguous: p:twin or q:twin)');
  });

  test('never fail it when optional', async () => {
    expect((await activate(project('skills: {optional: [gone]}'))).missing).toEqual(['gone']);
  });
});

describe('under a budget', () => {
  test('a skill that does not fit is deferred whole, with the command that loads it', async () => {
    const { text, loaded, deferred } = await activate(
      project('skills: [a, b, c]', { 'registry.yaml': 'budget: 1000' }),
    );
    expect(loaded).toEqual(['a', 'c']);
    expect(deferred).toEqual(['b']);
    expect(text).toContain('`skillfold load b`');
    expect(text).not.toContain('BODY-B');
  });

  test('the instructions are never cut', async () => {
    const { text, deferred, diagnostics } = await activate(project('skills: [a]'), { budget: 1 });
    expect(text).toMatch(/^INSTRUCTIONS INLINE/);
    expect(deferred).toEqual(['a']);
    expect(diagnostics[0].code).toBe('over-budget');
  });

  test('any budget is kept, and every skill is loaded or deferred', async () => {
    const registry = await project('skills: [a, b, c]\ntemplates: report').open();
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 60, max: 4500 }), async (budget) => {
        const { tokens, loaded, deferred } = await registry.activate('worker', { budget });
        expect(tokens).toBeLessThanOrEqual(budget);
        expect([...loaded, ...deferred].sort()).toEqual(['a', 'b', 'c']);
      }),
    );
  });
});

test('without a budget, a heavy activation warns and names the heaviest skills', async () => {
  const box = project('skills: [a, big]', { '.skills/skills/big/SKILL.md': skill('big', 'Big.', words(30_000)) });
  const { code, stderr } = await box.run('activate', 'worker');
  expect(code).toBe(0);
  expect(stderr).toMatch(/heaviest skills are big \([\d,]+\), a /);
});

describe('a session', () => {
  test('gives a skill once, across processes, unless forced or changed', async () => {
    const box = project('skills: [a]');
    const load = async (...args) => (await box.run('load', 'a', ...args)).stdout;
    await box.run('activate', 'worker', '--session', '../one');
    expect(await load('--session', '../one')).toMatch(/^a is already loaded[^\n]*\n$/);
    expect(await load('--session', 'two')).toContain('BODY-A');
    expect(await load('--session', '../one', '--force')).toContain('BODY-A');
    box.write({ '.skills/skills/a/SKILL.md': skill('a', 'Does a.', 'EDITED') });
    expect(await load('--session', '../one')).toContain('EDITED');
  });

  test('keeps a ledger of what it disclosed', async () => {
    const session = await (await project('').open()).session();
    const costs = [
      await session.catalog(),
      await session.load('a'),
      await session.load('a'),
      await session.read('a', 'references/deep.md'),
    ];
    expect(session.ledger).toEqual(
      [
        ['catalog', 'catalog'],
        ['skill', 'a'],
        ['reminder', 'a'],
        ['file', 'a/references/deep.md'],
      ].map(([kind, id], at) => ({ kind, id, tokens: costs[at].tokens })),
    );
    expect(session.tokens).toBe(costs.reduce((total, { tokens }) => total + tokens, 0));
    session.reset();
    expect((await session.load('a')).text).toContain('BODY-A');
  });

  test("is charged only for a sub-agent's final message", async () => {
    const parent = await (await project('skills: [a]').open()).session();
    await parent.load('a');
    const message = await parent.delegate('worker', async (child, activation) => {
      expect(activation.text).toContain('BODY-A');
      expect(child.ledger.map(({ kind }) => kind)).toEqual(['agent', 'skill', 'catalog']);
      await child.load('b');
      return 'All done.';
    });
    expect(message.text).toBe('All done.');
    expect(parent.ledger.slice(1)).toEqual([{ kind: 'message', id: 'worker', tokens: message.tokens }]);
    expect((await parent.load('b')).text).toContain('BODY-B');
  });
});
