import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, sandbox } from './support/sandbox.js';

const templates = (texts) =>
  Object.fromEntries(Object.entries(texts).map(([name, text]) => [`.skills/templates/${name}.md`, text]));
const render = async (box, name, variables) => (await (await box.open()).template(name, { variables })).text;

test('expands includes and supplied variables, and nothing else', async () => {
  const box = sandbox(
    templates({
      page: '---\ndescription: A page.\n---\n{{> part}} {{ who }} {{other}} {{#if x}} {{constructor}} `{{> part}}`\n```\n{{> part}} {{who}}\n```',
      part: 'Hi {{who}}',
    }),
  );
  expect(await render(box, 'page', { who: '$& {{> part}}' })).toBe(
    'Hi $& {{> part}} $& {{> part}} {{other}} {{#if x}} {{constructor}} `{{> part}}`\n```\n{{> part}} $& {{> part}}\n```',
  );
});

test('a template overrides one of a lower tier, and can build on it', async () => {
  const box = sandbox({
    ...templates({ rules: '{{> user:rules}} And ours.' }),
    '~/.skills/templates/rules.md': 'Mine.',
  });
  expect(await render(box, 'rules')).toBe('Mine. And ours.');
});

test("frontmatter that is the document's stays in it", async () => {
  expect(
    await render(sandbox(templates({ adr: '---\ndescription: {{status}}\n---\nText' })), 'adr', { status: 'draft' }),
  ).toBe('---\ndescription: draft\n---\nText');
});

test('a cycle, a missing include and runaway growth are errors', async () => {
  const doubling = Array.from({ length: 40 }, (_, at) => [
    `d${at}`,
    at === 39 ? 'text' : `{{> d${at + 1}}}{{> d${at + 1}}}`,
  ]);
  const box = sandbox(templates({ a: '{{> b}}', b: '{{> a}}', c: '{{> gone}}', ...Object.fromEntries(doubling) }));
  expect(await failureOf(() => render(box, 'a'))).toMatchObject({
    code: 'TEMPLATE_CYCLE',
    message: expect.stringContaining('a > b > a'),
  });
  expect(await failureOf(() => render(box, 'c'))).toMatchObject({
    code: 'NOT_FOUND',
    path: box.path('.skills/templates/c.md'),
  });
  expect((await failureOf(() => render(box, 'd0'))).code).toBe('LIMIT_EXCEEDED');
});

test('the cache is keyed by everything that went in, and a damaged entry is not used', async () => {
  const box = sandbox(templates({ page: '{{> part}} {{n}}', part: 'one' }));
  const folder = box.path('~/.cache/skillfold/rendered');
  expect(await render(box, 'page', { n: '1' })).toBe('one 1');
  expect(await render(box, 'page', { n: '1' })).toBe('one 1');
  expect(readdirSync(folder)).toHaveLength(1);
  expect(await render(box, 'page', { n: '2' })).toBe('one 2');
  box.write(templates({ part: 'two' }));
  expect(await render(box, 'page', { n: '2' })).toBe('two 2');
  for (const entry of readdirSync(folder)) writeFileSync(join(folder, entry), 'damaged', { flag: 'a' });
  expect(await render(box, 'page', { n: '2' })).toBe('two 2');
});
