import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connectClient } from '../support/mcp.js';
import { failureOf, sandbox } from '../support/sandbox.js';
import { FLOW, flow } from '../support/workflows.js';

const FILES = flow(['step-01-init', 'step-02-scope', 'step-03-end']);

const EDIT = {
  '.skills/workflows/edit/workflow.md': 'Edit.',
  '.skills/workflows/edit/step-e-01-init.md': 'One.',
  '.skills/workflows/edit/step-e-02-save.md': 'Two.',
};

test.each([
  ['[1]', '[1, 2]'],
  ["['1']", "['1', '2']"],
  ['["step-01-init.md"] # mine', '["step-01-init.md", "step-02-scope.md"] # mine'],
  ['[step-01-init]', '[step-01-init, step-02-scope]'],
  ['[step-01]', '[step-01, step-02]'],
  ['[init]', '[init, scope]'],
  ['\n    - 1 # first', '\n    - 1 # first\n    - 2'],
  ['1', '[1, 2]'],
])('stepsCompleted: %j keeps its style', async (before, after) => {
  const document = (list, last) =>
    `---\n# Top\ntitle: a: b\nstepsCompleted: ${list}\n\n# Mine\nworkflowType: flow   # odd\n${last}`;
  const box = sandbox({ ...FILES, 'o.md': document(before, '---\nBody\n') });
  await (await box.open()).workflows.done('o.md');
  expect(box.read('o.md').replace(/digest: .*/, '')).toBe(
    document(after, 'current_step: step-03-end.md\nskillfold:\n  version: 1\n  workflow: flow\n  \n---\nBody\n'),
  );
});

test("a user's document keeps every byte, whatever its encoding and line ends", async () => {
  const box = sandbox(FILES);
  const { workflows } = await box.open();
  const piece = fc.constantFrom('text', '\n', '\r\n', '\r', '---', 'é', ' ', 'stepsCompleted: [9]', '# H');
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece),
      fc.constantFrom('utf8', 'latin1'),
      fc.constantFrom('', '---\r\na: 1\r\n---\r\n'),
      async (pieces, encoding, head) => {
        const body = Buffer.from(`Title${pieces.join('')}`, encoding);
        box.write({ 'o.md': Buffer.concat([Buffer.from(head), body]) });
        await workflows.start('o.md', { workflow: 'flow' });
        expect((await workflows.done('o.md')).stepsCompleted).toEqual([1]);
        const bytes = readFileSync(box.path('o.md'));
        expect(bytes.subarray(-body.length)).toEqual(body);
        if (head) expect(bytes.subarray(0, -body.length).toString()).toMatch(/^---\r\na: 1\r\n(?:.*\r\n)+$/);
      },
    ),
    { numRuns: 60 },
  );
});

test.each(['utf16le', 'utf8'])('%s with a byte order mark stays so', async (encoding) => {
  const box = sandbox({ ...FILES, 'o.md': Buffer.from('\ufeff# Été\r\n', encoding) });
  await (await box.open()).workflows.start('o.md', { workflow: 'flow' });
  expect(readFileSync(box.path('o.md'), encoding)).toMatch(/^\ufeff---\r\n(?:.*\r\n)+---\r\n# Été\r\n$/);
});

test.each(['flow', './elsewhere'])('a run of %s resumes in another clone, with other line ends', async (name) => {
  const files = { ...FILES, 'elsewhere/workflow.yaml': 'steps: [One, Two]' };
  const box = sandbox(files);
  await box.run('workflow', 'start', name, '-o', 'o.md');
  const { step } = await box.json('workflow', 'done', 'o.md');
  const converted = Object.entries(files).map(([file, text]) => [file, text.replaceAll('\n', '\r\n')]);
  const clone = sandbox({ ...Object.fromEntries(converted), 'docs/moved.md': box.read('o.md') });
  expect(await clone.json('workflow', 'step', 'docs/moved.md')).toMatchObject({ step, changed: false });
});

test('a changed workflow is noticed, and an inserted step is not skipped', async () => {
  const box = sandbox(FILES);
  const { workflows } = await box.open();
  await workflows.start('o.md', { workflow: 'flow' });
  await workflows.done('o.md');
  box.write({ [`${FLOW}/steps/step-01c-new.md`]: 'New.' });
  expect(await workflows.done('o.md')).toMatchObject({
    step: 'step-01c-new.md',
    changed: true,
    diagnostics: [{ code: 'workflow-changed' }],
  });
  await workflows.done('o.md');
  expect(await workflows.status('o.md')).toMatchObject({ step: 'step-02-scope.md', changed: false });
});

test.each([
  ['o.yaml', 'a: 1', 'USAGE'],
  ['o.md', '---\nskillfold: {version: 1, workflow: other}\n---\n', 'ALREADY_EXISTS'],
  ['o.md', '---\nstepsCompleted: [step-01-other.md]\n---\n', 'ALREADY_EXISTS'],
  ['o.md', '---\nskillfold: {version: 2, workflow: flow}\n---\n', 'INVALID_FILE'],
  ['o.md', '---\n<<<<<<< a\nstepsCompleted: [1]\n=======\nstepsCompleted: [1, 2]\n>>>>>>> b\n---\n', 'INVALID_FILE'],
  ['o.md', '---\nstepsCompleted: {a: 1}\n---\n', 'INVALID_FILE'],
])('start leaves %s alone when it holds %j', async (file, text, code) => {
  const box = sandbox({ ...FILES, [file]: text });
  const { workflows } = await box.open();
  expect((await failureOf(() => workflows.start(file, { workflow: 'flow' }))).code).toBe(code);
  expect(box.read(file)).toBe(text);
});

test('a document that does not name its workflow is not guessed at, and start takes it up', async () => {
  const box = sandbox({ ...FILES, 'o.md': '---\nstepsCompleted: [1]\n---\n' });
  expect((await box.json('workflow', 'done', 'o.md')).error.hint).toContain('workflow start NAME');
  expect((await box.json('workflow', 'start', 'flow', '-o', 'o.md')).step).toBe('step-02-scope.md');
  expect((await box.json('workflow', 'done', 'typo/o.md')).error.code).toBe('NOT_FOUND');
  expect(box.has('typo')).toBe(false);
});

test.each([
  ['stepsCompleted: [step-01-init, step-02-scope-skipped]', 'flow', 'step-03-end.md'],
  ['validationStepsCompleted: [step-01-init]', 'flow', 'step-02-scope.md'],
  ['workflowType: flow\nstepsCompleted: [step-03-end, step-e-01-init]', 'edit', 'step-e-02-save.md'],
])('a document with %j resumes in %s', async (frontmatter, workflow, step) => {
  const { workflows } = await sandbox({ ...FILES, ...EDIT, 'o.md': `---\n${frontmatter}\n---\n` }).open();
  expect(await workflows.step('o.md')).toMatchObject({ workflow, step });
  expect((await workflows.done('o.md')).stepsCompleted.at(-1)).toBe(step.replace('.md', ''));
});

test('another workflow can take up a finished document, and lastStep keeps its own style', async () => {
  const box = sandbox({ ...FILES, ...EDIT, 'o.md': '---\nstepsCompleted: [step-02-scope]\nlastStep: 2\n---\n' });
  const { workflows } = await box.open();
  expect((await failureOf(() => workflows.start('o.md', { workflow: 'edit' }))).code).toBe('ALREADY_EXISTS');
  await workflows.done('o.md');
  expect(box.read('o.md')).toContain('lastStep: 3\n');
  expect(await workflows.start('o.md', { workflow: 'edit' })).toMatchObject({
    step: 'step-e-01-init.md',
    changed: false,
  });
});

test('a template copied over the output does not end the run', async () => {
  const box = sandbox(FILES);
  await box.run('workflow', 'start', 'flow', '-o', 'o.md');
  box.write({ 'o.md': '# Template\n' });
  expect((await box.json('workflow', 'done', 'o.md', '--step', 'step-01-init.md')).step).toBe('step-02-scope.md');
});

test('start without a name resumes, and a namesake elsewhere is another workflow', async () => {
  const box = sandbox({ 'x/a/workflow.yaml': 'steps: [One, Two]', 'y/a/workflow.yaml': 'steps: [Uno, Dos]' });
  const { workflows } = await box.open();
  await workflows.start('o.md', { workflow: 'x/a' });
  await workflows.done('o.md');
  expect((await workflows.start('o.md')).text).toContain('Two');
  expect((await failureOf(() => workflows.start('o.md', { workflow: 'y/a' }))).code).toBe('ALREADY_EXISTS');
});

test.each(['workflow: z, path: ../home/note.md', 'workflow: ../home/note.md'])(
  'over MCP, %s leads to no file outside',
  async (names) => {
    const box = sandbox({ '~/note.md': 'Private.', 'o.md': `---\nskillfold: {version: 1, ${names}}\n---\n` });
    expect((await (await connectClient(box)).call('workflow_step', { output: 'o.md' })).text).toMatch(
      /^FORBIDDEN_PATH/,
    );
  },
);
