import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasShared, SHARED, sandbox, treeOf } from '../support/sandbox.js';

const CONFIG = '.specsmd/aidlc/memory-bank.yaml';
const doc = (status, more = '') => `---\nstatus: ${status}\n${more}---\nText, ${status}.\n`;
const INTENT = { 'memory-bank/intents/001-login/requirements.md': doc('draft') };
const UNIT = 'memory-bank/intents/001-login/units/001-tokens';
const STORY = {
  ...INTENT,
  [`${UNIT}/unit-brief.md`]: 'The brief.\nstatus: done',
  [`${UNIT}/stories/001-issue.md`]: doc('ready'),
};
const bolt = (name, status) => ({
  [`memory-bank/bolts/${name}/bolt.md`]: doc(status, 'intent: login\nunit: tokens\n'),
});
const STANDARDS = Object.fromEntries(
  ['tech-stack', 'coding-standards', 'tone'].map((name) => [`memory-bank/standards/${name}.md`, `All of ${name}.`]),
);

const load = async (files, role, options) => (await sandbox(files).project()).memoryBank(role, options);

test('every call reads the disk afresh', async () => {
  const box = sandbox(INTENT);
  const project = await box.project();
  expect((await project.memoryBank('master')).artifacts.intents).toMatchObject([
    { name: '001-login', status: 'draft' },
  ]);
  box.write({ 'memory-bank/intents/001-login/requirements.md': doc('Ready') });
  expect((await project.memoryBank('master')).artifacts.intents[0].status).toBe('ready');
});

test.each([
  [{ 'memory-bank/ideas/intents/a/requirements.md': 'x' }, 'none', 'inception'],
  [INTENT, 'inception', 'inception'],
  [STORY, 'construction', 'construction'],
  [
    { ...STORY, ...bolt('a', 'in-progress'), 'memory-bank/bolts/a/report.md': doc('complete') },
    'construction',
    'construction',
  ],
  [{ ...STORY, ...bolt('a', 'Complete'), ...bolt('b', 'planned') }, 'operations', 'operations'],
  [{ ...STORY, 'memory-bank/bolts/a.md': doc('completed') }, 'operations', 'operations'],
])('the phase and the routing agree (%#)', async (files, phase, role) => {
  expect((await load(files, 'master')).project).toMatchObject({ phase, recommendation: { role } });
});

test("construction gets its standards and its active bolt's unit, and no more", async () => {
  const { artifacts, text } = await load(
    { ...STORY, ...STANDARDS, ...bolt('a', 'done'), ...bolt('b', 'in-progress') },
    'construction',
  );
  expect(Object.keys(artifacts)).toEqual(['currentUnit', 'standards', 'bolts', 'context']);
  expect(artifacts).toMatchObject({
    currentUnit: { name: '001-tokens', status: 'unknown', stories: [{ name: '001-issue', status: 'ready' }] },
    standards: { techStack: { text: 'All of tech-stack.' }, architecture: null },
    bolts: [{ name: 'b' }],
  });
  expect(text).toMatch(/All of coding-standards.*The brief/s);
  expect(text).not.toMatch(/tone|Text, draft/);
});

test('what is missing or broken is null and noted', async () => {
  const files = { ...INTENT, 'memory-bank/intents/002-x/requirements.md': Buffer.from([1, 0, 0, 2, 0, 0, 3]) };
  expect(await load(files, 'inception', { intent: '1' })).toMatchObject({
    artifacts: {
      intents: [{}, { status: 'unknown' }],
      currentIntent: { requirements: { text: doc('draft') }, systemContext: null, units: [] },
    },
    notes: [expect.stringContaining('system-context.md'), expect.stringContaining('units.md')],
    diagnostics: [{ severity: 'error' }],
  });
  expect(await load(files, 'construction', { unit: 'nope' })).toMatchObject({
    artifacts: { currentUnit: null },
    text: expect.stringContaining('There is no unit "nope"'),
  });
  expect((await load({}, 'operations')).artifacts).toMatchObject({ completedBolts: [], deploymentContext: [] });
});

test('templates and context-config.yaml are followed', async () => {
  const { project, config, text, diagnostics } = await load(
    {
      '.specsmd/memory-bank.yaml':
        "schema:\n  intents: 'plan/goals/{intent-name}/'\n  stories: 'plan/goals/{intent-name}/todo/{unit-name}/'\n  ownership: {master: [a]}",
      '.specsmd/context-config.yaml':
        'agents:\n  master:\n    required_context: [{path: a.md}, {path: gone.md, critical: true}]\n    optional_context: [{path: b.md}]',
      'plan/goals/g/units/u/unit-brief.md': '',
      'plan/goals/g/todo/u/s.md': '',
      'plan/a.md': 'Required.',
      'plan/b.md': 'Optional.',
    },
    'master',
  );
  expect(project.phase).toBe('construction');
  expect(config.ownership).toEqual({ master: ['a'] });
  expect(diagnostics.map(({ code }) => code)).toEqual(['missing-context']);
  expect(text).toMatch(/Required\..*- plan\/b.md \(2\)$/s);
});

test('only the command creates a missing config, and what it writes reads the same', async () => {
  const box = sandbox({ 'a.md': '---\ncontext: {memory-bank: master}\n---\nGo.' });
  expect((await box.json('activate', 'a.md')).text).toContain('Phase: none');
  expect(Object.keys(treeOf(box.root))).toEqual(['a.md']);
  const first = await box.json('memory-bank', 'master');
  expect(first.config.path).toEqual(CONFIG);
  expect((await box.json('memory-bank', 'master')).config).toEqual(first.config);
});

test.each([
  ['schema:\n  intents: a\n bolts: b', { code: 'INVALID_FILE', line: 3, hint: expect.stringContaining('Indent') }],
  ['schema:\n  intents: [a]', { code: 'INVALID_FILE', line: 2 }],
  ["schema:\n  intents: '../home/{intent-name}/'", { code: 'FORBIDDEN_PATH' }],
])('the config %j is refused and kept', async (text, error) => {
  const box = sandbox({ [CONFIG]: text });
  expect(await box.json('memory-bank', 'master')).toMatchObject({ error });
  expect(box.read(CONFIG)).toBe(text);
});

test('the master gets the counts of a bank, and not the text of its stories', async () => {
  const { project, text } = await load(
    {
      ...STORY,
      ...STANDARDS,
      ...bolt('a', 'complete'),
      ...bolt('b', 'in-progress'),
      [`${UNIT}/stories/002-renew.md`]: doc('complete'),
      [`${UNIT}/stories/003-revoke.md`]: doc('Done'),
      'memory-bank/intents/002-billing/requirements.md': doc('draft'),
      'memory-bank/intents/002-billing/units/001-invoices/stories/001-send.md': doc('draft'),
      'memory-bank/intents/002-billing/units/002-refunds/unit-brief.md': 'The brief.',
    },
    'master',
  );
  expect(project.counts).toEqual({
    intents: 2,
    units: 3,
    stories: 4,
    finishedStories: 2,
    bolts: 2,
    activeBolts: 1,
    standards: 3,
  });
  expect(text).not.toContain('Text, ');
});

test.skipIf(!hasShared)('a real memory bank', async () => {
  const box = sandbox();
  cpSync(join(SHARED, 'samples/specsmd'), box.root, { recursive: true });
  const { project, tokens } = await box.json('memory-bank', 'master');
  expect(project.counts).toEqual({
    intents: 7,
    units: 17,
    stories: 54,
    finishedStories: 38,
    bolts: 17,
    activeBolts: 0,
    standards: 5,
  });
  expect(tokens).toBeLessThan(400);
});

test('banks that differ from their config still read', async () => {
  const config = (bolts) => ({ [CONFIG]: `schema:\n  bolts: 'memory-bank/bolts/${bolts}'` });
  for (const template of ['{bolt-id}.md', '{BBB}-{unit-name}/']) {
    const files = {
      ...STORY,
      ...bolt('a', 'done'),
      ...bolt('b', 'cancelled'),
      ...config(template),
      'memory-bank/operations/releases/1.md': 'One.',
    };
    expect(await load(files, 'operations')).toMatchObject({
      project: { phase: 'operations', counts: { bolts: 2, activeBolts: 0 } },
      artifacts: { deploymentContext: [{ text: 'One.' }] },
    });
  }
  expect((await load({ ...STORY, [CONFIG]: 'schema: {intents: elsewhere}' }, 'master')).notes).toEqual([
    expect.stringContaining('elsewhere/'),
  ]);
  expect(
    await load({ ...STORY, '.specsmd/aidlc': 'a link, checked out as a file' }, 'master', { createConfig: true }),
  ).toMatchObject({ project: { phase: 'construction' }, diagnostics: [{ code: 'config-missing' }] });
});
