import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ATOMS, readersIn } from './support/readers.mjs';
import { sandbox } from './support/sandbox.js';

const texts = fc.array(fc.constantFrom(...ATOMS), { maxLength: 24 }).map((atoms) => atoms.join(''));

test.each(Object.keys(readersIn('', {})))('the %s reader answers or refuses, whatever it is given', async (name) => {
  const { root, env } = sandbox();
  const read = readersIn(root, env)[name];
  await fc.assert(
    fc.asyncProperty(texts, (text) => expect(read(text)).resolves.toBeUndefined()),
    { numRuns: 40 },
  );
});
