import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ATOMS, readersIn } from './support/readers.mjs';
import { sandbox } from './support/sandbox.js';

const texts = fc.array(fc.constantFrom(...ATOMS), { maxLength: 24 }).map((atoms) => atoms.join(''));

test('a value followed by thousands of blank lines reads as that value', async () => {
  const box = sandbox({
    '.skills/skills/a/SKILL.md': `---\nname: a\nmetadata:${'\n'.repeat(60_000)}  k: v\ndescription: A.\n---\n`,
  });
  const registry = await box.open();
  expect(registry.list()[0].description).toBe('A.');
  expect(registry.diagnostics).toEqual([]);
});

test.each(Object.keys(readersIn('', {})))('the %s reader answers or refuses, whatever it is given', async (name) => {
  const { root, env } = sandbox();
  const read = readersIn(root, env)[name];
  await fc.assert(
    fc.asyncProperty(texts, async (text) => {
      await expect(read(text)).resolves.toBeUndefined();
    }),
    { numRuns: 40 },
  );
});
