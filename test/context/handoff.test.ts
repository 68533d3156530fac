import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, hasShared, REPOSITORY, SHARED, sandbox, treeOf } from '../support/sandbox.js';

const RUN = '.claude/.localmemory/fix-a';
const phase = (number, more = {}) =>
  JSON.stringify({
    phase: number,
    name: `P${number}`,
    status: 'completed',
    timestamp: '2026-03-02T09:00:00Z',
    ...more,
  });

async function open(files = {}) {
  const box = sandbox(Object.fromEntries(Object.entries(files).map(([file, text]) => [`${RUN}/${file}`, text])));
  return { box, run: (await box.project()).handoff('fix-a') };
}

test('the CLI writes from stdin or a file, and reads back', async () => {
  const box = sandbox({ 'n.md': 'A note.\n' });
  await box.start(['handoff', 'write', 'fix-a', 'phase-01-plan.json'], {
    input: '{"status":"completed","id":12345678901234567891}',
  }).done;
  await box.run('handoff', 'write', 'fix-a', '_work/deep/n.md', '--from', 'n.md');
  expect((await box.run('handoff', 'read', 'fix-a', '1')).stdout).toMatch(
    /12345678901234567891,\s+"phase": 1,\s+"name": "plan"/,
  );
  expect((await box.run('handoff', 'read', 'fix-a', '_work/deep/n.md')).stdout).toBe('A note.\n');
  expect((await box.run('handoff', 'read', 'fix-a')).stdout).toMatch(/resume at phase 2.*- _work\/deep\/n.md \(3\)/s);
  expect((await box.json('handoff', 'status')).runs).toMatchObject([{ run: 'fix-a', nextPhase: 2 }]);
  expect((await box.run('handoff', 'check', 'fix-a', '2')).code).toBe(1);
  expect(box.read('.claude/.localmemory/.gitignore')).toBe('*\n');
});

test.each([
  ['phase-01-a.json', '{"status":', /cut short/],
  ['phase-01-a.json', '[]', /expected a JSON object/],
  ['phase-01-a.json', '{}', /status: expected text/],
  ['phase-01-a.json', phase(2), /phase is 2, but/],
  ['phase-01-a.json', phase(1, { timestamp: 'today' }), /timestamp: expected a time/],
  ['_work/a.json', '{', /not valid JSON/],
  ['_work/a.md', ' \n', /is empty/],
  ['_work/a:b.md', 'x', /Windows/],
  ['task-01-output.json', '{}', /neither/],
  ['_work/../../b/x.md', 'x', /outside/],
  ['..\\x.md', 'x', /outside/],
  ['/x.md', 'x', /outside/],
])('%s with %j is refused', async (file, content, message) => {
  const { box, run } = await open();
  expect((await failureOf(() => run.write(file, content))).message).toMatch(message);
  expect(treeOf(box.root)).toEqual({});
});

test.each(['..', 'a/b', 'a\\b', '', '.repos', 'C:'])('%j is no run', async (name) => {
  const project = await sandbox().project();
  expect((await failureOf(() => project.handoff(name))).code).toBe('FORBIDDEN_PATH');
});

test.skipIf(process.platform === 'win32')('no link leads out of the run', async () => {
  const { box, run } = await open({ 'phase-01-a.json': phase(1, { final: true }) });
  box.write({ '~/out/secret.md': 'Secret.' });
  symlinkSync(box.path('~/out'), box.path(`${RUN}/_work`));
  expect((await failureOf(() => run.read('_work/secret.md'))).code).toBe('FORBIDDEN_PATH');
  expect((await failureOf(() => run.write('_work/x.md', 'x'))).code).toBe('FORBIDDEN_PATH');
  // A run whose notes cannot be read counts as corrupt, so it is not finished.
  expect((await failureOf(() => run.clean())).code).toBe('UNFINISHED');
  expect(treeOf(box.path('~/out'))).toEqual({ 'secret.md': 'Secret.' });
});

test('check names every problem at once', async () => {
  const { run } = await open({
    'phase-01-a.json': phase(1),
    'phase-02-b.json': '{',
    'phase-03-c.json': phase(3, { status: 'running' }),
    '_work/ok.md': 'x',
    '_work/empty.md': '',
  });
  const { problems } = await run.check([
    '1',
    '2',
    'phase-03-c.json',
    '_work/ok.md',
    '_work/empty.md',
    '_work/no.md',
    '../x',
    'gate-1',
  ]);
  expect(problems.map(({ name, problem }) => `${name} ${problem}`)).toEqual([
    '2 invalid',
    'phase-03-c.json unfinished',
    '_work/empty.md invalid',
    '_work/no.md missing',
    '../x forbidden',
    'gate-1 missing',
  ]);
  expect((await run.check([], { phase: 2 })).ok).toBe(true);
  expect((await run.check([], { phase: 5 })).ok).toBe(false);
});

test('all three gate notations are read, and failure wins', async () => {
  const { run } = await open({
    'gate-status.json': '{"module":"a","gates":{"gate_1":{"status":"PASSED","mine":1}}}',
    'phase-04-t.json': phase(4, { gate2: { status: 'failed' }, credentials: { status: 'failed' } }),
    'phase-09-v.json': phase(9, { allGates: { gate2_types: 'passed', gate3_impl: 'passed' } }),
  });
  const status = await run.gate(2, 'passed');
  expect(status.gates.map(({ gate, status: result, conflict }) => [gate, result, conflict])).toEqual([
    [1, 'passed', false],
    [2, 'failed', true],
    [3, 'passed', false],
  ]);
  expect(status).toMatchObject({
    nextPhase: 4,
    state: 'failed',
    action: 'fix',
    diagnostics: [{ code: 'gate-conflict' }],
  });
  expect((await run.read('gate-status.json')).text).toContain('"mine": 1');
});

test('a failure holds the run until its phase is completed anew, or its gate passes', async () => {
  const { box, run } = await open({ 'phase-01-a.json': phase(1, { final: true }) });
  expect((await run.fail('Broke.', { agent: '@a', context: { line: 4 } })).nextPhase).toBe(1);
  expect(JSON.parse(box.read(`${RUN}/error-01.json`))).toMatchObject({
    error_message: 'Broke.',
    failed_agent: '@a',
    context: { line: 4 },
  });
  await run.compact();
  expect((await run.status()).state).toBe('failed');
  await run.write('phase-01-a.json', '{"status":"completed"}', { final: true });
  expect((await run.status()).nextPhase).toBe(null);
  expect((await run.fail('Red.', { gate: 1 })).failures).toMatchObject([{ message: 'Red.' }]);
  expect((await run.gate(1, 'passed')).state).toBe('finished');
});

test('a corrupt file is reported and kept', async () => {
  const { box, run } = await open({ 'phase-01-a.json': '{"half', 'gate-status.json': '{"gates' });
  expect(await run.status()).toMatchObject({
    state: 'corrupt',
    nextPhase: 1,
    diagnostics: [{ severity: 'error' }, { severity: 'error' }],
  });
  expect((await failureOf(() => run.gate(1, 'passed'))).code).toBe('INVALID_FILE');
  expect((await run.write('phase-01-a.json', phase(1))).diagnostics).toMatchObject([{ code: 'corrupt-file-kept' }]);
  expect(Object.values(treeOf(box.path(RUN)))).toEqual(expect.arrayContaining(['{"half', '{"gates']));
});

test('compact loses nothing, and leaves the unfinished alone', async () => {
  const first = phase(1, {
    endpoint: '/hooks',
    apiToken: 'hush',
    see: '_work/a.md',
    gate1: { status: 'passed', long: 'x'.repeat(999) },
  });
  const { box, run } = await open({
    'phase-01-a.json': first,
    'phase-02-b.json': phase(2, { status: 'running' }),
    '_work/a.md': 'Old.',
    '_work/b.md': 'In use.',
  });
  const { archived, summary } = await run.compact();
  expect(archived).toEqual(['phase-01-a.json', '_work/a.md']);
  expect(summary).toMatch(/endpoint \/hooks.*_archive/s);
  expect(summary).not.toContain('hush');
  expect(box.read(`${RUN}/phase-01-a.json`).length).toBeLessThan(300);
  expect((await run.read('1')).text).toEqual(first);
  expect((await run.read('_work/a.md')).text).toBe('Old.');
  expect((await run.check(['1', '_work/a.md', 'gate-1'])).ok).toBe(true);

  await run.write('phase-01-a.json', phase(1));
  await run.compact({ summary: 'Mine.' });
  expect(Object.values(treeOf(box.path(RUN)))).toContain(first);
  expect((await run.read()).text).toMatch(/endpoint.*Mine\./s);
});

test('clean removes only _work, and only after success', async () => {
  const { box, run } = await open({ 'phase-01-a.json': phase(1), '_work/a.md': 'x', 'other.md': 'x' });
  expect((await failureOf(() => run.clean())).code).toBe('UNFINISHED');
  await run.write('phase-06-v.json', phase(6, { moduleReady: true }));
  expect(await run.clean()).toEqual({ removed: ['_work/a.md'] });
  expect(Object.keys(treeOf(box.path(RUN)))).toEqual(['other.md', 'phase-01-a.json', 'phase-06-v.json']);
});

test('parallel agents lose nothing', async () => {
  const { box, run } = await open();
  const numbers = [1, 2, 3, 4, 5, 6];
  await Promise.all(
    numbers.flatMap((n) => [
      box.run('handoff', 'gate', 'fix-a', String(n), 'passed'),
      box.start(['handoff', 'write', 'fix-a', `phase-0${n}-a.json`], { input: phase(n) }).done,
    ]),
  );
  const { gates, phases } = await run.status();
  expect(gates.map(({ gate }) => gate)).toEqual(numbers);
  expect(phases.map((one) => one.phase)).toEqual(numbers);
});

test('a kill at any write of a compaction leaves every file whole', async () => {
  const files = {
    '_work/a.md': 'Note.',
    'phase-01-a.json': phase(1, { a: 1 }),
    'phase-02-b.json': phase(2, { final: true }),
  };
  for (let at = 1, code = 1; code !== 0; at++) {
    const { box, run } = await open(files);
    const env = {
      NODE_OPTIONS: `--require ${JSON.stringify(join(REPOSITORY, 'test/support/kill-switch.cjs'))}`,
      KILL_AT_STEP: String(at),
    };
    ({ code } = await box.start(['handoff', 'compact', 'fix-a'], { env }).done);
    for (const _ of ['killed', 'repeated']) {
      for (const [file, text] of Object.entries(files)) expect((await run.read(file)).text).toBe(text);
      await run.compact();
    }
    if (code === 0) expect(at).toBeGreaterThan(6);
  }
});

test('every run is listed by name, with its state and the phase to resume at', async () => {
  const runs = {
    'broken/phase-01-a.json': phase(1),
    'broken/phase-02-b.json': '{"half',
    'done/phase-01-a.json': phase(1, { final: true }),
    'old/task-01-output.json': '{}',
    'red/phase-01-a.json': phase(1),
    'red/phase-02-b.json': phase(2),
    'red/phase-03-c.json': phase(3, { status: 'failed' }),
    '.repos/kit/README.md': 'Not a run.',
  };
  const box = sandbox(
    Object.fromEntries(Object.entries(runs).map(([file, text]) => [`.claude/.localmemory/${file}`, text])),
  );
  expect(await (await box.project()).handoffs()).toMatchObject([
    { run: 'broken', state: 'corrupt', nextPhase: 2 },
    { run: 'done', state: 'finished', nextPhase: null },
    { run: 'old', state: 'legacy', nextPhase: 1, diagnostics: [{ code: 'legacy-file' }] },
    { run: 'red', state: 'failed', nextPhase: 3 },
  ]);
});

test.skipIf(!hasShared)('real runs', async () => {
  const box = sandbox();
  cpSync(join(SHARED, 'samples/localmemory'), box.root, { recursive: true });
  expect((await (await box.project()).handoffs()).map(({ state, nextPhase }) => [state, nextPhase])).toEqual([
    ['failed', 5],
    ['legacy', 1],
    ['finished', null],
    ['corrupt', 2],
  ]);
});

test('dot files are archived like any other note', async () => {
  const { run } = await open({ 'phase-01-a.json': phase(1, { final: true }), '_work/.cache/a.md': 'Kept.' });
  await run.compact();
  await run.clean();
  expect((await run.read('_work/.cache/a.md')).text).toBe('Kept.');
});

test('a failure fails the check, and only its own phase clears it', async () => {
  const { run } = await open({ 'phase-01-a.json': phase(1), 'phase-02-b.json': phase(2) });
  await run.fail('Broke.', { phase: 1 });
  await run.write('phase-02-b.json', phase(2, { again: true }));
  expect((await run.check([], { phase: 3 })).problems).toMatchObject([{ message: 'phase 1 failed: Broke.' }]);
  await run.write('phase-01-a.json', phase(1));
  expect((await run.check()).ok).toBe(true);
});

test.each([
  [{ 'phase-09-v.json': phase(9), 'gate-status.json': '{"overall_status":"FAILED"}' }, 9],
  [{ 'phase-09-v.json': phase(9, { moduleReady: false }) }, 9],
  [{ 'phase-08-b.json': phase(8) }, 9],
  [{ 'phase-08-b.json': phase(8), 'gate-status.json': '{"overall_status":"PASSED"}' }, null],
])('the end of a run (%#)', async (files, nextPhase) => {
  expect((await (await open(files)).run.status()).nextPhase).toBe(nextPhase);
});

test('a status that is nearly "completed" is written with a warning', async () => {
  const { diagnostics } = await (await open()).run.write('phase-01-a.json', phase(1, { status: 'Completed.' }));
  expect(diagnostics).toMatchObject([{ code: 'unfinished-status' }]);
});

test('a needed phase must not have failed, and a failure that was overcome stays so', async () => {
  const { run } = await open({ 'phase-01-a.json': phase(1) });
  await run.fail('Old.', { gate: 1 });
  await run.gate(1, 'passed');
  expect((await run.gate(1, 'failed')).failures).toEqual([]);
  await run.fail('Broke.', { phase: 1 });
  expect((await run.check(['1'])).ok).toBe(false);
});

test('one passed gate does not finish a run, and a refused one starts none', async () => {
  const { box, run } = await open({ 'phase-08-b.json': phase(8) });
  expect((await run.gate(1, 'passed')).nextPhase).toBe(9);
  expect((await run.gate(6, 'passed')).nextPhase).toBeNull();
  expect((await box.run('handoff', 'gate', 'typo', '1', 'maybe')).code).toBe(2);
  expect(box.has('.claude/.localmemory/typo')).toBe(false);
});
