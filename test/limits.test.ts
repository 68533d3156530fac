import { expect, test } from 'vitest';
import { INDEX, site } from './support/remotes.js';
import { sandbox, skill } from './support/sandbox.js';

const padded = (start, bytes, end = '') => start + 'x'.repeat(bytes - start.length - end.length) + end;

test.each([
  ['frontmatterBytes', 65_536, (size) => `---\n${padded('name: a\ndescription: ', size)}\n---\nBody`],
  ['itemBytes', 2 ** 21, (size) => padded(skill('a'), size)],
  ['aliases', 100, (count) => skill('a', 'A.', 'Body', `x: &x 1\ny: [${Array(count).fill('*x')}]\n`)],
])('%s: a skill at the limit loads, and one past it costs only itself', async (name, limit, skillOf) => {
  const box = sandbox(
    { '.skills/skills/a/SKILL.md': skillOf(limit), '.skills/skills/b/SKILL.md': skill('b') },
    { NODE_OPTIONS: '--max-old-space-size=128' },
  );
  expect((await box.run('load', 'a')).code).toBe(0);
  expect(await box.ids()).toEqual(['a', 'b']);
  box.write({ '.skills/skills/a/SKILL.md': skillOf(limit + 1) });
  expect(await box.json('list', '--no-bundled')).toMatchObject({
    items: [{ id: 'b' }],
    diagnostics: [{ message: expect.stringContaining(`limits.${name}`) }],
  });
});

const MAIN = skill('a');
// bench/limits.mjs tries these at their default sizes, which takes minutes.
test.each([
  ['fileBytes', 5000, (size) => ({ big: padded('', size) })],
  ['sourceBytes', 5000, (size) => ({ one: padded('', 2000), two: padded('', size - 2000 - MAIN.length) })],
  ['sourceFiles', 5, (count) => Object.fromEntries(Array.from({ length: count - 1 }, (_, at) => [`f${at}`, '']))],
])('%s: a source at the limit syncs, and one past it fails alone', async (name, limit, filesOf) => {
  const [at, past] = await Promise.all(
    [limit, limit + 1].map((size) => site({ a: { 'SKILL.md': MAIN, ...filesOf(size) } })),
  );
  const box = sandbox({ 'registry.yaml': `limits: {${name}: ${limit}}\nsources: {at: ${at.url}, past: ${past.url}}` });
  expect(await (await box.sources()).sync()).toMatchObject({
    added: ['at:a'],
    failed: [{ source: 'past', message: expect.stringContaining(`limits.${name}`) }],
  });
});

test.each([
  [5, []],
  [6, [{ message: expect.stringContaining('limits.redirects') }]],
])('%i redirects', async (count, failed) => {
  const server = await site({ a: MAIN });
  server.routes[`/${count}`] = server.routes[INDEX];
  for (let hop = 0; hop < count; hop++) {
    server.routes[hop === 0 ? INDEX : `/${hop}`] = (response) =>
      response.writeHead(302, { location: `/${hop + 1}` }).end();
  }
  expect(
    (await (await sandbox({ 'registry.yaml': `sources: {s: ${server.url}}` }).sources()).sync()).failed,
  ).toMatchObject(failed);
});
