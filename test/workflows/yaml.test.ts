import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureOf, sandbox } from '../support/sandbox.js';
import { FLOW, walk } from '../support/workflows.js';

const tagged = (text) => ({
  [`${FLOW}/workflow.yaml`]: 'name: flow\ninstalled_path: /elsewhere\ninstructions: "{installed_path}/instructions.md"',
  [`${FLOW}/instructions.md`]: text,
});

test.each([
  ['document order', '<step n="1">a</step><step n="0.5">b</step><step n="1.10">c</step>', ['1', '0.5', '1.10']],
  ['no tags', '# Just do it', ['1']],
  ['unclosed tags', '<step n="1">a & <b\n<step n="2">b', ['1', '2']],
  [
    'odd attributes',
    `<step goal="n > 3" if="a<b" n='2a'>a</step>\n<STEP\n n=3>b</STEP><step goal="it"s" n="4">c`,
    ['2a', '3', '4'],
  ],
  [
    'examples',
    '<step n="1">`<step n="7">`\n```xml\n<step n="8">x</step>\n```\n</step><!-- <step n="9"> --><step n="2">b</step>',
    ['1', '2'],
  ],
  ['a fence around all', '```xml\n<step n="1">a</step>\n<step n="2">b</step>\n```', ['1', '2']],
  ['a fence left open', '<step n="1">\n```\na\n</step>\n<step n="2">b</step>', ['1', '2']],
  ['a repeated number', '<step n="1">a</step><step n="1">b</step>', ['1', '1~2']],
])('step tags: %s', async (_, text, expected) => {
  expect(await walk((await sandbox(tagged(text)).open()).workflows, 'flow')).toEqual(expected);
});

test('any text around and inside the tags is given exactly once', async () => {
  const box = sandbox(tagged('x'));
  const { workflows } = await box.open();
  const noise = fc.constantFrom('', '<', '>', '"', '\n', '<steps>', '</check>', '&', '<action a="', '\n---\n');
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(noise, noise, fc.boolean()), { minLength: 1, maxLength: 4 }), async (parts) => {
      const steps = parts.map(
        ([a, b, closes], n) => `@${n}a <step n="${n}">${a} @${n}b ${b}${closes ? '</step>' : ''}`,
      );
      box.write(tagged(`${steps.join('\n')} @end`));
      box.remove('o.md');
      const texts = [(await workflows.start('o.md', { workflow: 'flow' })).text];
      for (const _ of parts) texts.push((await workflows.done('o.md')).text);
      expect(texts.join().match(/@\w+/g).sort()).toEqual([...parts.flatMap((_, n) => [`@${n}a`, `@${n}b`]), '@end']);
      expect(texts.at(-1)).toContain('is finished');
    }),
    { numRuns: 40 },
  );
});

test('our own form takes text, titles and files', async () => {
  const { workflows } = await sandbox({
    [`${FLOW}/workflow.yml`]:
      'instructions: Rules.\nsteps:\n  - Plain text.\n  - {n: check, title: Check, file: check.md}',
    [`${FLOW}/check.md`]: 'From a file.',
  }).open();
  expect((await workflows.start('o.md', { workflow: 'flow' })).text).toMatch(/Rules\..*Plain text\./s);
  expect(await workflows.done('o.md')).toMatchObject({
    step: 'check',
    text: expect.stringContaining('# Check\n\nFrom a file.'),
  });
});

test.each([
  ['steps: []', /at least one step/],
  ['steps:\n  - skills: [a]', /steps\.0: expected "instructions:"/],
  ['steps:\n  - a: "b\n   c: d: e', /workflow\.yaml:\d: not valid YAML/],
  ['formatVersion: "2"\nsteps: [a]', /newer Skillfold/],
  ['instructions: gone.md', /gone\.md, which does not exist/],
  ['instructions: ../../../../home/secret.md', /cannot hold its steps/],
  ['steps:\n  - file: "{project-root}/.env"', /cannot hold its steps/],
])('%j is refused, and no output is made', async (yaml, message) => {
  const box = sandbox({ [`${FLOW}/workflow.yaml`]: yaml, '~/secret.md': 'x', '.env': 'x' });
  const { workflows } = await box.open();
  expect((await failureOf(() => workflows.start('o.md', { workflow: 'flow' }))).message).toMatch(message);
  expect(box.has('o.md')).toBe(false);
});

const TAGS = '<step n="1">a</step><step n="2">b</step>';
test.each([
  [{ '.agents/skills/flow/SKILL.md': 'Follow workflow.md.', '.agents/skills/flow/workflow.md': TAGS }, ['1', '2']],
  [{ [`${FLOW}/workflow.md`]: 'Follow ./instructions.md', [`${FLOW}/instructions.md`]: TAGS }, ['1', '2']],
  [{ ...tagged('Begin at steps-c/.'), [`${FLOW}/steps-c/step-01-a.md`]: 'A.' }, ['step-01-a.md']],
])('an entry file that points to another is followed (%#)', async (files, expected) => {
  expect(await walk((await sandbox(files).open()).workflows, 'flow')).toEqual(expected);
});
