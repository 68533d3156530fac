import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.js';
import { agent, failureOf, sandbox, skill } from '../support/sandbox.js';
import { flow } from '../support/workflows.js';

const PATH = '.skills/workflows/loop.yaml';
const loop = (review = '', ship = '') => ({
  [PATH]: `name: loop
description: Loops.
steps:
  - {name: implement, instructions: Build it.}
  - {name: test, instructions: Test it.}
  - name: review
    instructions: Review it.
    next: {rejected: implement, approved: ship}
    ${review}
  - name: ship
    instructions: Ship it.
    ${ship}
`,
});

async function atReview(files, workflow = 'loop') {
  const box = sandbox(files);
  const { workflows } = await box.open();
  await workflows.start('run.md', { workflow });
  await workflows.done('run.md');
  return { box, workflows, review: await workflows.done('run.md') };
}

test('a rejection redoes every step, a repeat of it moves nothing, and rounds are bounded', async () => {
  const { box, workflows, review } = await atReview(loop('maxRounds: 2'));
  expect([review.choices, review.text]).toEqual([
    ['rejected', 'approved'],
    expect.stringContaining('round 1 of at most 2'),
  ]);
  expect(await failureOf(() => workflows.done('run.md'))).toMatchObject({ code: 'AMBIGUOUS' });
  const reject = () => workflows.done('run.md', { step: 'review', next: 'rejected' });
  for (const _ of [1, 2]) expect(await reject()).toMatchObject({ step: '1', stepsCompleted: [], rounds: { 3: 1 } });
  for (const options of [{ next: 'approved' }, { next: 'ship' }, { step: 'review', next: 'approved' }])
    expect(await failureOf(() => workflows.done('run.md', options))).toMatchObject({ code: 'WRONG_STEP' });

  // The output alone carries the run to another clone.
  const clone = sandbox({ ...loop('maxRounds: 2'), 'run.md': box.read('run.md') });
  expect([
    (await clone.json('workflow', 'done', 'run.md')).step,
    (await clone.json('workflow', 'done', 'run.md')).step,
  ]).toEqual(['2', '3']);
  const before = clone.read('run.md');
  expect((await clone.json('workflow', 'done', 'run.md', '--next', 'rejected')).error.code).toBe('LIMIT_EXCEEDED');
  expect(clone.read('run.md')).toBe(before);
  expect(await clone.json('workflow', 'done', 'run.md', '--next', 'approved')).toMatchObject({
    step: '4',
    stepsCompleted: [1, 2, 3],
  });
});

test('whatever is asked, a run ends within its rounds and gives no step out of turn', async () => {
  const follows = { 1: ['1', '2'], 2: ['2', '3'], 3: ['1', '3', '4'], 4: ['1', '4', null] };
  const { workflows } = await sandbox(loop()).open();
  const call = fc.record({
    next: fc.constantFrom(undefined, 'rejected', 'approved', 'ship'),
    step: fc.constantFrom(undefined, undefined, '1', '3'),
  });
  let count = 0;
  const property = fc.asyncProperty(fc.array(call, { minLength: 25, maxLength: 40 }), async (calls) => {
    const file = `run-${count++}.md`;
    let at = await workflows.start(file, { workflow: 'loop' });
    for (const options of calls) {
      const after = await workflows.done(file, options).catch(() => workflows.status(file));
      expect(follows[at.step] ?? [null]).toContain(after.step);
      expect(after.stepsCompleted).toEqual([1, 2, 3, 4].slice(0, (after.step ?? 5) - 1));
      expect(after.rounds[3] ?? 0).toBeLessThan(3);
      at = after;
    }
  });
  await fc.assert(property, { seed: 17, numRuns: 12 });
});

test.each([
  ['rejected', 'step-01-build.md', []],
  ['approved', 'step-04-ship.md', [1, 2, 3]],
])('an agent that enters its own review still has to give its outcome: %s', async (next, step, stepsCompleted) => {
  const names = ['step-01-build', 'step-02-test', 'step-03-review', 'step-04-ship'];
  const { box, workflows } = await atReview(
    flow(names, { 'step-03-review': 'next: {rejected: step-01-build.md, approved: ship}' }),
    'flow',
  );
  box.write({ 'run.md': box.read('run.md').replace('[1, 2]', '[1, 2, 3]') });
  expect((await failureOf(() => workflows.done('run.md'))).code).toBe('AMBIGUOUS');
  expect(await workflows.done('run.md', { next })).toMatchObject({ step, stepsCompleted });
});

test('a fix that stands aside is taken only on rejection, and leads back to its review', async () => {
  const steps =
    '[{n: review, instructions: R., next: {bad: fix, good: end}, maxRounds: 2}, {n: fix, instructions: F., next: review}]';
  const { workflows } = await sandbox({ [PATH]: `name: loop\ndescription: Loops.\nsteps: ${steps}` }).open();
  const seen = [(await workflows.start('run.md', { workflow: 'loop' })).step];
  for (const next of ['bad', undefined]) seen.push((await workflows.done('run.md', { next })).step);
  expect(seen).toEqual(['review', 'fix', 'review']);
  // The bound falls on the review, which can still approve.
  expect((await failureOf(() => workflows.done('run.md', { next: 'bad' }))).code).toBe('LIMIT_EXCEEDED');
  expect((await workflows.done('run.md', { next: 'good' })).finished).toBe(true);
});

test('a review can reject after it has approved, but no later, and prose in `next` changes nothing', async () => {
  const { workflows } = await atReview(loop('', 'next: Tell the user'));
  const end = (next) => workflows.done('run.md', { step: 'review', next });
  for (const _ of [1, 2]) expect((await end('approved')).step).toBe('4');
  expect((await failureOf(() => end('typo'))).code).toBe('WRONG_STEP');
  expect(await end('rejected')).toMatchObject({ step: '1', stepsCompleted: [] });
  for (const next of [undefined, undefined, 'approved', undefined]) await workflows.done('run.md', { next });
  expect([(await end('approved')).finished, (await failureOf(() => end('rejected'))).code]).toEqual([
    true,
    'WRONG_STEP',
  ]);
});

test.each(['quick', 'standard', 'comprehensive'])(
  'the bundled %s review can reject, and approves by default',
  async (track) => {
    const { workflows } = await sandbox().open({ bundled: true });
    const toReview = async (at) => (at.choices.length > 0 ? at : toReview(await workflows.done('run.md')));
    await toReview(await workflows.start('run.md', { track }));
    const back = await workflows.done('run.md', { next: 'rejected' });
    expect(back.text).toMatch(/^# (Make it|Build)/m);
    await toReview(back);
    expect((await workflows.done('run.md')).finished).toBe(true);
  },
);

test('a gate holds the run until it passes, with its reason, and again if it fails later', async () => {
  const { box, workflows } = await atReview(loop('', 'needs: [gate-1]'));
  const approve = () => workflows.done('run.md', { next: 'approved' });
  const before = box.read('run.md');
  expect((await failureOf(approve)).message).toContain('gate-1: has no result');
  await box.run('handoff', 'gate', 'run', '1', 'failed', '--reason', 'Two tests fail');
  expect(await failureOf(approve)).toMatchObject({
    code: 'UNMET_NEEDS',
    message: expect.stringContaining('Two tests fail'),
  });
  expect([box.read('run.md'), (await workflows.status('run.md')).text]).toEqual([
    before,
    expect.stringContaining('is held'),
  ]);

  const { gates } = await box.json('handoff', 'gate', 'run', '1', 'passed');
  expect([gates[0].reason, (await approve()).step]).toEqual([undefined, '4']);
  // Another run of the same file name has its own gates, and a renamed one keeps them.
  box.write({ 'moved.md': box.read('run.md') });
  expect((await workflows.step('moved.md')).step).toBe('4');
  await workflows.start('other/run.md', { workflow: 'loop' });
  for (const _ of [1, 2]) await workflows.done('other/run.md');
  expect((await failureOf(() => workflows.done('other/run.md', { next: 'approved' }))).hint).toContain(
    'gate other--run 1 passed',
  );

  await box.run('handoff', 'gate', 'run', '1', 'failed');
  box.write({ 'run.md': box.read('run.md').replace('[1, 2, 3]', '[1, 2, 3, 4]') });
  expect((await failureOf(() => workflows.done('run.md'))).code).toBe('UNMET_NEEDS');
});

test("a step's agent comes with that step only, and variables last for the run", async () => {
  const box = sandbox({
    ...loop('agent: critic\n    skills: [care]', 'agent: ../../secret.md'),
    'secret.md': agent('', 'Secret.'),
    '.skills/agents/critic.md': agent('skills: [care]', 'Judge {{ticket}} for {{who}}.'),
    '.skills/skills/care/SKILL.md': skill('care'),
  });
  box.write({ [PATH]: box.read(PATH).replace('Review it.', 'Review {ticket}, {{ticket}} and {title}.') });
  const first = await box.json(
    'workflow',
    'start',
    'loop',
    '-o',
    'run.md',
    '--var',
    'ticket=A: {title}',
    '--var',
    'title=T',
  );
  await box.run('workflow', 'done', 'run.md');
  const review = await box.json('workflow', 'done', 'run.md');
  expect([first.agent, review.agent, review.text.match(/Body of care/g).length]).toEqual([null, 'critic', 1]);
  expect(review.text).toMatch(/Judge A: \{title\} for \{\{who\}\}.*Review A: \{title\}, A: \{title\} and T\./s);
  const ship = await box.json('workflow', 'done', 'run.md', '--next', 'approved');
  expect([ship.text.match(/Judge|Secret\./), ship.diagnostics[0].code]).toEqual([null, 'agent-missing']);
  expect((await box.json('activate', 'critic', '--var', 'who=Ops')).text).toContain('Judge {{ticket}} for Ops.');
});

test('lint names keys that have no effect, and outcomes that lead nowhere', async () => {
  const box = sandbox({
    ...loop('approval: human\n    maxRounds: many', 'next: {again: tset}'),
    ...flow(['step-01-a'], { 'step-01-a': 'agnet: critic\noutputFile: docs/a.md' }),
  });
  const found = (await box.json('lint')).diagnostics.filter(({ code }) => code !== 'step-too-small');
  expect(found.map(({ code, line, hint }) => [code, line, hint.split(/[,.]/)[0]]).sort()).toEqual([
    ['broken-step-link', 11, 'Did you mean test?'],
    ['step-key', 10, 'Give a whole number'],
    ['unknown-key', 2, 'Did you mean agent?'],
    ['unknown-key', 9, 'Remove it'],
  ]);
});

test('a greeting beside the status does not repeat it', async () => {
  const persona = '```yaml\nagent: {id: dev, name: Dex}\npersona: {role: Developer}\n```';
  const box = sandbox({
    '.skills/agents/both.md': agent('context: [greeting, status]', persona),
    '.skills/agents/one.md': agent('context: [greeting]', persona),
  });
  git(box, 'init');
  commitAll(box, 'Start');
  for (const name of ['both', 'one'])
    expect((await box.json('activate', name)).text.match(/- Branch:/g)).toHaveLength(1);
});

test('a new run does not inherit the gate of an earlier one with the same output', async () => {
  const { box, workflows } = await atReview(loop('', 'needs: [gate-1]'));
  await box.run('handoff', 'gate', 'run', '1', 'passed');
  box.remove('run.md');
  await workflows.start('run.md', { workflow: 'loop' });
  await workflows.done('run.md');
  await workflows.done('run.md');
  expect((await failureOf(() => workflows.done('run.md', { next: 'approved' }))).hint).toContain('gate run-2 1');
});

test("an outcome may name a step file by its frontmatter's name", async () => {
  const { workflows } = await atReview({
    '.skills/workflows/loop/workflow.md': '---\nname: loop\ndescription: Loops.\n---\nGo.',
    '.skills/workflows/loop/steps/step-01-one.md': '---\nname: build\n---\nBuild.',
    '.skills/workflows/loop/steps/step-02-two.md': 'Test.',
    '.skills/workflows/loop/steps/step-03-three.md': '---\nnext: {rejected: build, approved: end}\n---\nReview.',
  });
  expect((await workflows.done('run.md', { next: 'rejected' })).step).toBe('step-01-one.md');
});
