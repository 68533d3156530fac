import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, textOf } from './support/manual.js';
import { connectClient } from './support/mcp.js';
import { agent, REPOSITORY, sandbox, skill } from './support/sandbox.js';

const FILES = {
  '.skills/skills/lamps/SKILL.md': skill('lamps', 'Replace a lamp.', 'Turn it off first.'),
  '.skills/skills/lamps/notes.md': 'Bulbs are hot.',
  '.skills/skills/long/SKILL.md': skill('long', 'Long.', `${'A line of many plain words.\n'.repeat(4000)}The end.`),
  '.skills/templates/memo.md': 'Dear reader',
  '.skills/agents/fitter.md': agent('skills: [lamps]\ntemplates: [memo]\nmodel: small\ntools: [Read]'),
};

async function sessionOf(box) {
  const session = await (await box.open()).session();
  const tools = session.tools();
  return { session, tools, call: (name, input) => tools.find((tool) => tool.name === name).execute(input) };
}

test("a session's tools are the server's, and answer alike", async () => {
  const box = sandbox(FILES);
  const [{ tools, call }, { client }] = [await sessionOf(box), await connectClient(box)];
  const shapeOf = ({ name, description, inputSchema }) => [
    name,
    description,
    inputSchema.properties,
    inputSchema.required ?? [],
  ];
  expect(tools.map(shapeOf)).toEqual((await client.listTools()).tools.map(shapeOf));
  for (const [name, input] of [
    ['load_skill', { name: 'lamps' }],
    ['load_skill', { name: 'lamp' }],
    ['load_skill', { name: 'template/memo' }],
    ['read_skill_file', { name: 'lamps', path: 'notes.md' }],
  ])
    expect(await call(name, input)).toBe((await client.callTool({ name, arguments: input })).content[0].text);
});

test('a model with tools is told of no shell command, and neither is its sub-agent', async () => {
  const { session, call } = await sessionOf(sandbox(FILES));
  const texts = [
    (await session.catalog()).text,
    await call('activate_agent', { name: 'fitter' }),
    (await session.delegate('fitter', (_, { text }) => text)).text,
  ];
  for (const text of texts) expect([text.includes('load_skill'), /`skillfold /.test(text)]).toEqual([true, false]);
  expect(texts[1]).toContain('load_skill (name: template/NAME)');
  expect(await call('load_skill', { name: 'template/memo' })).toBe('Dear reader');
});

test('the tools give a skill once, again on request, and a long one in parts', async () => {
  const { session, call } = await sessionOf(sandbox(FILES));
  expect(await call('load_skill', { name: 'long', part: null })).toContain('[Part 1 of 2.');
  expect(await call('load_skill', { name: 'long', part: 2 })).toContain('The end.');
  expect(await call('load_skill', { name: 'long' })).toMatch(/^long is already loaded.*part: 1/);
  expect(session.ledger.map(({ kind }) => kind)).toEqual(['skill', 'reminder']);
  expect(await call('load_skill', { name: 'long', part: 1 })).toContain('[Part 1 of 2.');
});

test.each([
  ['load_skill', { name: 3 }, /^USAGE: .*name/],
  ['load_skill', 'lamps', /^USAGE/],
  ['load_skill', { name: 'template/../../x.md' }, /^NOT_FOUND/],
  ['activate_agent', { name: './.skills/agents/fitter.md' }, /^NOT_FOUND/],
  ['read_skill_file', { name: 'lamps', path: '../../../../x' }, /^FORBIDDEN_PATH/],
])('%s answers %j with an error as text', async (name, input, text) => {
  expect(await (await sessionOf(sandbox(FILES))).call(name, input)).toMatch(text);
});

test('items have their frontmatter, and are as released in JSON', async () => {
  const registry = await sandbox(FILES).open();
  const { item } = registry.resolve('fitter', { kind: 'agent' });
  expect(item.frontmatter).toMatchObject({ model: 'small', tools: ['Read'] });
  expect(JSON.stringify(item)).not.toContain('small');
  expect([registry.list()[0].frontmatter.name, (await registry.search('lamp'))[0].frontmatter.name]).toEqual([
    'lamps',
    'lamps',
  ]);
});

test('a bundle has a valid SKILL.md, text and bytes, and no secret', async () => {
  const picture = Buffer.from([0xff, 0, 1]);
  const box = sandbox({
    '.skills/skills/My Kit/SKILL.md': '---\ndescription: Use when: asked\n---\nGo.\n',
    '.skills/skills/My Kit/a/b.md': 'B.',
    '.skills/skills/My Kit/c.png': picture,
    '.skills/skills/My Kit/.env': 'A=1',
  });
  expect(await (await box.open()).bundle('My Kit')).toMatchObject({
    name: 'my-kit',
    description: 'Use when: asked',
    content: expect.stringMatching(/name: my-kit\n/),
    body: 'Go.',
    files: [
      { path: 'a/b.md', content: 'B.' },
      { path: 'c.png', content: picture },
    ],
    diagnostics: [{ code: 'left-out' }],
  });
});

/** Each loads a skill if its first request names the tool, and then answers with what the tool gave. */
const MOCK_MODELS = {
  ai: `import { MockLanguageModelV3 } from 'ai/test';
    export const model = new MockLanguageModelV3({ async doGenerate({ prompt, tools }) {
      const result = prompt.at(-1).content[0].output?.value;
      const toolName = tools.find(({ name, inputSchema }) => inputSchema.properties.name && prompt[0].content.includes(name)).name;
      const content = result ? { type: 'text', text: result } : { type: 'tool-call', toolCallId: '1', toolName, input: '{"name":"lamps"}' };
      return { content: [content], finishReason: { unified: result ? 'stop' : 'tool-calls' }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
    } });`,
  '@openai/agents': `import { Usage } from '@openai/agents';
    export const model = { async getResponse({ input, tools, systemInstructions }) {
      const text = input.at(-1).output?.text;
      const { name } = tools.find(({ name, parameters }) => parameters.properties.name && systemInstructions.includes(name));
      const output = text ? { type: 'message', role: 'assistant', status: 'completed', content: [{ type: 'output_text', text }] } : { type: 'function_call', callId: '1', name, arguments: '{"name":"lamps"}' };
      return { usage: new Usage(), output: [output] };
    } };`,
};

test.each(Object.keys(MOCK_MODELS))('the recipe for %s gets a skill to the model', (sdk) => {
  const manual = readFileSync(join(REPOSITORY, 'docs/library.md'), 'utf8');
  const recipe = manual.match(/(?<=```js\r?\n)[^`]+/g).find((code) => code.includes(`'${sdk}'`));
  const fromRepository = (code) => code.replace(/(?<=from )'([^.].*)'/g, (_, name) => JSON.stringify(urlOf(name)));
  const box = sandbox({
    ...FILES,
    'package.json': '{"type": "module"}',
    'main.js': fromRepository(recipe),
    'model.js': fromRepository(MOCK_MODELS[sdk]),
  });
  const env = { ...box.env, OPENAI_AGENTS_DISABLE_TRACING: '1' };
  expect(execFileSync(process.execPath, ['main.js'], { cwd: box.root, env, encoding: 'utf8' })).toMatch(
    /Turn it off first.*read_skill_file/s,
  );
});

test("the manual's examples type-check against the built library and the SDKs", () => {
  const blocks = ['ts', 'js'].flatMap((language) => blocksOf(textOf('docs/library.md'), language));
  const paths = {
    skillfold: ['dist/lib/index.d.ts'],
    ai: ['node_modules/ai'],
    '@openai/agents': ['node_modules/@openai/agents'],
  };
  const compilerOptions = {
    ...{
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      module: 'esnext',
      moduleResolution: 'bundler',
      target: 'es2022',
    },
    paths: Object.fromEntries(Object.entries(paths).map(([name, [path]]) => [name, [join(REPOSITORY, path)]])),
  };
  const box = sandbox({
    ...Object.fromEntries(blocks.map((code, index) => [`example-${index}.ts`, code])),
    'model.ts': 'export declare const model: never;',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  });
  const tsc = join(REPOSITORY, 'node_modules/typescript/bin/tsc');
  expect(spawnSync(process.execPath, [tsc], { cwd: box.root, encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  });
});

function urlOf(name) {
  const script = `console.log(import.meta.resolve(${JSON.stringify(name)}))`;
  return execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: REPOSITORY,
    encoding: 'utf8',
  }).trim();
}
