import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectClient } from '../support/mcp.js';
import { agent, failureOf, hasShared, SHARED, sandbox, skill } from '../support/sandbox.js';
import { FLOW, flow, walk } from '../support/workflows.js';

test('start gives the instructions and step one, and nothing later', async () => {
  const box = sandbox(flow(['step-01-a', 'step-02-b']));
  const first = await box.json('workflow', 'start', 'flow', '--output', 'out.md');
  expect(first).toMatchObject({ step: 'step-01-a.md', stepsCompleted: [], finished: false });
  expect(first.text).toMatch(/Rules\..*Do step-01-a\./s);
  expect(first.text).not.toContain('step-02-b');
  expect(await box.json('workflow', 'done', 'out.md')).toMatchObject({ step: 'step-02-b.md', stepsCompleted: [1] });
  expect((await box.json('workflow', 'step', 'out.md')).text).not.toMatch(/Rules|Do step-01/);
  expect(await box.json('workflow', 'done', 'out.md')).toMatchObject({ step: null, finished: true });
  expect(await box.json('workflow', 'done', 'out.md')).toMatchObject({ stepsCompleted: [1, 2], finished: true });
});

test.each([
  ['step', '--step', '3'],
  ['done', '--step', '2'],
  ['done', '--next', '3'],
])('%s %s %s is refused with the current step', async (command, ...flags) => {
  const box = sandbox(flow(['step-01-a', 'step-02-b', 'step-03-c']));
  await box.run('workflow', 'start', 'flow', '--output', 'out.md');
  const before = box.read('out.md');
  expect((await box.json('workflow', command, 'out.md', ...flags)).error).toMatchObject({
    code: 'WRONG_STEP',
    message: expect.stringContaining('step-01-a.md'),
  });
  expect(box.read('out.md')).toBe(before);
});

test('a done that names its step can be repeated, even by several processes at once', async () => {
  const box = sandbox(flow(['step-01-a', 'step-02-b', 'step-03-c']));
  await box.run('workflow', 'start', 'flow', '--output', 'out.md');
  const results = await Promise.all([1, 2, 3, 4].map(() => box.json('workflow', 'done', 'out.md', '--step', '1')));
  expect(results.map(({ step, stepsCompleted }) => [step, stepsCompleted])).toEqual(
    Array(4).fill(['step-02-b.md', [1]]),
  );
});

test('an agent that enters its own step, as BMAD tells it to, skips none', async () => {
  const box = sandbox(flow(['step-01-a', 'step-02-b', 'step-03-c']));
  const { workflows } = await box.open();
  const enter = (list) => box.write({ 'out.md': box.read('out.md').replace(/\[.*\]/, list) });
  await workflows.start('out.md', { workflow: 'flow' });
  enter('[1]');
  expect(await workflows.done('out.md')).toMatchObject({ step: 'step-02-b.md', stepsCompleted: [1] });
  enter('[1, 2]');
  expect((await workflows.step('out.md')).step).toBe('step-03-c.md');
  expect((await workflows.done('out.md')).finished).toBe(true);
});

describe('order', () => {
  const link = (name, key = 'nextStepFile') => `${key}: '{workflow_path}/steps/${name}.md'`;
  test.each([
    ['numbers sort as numbers', ['step-10-c', 'step-2-b', 'step-1-a'], {}, [], ['1-a', '2-b', '10-c']],
    ['a resume step is passed over', ['step-01-a', 'step-01b-continue', 'step-02-b'], {}, [], ['01-a', '02-b']],
    [
      'letters after a plain step are inserted',
      ['step-02-a', 'step-02b-b', 'step-02c-c', 'step-03-d'],
      {},
      [],
      ['02-a', '02b-b', '02c-c', '03-d'],
    ],
    [
      'letters alone are a choice',
      ['step-01-a', 'step-02a-x', 'step-02b-y', 'step-03-d'],
      {},
      ['2b'],
      ['01-a', '02b-y', '03-d'],
    ],
    [
      'a link beats the order',
      ['step-01-a', 'step-02-b', 'step-03-c'],
      { 'step-01-a': link('step-03-c') },
      [],
      ['01-a', '03-c'],
    ],
    ['a broken link falls back', ['step-01-a', 'step-02-b'], { 'step-01-a': link('step-09-z') }, [], ['01-a', '02-b']],
    [
      'a link backwards falls back',
      ['step-01-a', 'step-02-b'],
      { 'step-02-b': link('step-01-a') },
      [],
      ['01-a', '02-b'],
    ],
    [
      'linked letters follow each other',
      ['step-01-a', 'step-02a-x', 'step-02b-y', 'step-03-d'],
      { 'step-02a-x': link('step-02b-y') },
      [],
      ['01-a', '02a-x', '02b-y', '03-d'],
    ],
    [
      'an aside is left out',
      ['step-01-a', 'step-01c-x', 'step-02-b'],
      { 'step-01-a': link('step-01c-x', 'altStepFile') },
      [],
      ['01-a', '02-b'],
    ],
    [
      'an aside can be asked for',
      ['step-01-a', 'step-01c-x', 'step-02-b'],
      { 'step-01-a': link('step-01c-x', 'altStepFile') },
      ['x'],
      ['01-a', '01c-x', '02-b'],
    ],
    [
      'each alternative keeps its own way on',
      ['step-01-a', 'step-02a-x', 'step-02b-y', 'step-03-d', 'step-04-e'],
      { 'step-02b-y': link('step-04-e') },
      ['y'],
      ['01-a', '02b-y', '04-e'],
    ],
    [
      'broken frontmatter loses no step',
      ['step-01-a', 'step-02-b'],
      { 'step-01-a': "name: 'it's\nname: [" },
      [],
      ['01-a', '02-b'],
    ],
  ])('%s', async (_, names, frontmatter, choices, expected) => {
    const { workflows } = await sandbox(flow(names, frontmatter)).open();
    expect(await walk(workflows, 'flow', choices)).toEqual(expected.map((name) => `step-${name}.md`));
  });

  test('a choice is listed, not guessed', async () => {
    const { workflows } = await sandbox(flow(['step-01-a', 'step-02a-x', 'step-02b-y'])).open();
    await workflows.start('out.md', { workflow: 'flow' });
    expect(await failureOf(() => workflows.done('out.md'))).toMatchObject({
      code: 'AMBIGUOUS',
      candidates: ['step-02a-x.md', 'step-02b-y.md'],
    });
    expect((await workflows.status('out.md')).stepsCompleted).toEqual([]);
  });

  test('each set is a sequence of its own, and an entry file keeps to the set that it names', async () => {
    const { workflows } = await sandbox({
      [`${FLOW}/workflow.md`]: 'Pick one.',
      [`${FLOW}/workflow-check.md`]: "---\nfirst: './steps-v/step-v-01-a.md'\n---\nCheck.",
      ...Object.fromEntries(
        ['c/step-01-a', 'c/step-02-b', 'v/step-v-01-a', 'v/step-v-02-z'].map((name) => [
          `${FLOW}/steps-${name}.md`,
          'Go.',
        ]),
      ),
    }).open();
    expect(await workflows.start('a.md', { workflow: 'flow' })).toMatchObject({
      step: null,
      finished: false,
      choices: ['steps-c/step-01-a.md', 'steps-v/step-v-01-a.md'],
    });
    expect((await workflows.done('a.md', { next: 'steps-c' })).step).toBe('step-01-a.md');
    expect((await workflows.done('a.md')).step).toBe('step-02-b.md');
    expect(await walk(workflows, 'check')).toEqual(['step-v-01-a.md', 'step-v-02-z.md']);
  });

  test('the resume step comes only on returning to unfinished output', async () => {
    const { workflows } = await sandbox(flow(['step-01-a', 'step-01b-continue', 'step-02-b'])).open();
    expect((await workflows.start('out.md', { workflow: 'flow' })).text).not.toContain('01b');
    await workflows.done('out.md');
    expect(await workflows.start('out.md', { workflow: 'flow' })).toMatchObject({
      step: 'step-02-b.md',
      text: expect.stringMatching(/Do step-01b-continue.*Do step-02-b/s),
    });
  });

  test('a step that cannot be read stops the run where it is', async () => {
    const box = sandbox({
      ...flow(['step-01-a', 'step-03-c']),
      [`${FLOW}/steps/step-02-b.md`]: Buffer.from([1, 0, 0, 2, 0, 0, 3]),
    });
    const { workflows } = await box.open();
    await workflows.start('out.md', { workflow: 'flow' });
    expect((await failureOf(() => workflows.done('out.md'))).message).toMatch(/step-02-b.md: is binary/);
    expect((await workflows.status('out.md')).step).toBe('step-01-a.md');
  });
});

test('a skill with step files is a workflow, and tiers apply to it', async () => {
  const box = sandbox({
    '.agents/skills/flow/SKILL.md': skill('flow'),
    '.agents/skills/flow/step-01-own.md': 'In {skill-root}.',
    '.agents/skills/plain/SKILL.md': skill('plain'),
    '~/.skills/workflows/flow.yaml': 'steps: [One]',
  });
  const registry = await box.open();
  expect(registry.list({ kind: 'workflow' }).map(({ id, tier }) => [id, tier])).toEqual([['flow', 'project']]);
  expect((await registry.workflows.start('a.md', { workflow: 'flow' })).text).toContain(
    `In ${box.path('.agents/skills/flow').replaceAll('\\', '/')}.`,
  );
  await registry.workflows.start('b.md', { workflow: 'user:flow' });
  expect((await registry.workflows.step('b.md')).step).toBe('1');
});

test("a step's skills load with that step only, and by the track", async () => {
  const box = sandbox({
    ...flow(['step-01-a', 'step-02-b'], { 'step-01-a': 'skills: {required: [x, gone], optional: [y]}' }),
    '.skills/skills/x/SKILL.md': skill('x'),
    '.skills/skills/y/SKILL.md': skill('y'),
  });
  const { workflows } = await box.open();
  const text = async (track) => (await workflows.start(`${track}.md`, { workflow: 'flow', track })).text;
  expect(await text('standard')).toMatch(/Body of x\..*- y: Does y\..*no skill is named "gone"/s);
  expect(await text('quick')).not.toMatch(/Does y|Body of y/);
  await text('comprehensive');
  expect((await workflows.step('comprehensive.md')).text).toContain('Body of y.');
  expect((await workflows.done('standard.md')).text).not.toContain('Body of x.');
});

test('variables are filled from the step, the workflow and the config; others stay', async () => {
  const box = sandbox({
    '_bmad/m/config.yaml': "user_name: $& Ann\nout: '{project-root}/out'\nloop: '{loop}{loop}'",
    '_bmad/m/workflows/deep/w/workflow.md': "---\nwho: '{config_source}:user_name'\n---\n",
    '_bmad/m/workflows/deep/w/step-01-a.md':
      "---\nfile: '{out}/a.md'\n---\n{who}|{file}|{output_folder}|{{user_name}}|${user_name}|{nope}|{constructor}|{loop}",
  });
  expect((await (await box.open()).workflows.start('o.md', { workflow: 'w' })).text).toContain(
    `$& Ann|${box.root.replaceAll('\\', '/')}/out/a.md|docs|{{user_name}}|\${user_name}|{nope}|{constructor}|{loop}{loop}\n`,
  );
});

describe('tracks', () => {
  test.each(['quick', 'standard', 'comprehensive'])('the bundled %s workflow runs to its end', async (track) => {
    const { workflows } = await sandbox().open({ bundled: true });
    let result = await workflows.start('out.md', { track });
    while (!result.finished) {
      expect(result.workflow).toBe(`${track}-change`);
      expect(result.diagnostics).toEqual([]);
      result = await workflows.done('out.md');
    }
    expect(result.stepsCompleted.length).toBeGreaterThan(2);
  });

  test('registry.yaml sets the track and its workflows', async () => {
    const box = sandbox({
      ...flow(['step-01-a']),
      'registry.yaml': 'track: quick\ntracks:\n  quick: flow\n  standard: [flow, quick-change]',
    });
    expect((await box.json('workflow', 'start', '-o', 'a.md')).workflow).toBe('flow');
    expect((await box.json('workflow', 'start', '-o', 'b.md', '--track', 'standard')).error.candidates).toEqual([
      'flow',
      'quick-change',
    ]);
  });

  test('activate follows the loading pattern', async () => {
    const box = sandbox({
      '.skills/agents/a.md': agent('skills: {required: [x], optional: [y]}'),
      ...Object.fromEntries(['x', 'y', 'z'].map((name) => [`.skills/skills/${name}/SKILL.md`, skill(name)])),
    });
    const [quick, standard, comprehensive] = await Promise.all(
      ['quick', 'standard', 'comprehensive'].map((track) => box.json('activate', 'a', '--track', track)),
    );
    expect(quick.loaded).toEqual(['x']);
    expect(standard.loaded).toEqual(['x']);
    expect(comprehensive.loaded).toEqual(['x', 'y']);
    expect(quick.text).not.toContain('Does z.');
    expect(standard.text).toContain('Does z.');
    expect(comprehensive.text).toContain('Does z.');
  });
});

test('MCP steps through a workflow, safely repeated and only inside the project', async () => {
  const box = sandbox(flow(['step-01-a', 'step-02-b', 'step-03-c']));
  const { call } = await connectClient(box);
  expect((await call('start_workflow')).text).toContain('- flow: ');
  expect((await call('start_workflow', { name: 'flow', output: 'o.md' })).text).toContain(
    'workflow_step (output: o.md, done: step-01-a.md)',
  );
  for (const input of [{ done: 1 }, { done: 'step-01-a.md' }, {}]) {
    expect((await call('workflow_step', { output: 'o.md', ...input })).text).toContain('Do step-02-b.');
  }
  expect((await call('start_workflow', { name: 'flow', output: '../o.md' })).text).toMatch(/^FORBIDDEN_PATH/);
  expect((await call('start_workflow', { name: `${FLOW}/workflow.md`, output: 'p.md' })).text).toMatch(/^NOT_FOUND/);
});

test('lint and stats know steps', async () => {
  const box = sandbox({
    ...flow(['step-01-a', 'step-02-b', 'step-02-c'], { 'step-01-a': 'nextStepFile: ./step-02-bb.md\nskills: [gone]' }),
    [`${FLOW}/steps/step-03-big.md`]: 'word '.repeat(3000),
    [`${FLOW}/steps/step-04-fine.md`]: 'word '.repeat(1500),
  });
  const { diagnostics } = await box.json('lint');
  expect(diagnostics.map(({ path, code }) => `${path.slice(path.lastIndexOf('step-'))} ${code}`).sort()).toEqual([
    'step-01-a.md broken-step-link',
    'step-01-a.md skill-missing',
    'step-01-a.md step-too-small',
    'step-02-b.md step-too-small',
    'step-02-c.md duplicate-step',
    'step-02-c.md step-too-small',
    'step-03-big.md step-too-large',
  ]);
  const [measured] = (await (await box.open()).stats()).workflows;
  expect(measured.steps).toBe(5);
  expect(measured.largestStep).toBe(3000);
  expect(Math.round(measured.whole / 100)).toBe(45);
});

describe('a BMAD project', () => {
  const WORKFLOWS = '_bmad/bmm/workflows';
  const twoSteps = (name, frontmatter = '') => ({
    [`${WORKFLOWS}/${name}/workflow.md`]: `---\nname: ${name}\n---\nRules.`,
    [`${WORKFLOWS}/${name}/steps/step-01-init.md`]: `${frontmatter}Begin.`,
    [`${WORKFLOWS}/${name}/steps/step-02-${name}.md`]: 'Go on.',
  });
  const trackFile = (track, field, workflows) => ({
    [`${WORKFLOWS}/workflow-status/paths/${track}-${field}.yaml`]: `track: ${track}\nfield_type: ${field}\nphases:\n  - name: Plan\n    workflows: ${workflows}`,
  });

  test('takes its tracks from the track files, and the quick one from what is installed', async () => {
    const { workflows } = await sandbox({
      ...twoSteps('quick-dev'),
      ...twoSteps('brief'),
      ...trackFile('bmad-method', 'greenfield', '[{id: brief, required: true}]'),
      ...trackFile('bmad-method', 'brownfield', '[{id: brief, required: true}, {id: audit, optional: true}]'),
      ...trackFile('enterprise-bmad-method', 'greenfield', '[{id: brief}]'),
    }).open();
    expect((await workflows.tracks()).tracks).toMatchObject([
      { track: 'quick', from: 'bmad', workflows: [{ id: 'quick-dev' }] },
      {
        track: 'standard',
        from: 'bmad',
        workflows: [
          { name: 'brief', id: 'brief', note: 'Plan, required' },
          { name: 'audit', id: null, note: 'Plan, optional, brownfield only' },
        ],
      },
      { track: 'comprehensive', from: 'bmad', workflows: [{ id: 'brief' }] },
    ]);
  });

  test.each([
    ['its type', 'notes.md', 'workflowType: brief\n', 'create-brief'],
    ['its place', 'docs/roadmap.md', '', 'roadmap'],
  ])('resumes a document that BMAD began, by %s', async (_, file, keys, workflow) => {
    const { workflows } = await sandbox({
      ...twoSteps('create-brief'),
      ...twoSteps('roadmap', "---\noutputFile: '{output_folder}/roadmap.md'\n---\n"),
      [file]: `---\n${keys}stepsCompleted: [1]\n---\n`,
    }).open();
    expect(await workflows.step(file)).toMatchObject({ workflow, step: `step-02-${workflow}.md` });
  });

  test('chooses a set of steps by the start of its name', async () => {
    const { workflows } = await sandbox({
      [`${WORKFLOWS}/study/workflow.md`]: 'Pick one.',
      [`${WORKFLOWS}/study/legal-steps/step-01-laws.md`]: 'Go.',
      [`${WORKFLOWS}/study/user-steps/step-01-ask.md`]: 'Go.',
      [`${WORKFLOWS}/study/user-steps/step-02-sum.md`]: 'Go.',
    }).open();
    expect(await walk(workflows, 'study', ['user'])).toEqual(['step-01-ask.md', 'step-02-sum.md']);
  });
});

test.skipIf(!hasShared)('real BMAD workflows and documents', async () => {
  const box = sandbox();
  cpSync(join(SHARED, 'samples/bmad'), box.root, { recursive: true });
  const { workflows } = await box.open();
  const numbers = async (...args) => (await walk(workflows, ...args)).map((id) => /[\d.]+[a-z]?/.exec(id)[0]).join(' ');
  expect(await numbers('prd')).toBe('01 02 03 04 05 06 07 08 09 10 11');
  expect(await numbers('brainstorming', ['02c'])).toBe('01 02c 03 04');
  expect(await numbers('research', ['technical'])).toBe('01 02 03 04 05 06');
  expect(await numbers('sprint-planning')).toBe('1 0.5 2 3 4 5');
  expect((await workflows.step('docs/prd.md')).step).toBe('step-04-journeys.md');
  expect((await workflows.step('docs/epics.md')).step).toBe('step-02-design-epics.md');
  expect((await workflows.tracks()).tracks.map(({ from }) => from)).toEqual(['bmad', 'bmad', 'bmad']);
});

test('prose adds a way only where it passes over the next step', async () => {
  const choices = async (text) => {
    const box = sandbox({ ...flow(['step-02-b', 'step-03-c']), [`${FLOW}/steps/step-01-a.md`]: text });
    return (await (await box.open()).workflows.start('o.md', { workflow: 'flow' })).choices;
  };
  expect(await choices('Then load ./step-03-c.md')).toEqual(['step-02-b.md', 'step-03-c.md']);
  expect(await choices('Load step-02-b.md, which leads to step-03-c.md')).toEqual([]);
});
