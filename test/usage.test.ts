import { appendFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectClient } from './support/mcp.js';
import { agent, sandbox, skill, treeOf } from './support/sandbox.js';

const LOG = '~/.cache/skillfold/usage';
const REQUEST = 'Calibrate the spectrometer against wavelength drift';
const FILES = {
  '.skills/skills/spectrometer/SKILL.md': skill('spectrometer', `${REQUEST}.`),
  '.skills/skills/spectrometer/lamps.md': 'Neon.',
  '.skills/skills/long/SKILL.md': skill('long', 'Long.', 'A line of many plain words.\n'.repeat(4000)),
  '.skills/agents/fitter.md': agent('skills: [spectrometer]'),
};
const linesIn = (box) =>
  Object.values(treeOf(box.path(LOG)))
    .join('')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const eventsIn = (box) => linesIn(box).map(({ event, id }) => `${event} ${id}`);
const usageOf = async (box, id, ...flags) =>
  (await box.json('stats', '--usage', ...flags)).usage.find((row) => row.id === id);

async function hook(box, event) {
  const input = JSON.stringify({ session_id: 's1', cwd: box.root, ...event });
  const { stdout } = await box.start(['hook', 'claude', '--no-bundled'], { input }).done;
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

test('each use is recorded with its item, time and project, and nothing else', async () => {
  const box = sandbox(FILES);
  for (const words of [
    ['suggest', `${REQUEST} tonight`],
    ['load', 'long'],
    ['read', 'spectrometer', 'lamps.md'],
    ['activate', 'fitter'],
  ])
    await box.run(...words);
  for (const command of ['stats', 'lint', 'catalog', 'test', 'doctor', 'connect claude'])
    await box.run(...command.split(' '));
  expect(eventsIn(box)).toEqual([
    'suggest spectrometer',
    'load long',
    'read spectrometer',
    'load spectrometer',
    'activate fitter',
  ]);
  expect(new Set(linesIn(box).flatMap(Object.keys))).toEqual(new Set(['project', 'time', 'event', 'id']));
  expect(await usageOf(box, 'spectrometer')).toMatchObject({
    suggested: 1,
    loads: 1,
    lastUsed: expect.stringMatching(/^20/),
  });
});

test("a load counts once, by our tool in parts, by the host's tool, or when typed", async () => {
  const box = sandbox(FILES);
  const { client } = await connectClient(box);
  for (const part of [1, 2]) await client.callTool({ name: 'load_skill', arguments: { name: 'long', part } });
  await hook(box, {
    hook_event_name: 'PostToolUse',
    tool_name: 'mcp__skillfold__load_skill',
    tool_input: { name: 'long' },
  });
  await hook(box, { hook_event_name: 'PostToolUse', tool_name: 'Skill', tool_input: { skill: 'spectrometer' } });
  await hook(box, { hook_event_name: 'UserPromptSubmit', prompt: '/spectrometer now' });
  expect(eventsIn(box)).toEqual(['load long', 'load spectrometer', 'load spectrometer']);
});

test.each([
  [{ 'registry.yaml': 'usage: false' }, []],
  [{ 'registry.yaml': 'usage: true', '~/.skills/registry.yaml': 'usage: false' }, []],
  [{ '~/.skills/registry.yaml': 'usage: false' }, ['--no-user']],
])('%j records nothing', async (settings, flags) => {
  const box = sandbox({ ...FILES, ...settings });
  expect([(await box.run('load', 'long', ...flags)).code, box.has(LOG)]).toEqual([0, false]);
});

test('a record that cannot be written fails no command', async () => {
  const box = sandbox({ ...FILES, [LOG]: 'A file in the way.' });
  expect(await box.run('load', 'spectrometer')).toMatchObject({ code: 0, stderr: '' });
  expect((await box.run('stats', '--usage')).code).toBe(0);
});

test('old, torn and foreign lines are left out, and a period must be one', async () => {
  const box = sandbox(FILES);
  await box.run('load', 'long');
  const [line] = linesIn(box);
  const others = [
    { ...line, time: line.time - 40 * 86_400_000 },
    { ...line, project: '/other' },
    { ...line, time: 1e99 },
  ];
  appendFileSync(
    box.path(`${LOG}/1.v1.jsonl`),
    `\n${others.map((one) => JSON.stringify(one)).join('\n')}\n${JSON.stringify(line).slice(0, -9)}`,
  );
  await box.run('load', 'long');
  expect([(await usageOf(box, 'long')).loads, (await usageOf(box, 'long', '--since', '30d')).loads]).toEqual([3, 2]);
  expect((await box.json('stats', '--usage', '--since', 'May')).error.code).toBe('USAGE');
});

test('many writers lose nothing as a file fills, and the oldest file is dropped', async () => {
  const box = sandbox(FILES);
  const filler = ' '.repeat(2 ** 20 - 200);
  box.write(Object.fromEntries([1, 2, 3, 4].map((number) => [`${LOG}/${number}.v1.jsonl`, filler])));
  await Promise.all(Array.from({ length: 12 }, () => box.run('load', 'spectrometer')));
  await box.run('load', 'spectrometer');
  expect((await usageOf(box, 'spectrometer')).loads).toBe(13);
  expect(readdirSync(box.path(LOG))).toEqual([2, 3, 4, 5].map((number) => `${number}.v1.jsonl`));
});

test("a session's first catalog keeps the descriptions in use, and the commands stay repeatable", async () => {
  const about = (at) =>
    `Handles case ${at} of the many that there are, with care, and reports on all that it has found there.`;
  const many = Array.from({ length: 60 }, (_, at) => [`.skills/skills/s${at}/SKILL.md`, skill(`s${at}`, about(at))]);
  const box = sandbox({ ...FILES, ...Object.fromEntries(many), 'registry.yaml': 'catalogBudget: 400' });
  const start = () => hook(box, { hook_event_name: 'SessionStart', source: 'startup' });
  const commands = async () => [await box.json('catalog'), await box.json('activate', 'fitter')];
  const before = await commands();
  expect(await start()).not.toContain(about(41));
  await box.run('load', 's41');
  const text = await start();
  expect([text.includes(about(41)), new Set(text.match(/\bs\d\d?\b/g)).size]).toEqual([true, 60]);
  expect(await commands()).toEqual(before);
});

test('the command that disables an unused skill names that very skill', async () => {
  const box = sandbox({
    '.skills/skills/kit/.claude-plugin/plugin.json': '{"name": "kit"}',
    '.skills/skills/kit/skills/vetting-skills/SKILL.md': skill('vetting-skills'),
  });
  await box.run('load', 'kit:vetting-skills');
  expect((await box.run('stats', '--usage')).stdout).toMatch(/skillfold disable .*bundled:vetting-skills/);
});
