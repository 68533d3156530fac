import { join } from 'node:path';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { countTokens as realTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { connectClient } from '../support/mcp.js';
import { agent, hasShared, plugin, SHARED, sandbox, skill } from '../support/sandbox.js';

const at = (name) => `.skills/skills/${name}/SKILL.md`;
const FILES = {
  'registry.yaml': 'unknown-setting: warns on stderr',
  [at('notes')]: skill('notes', 'Use when: writing release notes', 'Write them.'),
  '.skills/skills/notes/references/my guide.md': '# One\nFirst.\n# Two\nSecond.\n',
  '.skills/skills/notes/logo.png': Buffer.from([137, 0, 255]),
  '.skills/skills/notes/.env': 'KEY=1',
  [at('secret')]: skill('secret', 'Release zebras.', 'Hidden body.', 'disable-model-invocation: true\n'),
  ...plugin('.skills/skills/x', 'x'),
  ...plugin('.skills/skills/y', 'y'),
  [at('x/twin')]: skill('twin'),
  [at('y/twin')]: skill('twin', 'Another.'),
  '.skills/agents/writer.md': agent('skills: [notes, gone]'),
};

test('the tools disclose each level, and a repeated load gives the text again', async () => {
  const { call, client, errors } = await connectClient(sandbox(FILES));
  expect(client.getInstructions()).toContain('- notes: Use when: writing release notes');
  expect((await call('list_skills')).text).toContain('load it with load_skill');
  expect((await call('search_skills', { query: 'release' })).text).toMatch(/^- notes: /);
  const loaded = await call('load_skill', { name: 'notes' });
  expect(loaded.text).toMatch(/Write them\..*read_skill_file.*my guide\.md/s);
  expect(await call('load_skill', { name: 'notes' })).toEqual(loaded);
  expect((await call('read_skill_file', { name: 'notes', path: 'references/my guide.md', section: 'Two' })).text).toBe(
    '# Two\nSecond.',
  );
  expect((await call('activate_agent', { name: 'writer' })).text).toMatch(
    /^Agent instructions.*Write them.*- gone \(skill, not found/s,
  );
  expect(errors).toEqual([]);
});

test.each([
  ['load_skill', { name: 'twin' }, /^AMBIGUOUS.*x:twin, y:twin/s],
  ['load_skill', { name: 'note' }, /^NOT_FOUND.*Did you mean notes\?/s],
  ['load_skill', { name: 'notes', part: 2 }, /no part 2/],
  ['read_skill_file', { name: 'notes', path: '.env' }, /^FORBIDDEN_PATH/],
  ['activate_agent', { name: '.skills/agents/writer.md' }, /^NOT_FOUND/],
])('%s %j is an error result', async (tool, input, text) => {
  const { call } = await connectClient(sandbox(FILES));
  expect(await call(tool, input)).toEqual({ isError: true, text: expect.stringMatching(text) });
});

test('a hidden skill is offered nowhere, and a new one waits for the next server', async () => {
  const box = sandbox(FILES);
  const { call, client } = await connectClient(box);
  box.write({ [at('late')]: skill('late') });
  const offers = [
    client.getInstructions(),
    await client.listTools(),
    await call('list_skills'),
    await call('list_skills', { part: 1 }),
    await call('search_skills', { query: 'secret' }),
    await call('load_skill', { name: 'secre' }),
    await new SkillsClient(client).list(),
  ];
  expect(JSON.stringify(offers)).not.toMatch(/\bsecret\b|\blate\b/);
  expect((await call('load_skill', { name: 'late' })).isError).toBe(true);
});

test.each([
  ['lines', Array.from({ length: 9000 }, (_, line) => `Line ${line} of a long file.\n`).join('')],
  ['one line', '漢字😀 data '.repeat(12_000)],
])('a result past the cap comes in parts that add up: %s', async (_, text) => {
  const { call } = await connectClient(sandbox({ ...FILES, '.skills/skills/notes/big.md': text }));
  const parts = [];
  do parts.push((await call('read_skill_file', { name: 'notes', path: 'big.md', part: parts.length + 1 })).text);
  while (parts.at(-1).includes('Call again with part'));
  expect(parts.length).toBeGreaterThan(2);
  expect(Math.max(...parts.map((part) => realTokens(part)))).toBeLessThan(23_000);
  expect(parts.map((part) => part.replace(/\n\[Part .*\]$/, '')).join('')).toBe(text);
});

test.each([
  [3, 'Short.'],
  [12, '核对发票与采购订单，并列出每处差异的可能原因。'.repeat(5)],
  [1500, 'Checks every invoice against its order.'],
])('the standing cost is bounded with %i skills', async (count, description) => {
  const names = Array.from({ length: count }, (_, index) => `qzx${index * 7919}-kit`);
  const { client } = await connectClient(
    sandbox(Object.fromEntries(names.map((name) => [at(name), skill(name, description)]))),
  );
  const { tools } = await client.listTools();
  const texts = [client.getInstructions(), ...tools.map((tool) => tool.description)];
  expect(Math.max(...texts.map((text) => Buffer.byteLength(text)))).toBeLessThanOrEqual(2000);
  expect(realTokens(client.getInstructions() + JSON.stringify(tools))).toBeLessThan(1500);
});

test('serves the skills extension, whose client verifies every file, and agents as prompts', async () => {
  const { client } = await connectClient(sandbox(FILES));
  const extension = new SkillsClient(client);
  const { skills, invalid } = await extension.list();
  expect(skills.map(({ uri }) => uri)).toEqual(
    expect.arrayContaining(['skill://notes/SKILL.md', 'skill://x/twin/SKILL.md', 'skill://y/twin/SKILL.md']),
  );
  expect(invalid).toEqual([]);
  const { skill: notes } = await extension.get('skill://notes/SKILL.md');
  expect(notes.frontmatter).toEqual({ name: 'notes', description: 'Use when: writing release notes' });
  expect(notes.resources).toHaveLength(3);
  for (const { uri } of notes.resources) expect((await extension.read(notes, uri)).verified).toBe(true);
  await expect(extension.get('skill://gone/SKILL.md')).rejects.toMatchObject({ code: -32602 });
  await expect(client.readResource({ uri: 'skill://notes/.env' })).rejects.toThrow();

  expect((await client.listPrompts()).prompts).toContainEqual(
    expect.objectContaining({ name: 'writer', description: 'An agent.' }),
  );
  expect((await client.getPrompt({ name: 'writer' })).messages[0].content.text).toContain('Write them.');
});

test('the extension lists a large library in pages, with each skill once', async () => {
  const names = Array.from({ length: 130 }, (_, index) => `skill-${index}`);
  const { client } = await connectClient(sandbox(Object.fromEntries(names.map((name) => [at(name), skill(name)]))));
  const extension = new SkillsClient(client);
  const { skills, invalid } = await extension.list();
  const listed = skills.map(({ frontmatter }) => frontmatter.name).filter((name) => name.startsWith('skill-'));
  expect(listed.sort()).toEqual(names.sort());
  expect(invalid).toEqual([]);
  expect((await extension.read(skills.at(-1))).verified).toBe(true);
});

test.skipIf(!hasShared)('the extension lists real skills in pages', async () => {
  const { client } = await connectClient(sandbox({ 'registry.yaml': `paths: ['${join(SHARED, 'corpus/wshobson')}']` }));
  const extension = new SkillsClient(client);
  const { skills, invalid } = await extension.list();
  expect(skills.length).toBeGreaterThan(180);
  expect(invalid).toEqual([]);
  for (const entry of skills) expect((await extension.read(entry)).verified).toBe(true);
});
