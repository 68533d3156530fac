import { expect, test } from 'vitest';
import { symlink } from '../support/needs.js';
import { agent, sandbox, skill } from '../support/sandbox.js';

const at = (name, folder = '.skills') => `${folder}/skills/${name}/SKILL.md`;
const START = { hook_event_name: 'SessionStart', source: 'startup' };
const subagent = (type, id = 'a1') => ({ hook_event_name: 'SubagentStart', agent_type: type, agent_id: id });

async function hook(box, event) {
  const input = JSON.stringify({ session_id: 's1', cwd: box.root, ...event });
  const { code, stdout, stderr } = await box.start(['hook', 'claude', '--no-bundled'], { input, cwd: box.home }).done;
  expect(code).toBe(0);
  expect(stderr).toBe('');
  expect(stdout.length).toBeLessThanOrEqual(10_000);
  if (stdout === '') return '';
  const { hookEventName, additionalContext } = JSON.parse(stdout).hookSpecificOutput;
  expect(hookEventName).toBe(event.hook_event_name);
  return additionalContext;
}

test('a session gets the catalog, less what the host lists itself', async () => {
  const box = sandbox({
    [at('ours')]: skill('ours'),
    [at('native', '.claude')]: skill('native'),
    [at('group/nested', '.claude')]: skill('nested'),
    [at('linked', '.agents')]: skill('linked'),
    [at('both', '.claude')]: skill('both'),
    [at('both', '~/.claude')]: skill('both', "The user's."),
  });
  symlink(box.path('.agents/skills/linked'), box.path('.claude/skills/linked'), 'junction');
  const text = await hook(box, START);
  expect(text.match(/^- \w+/gm)).toEqual(['- ours', '- both', '- nested']);
  expect(text).toContain("would pick the user's skill over this project's for: both.");
  await box.run('connect', 'claude', '--export');
  expect(await hook(box, START)).not.toContain('- ours');
});

test.each([
  ['compact', true],
  ['clear', true],
  ['resume', false],
])('after %s, a skill is given again: %s', async (source, isGiven) => {
  const box = sandbox({ [at('a')]: skill('a') });
  await box.run('load', 'a', '--session', 's1');
  expect(await hook(box, { ...START, source })).toContain('load NAME --session s1');
  expect((await box.run('load', 'a', '--session', 's1')).stdout.includes('Body of a')).toBe(isGiven);
});

test('a sub-agent gets what it declares and the host does not preload, on its own ledger', async () => {
  const box = sandbox({
    [at('ours')]: skill('ours'),
    [at('native', '.claude')]: skill('native'),
    [at('manual', '.claude')]: skill('manual', 'M.', 'Body of manual.', 'disable-model-invocation: true\n'),
    '.claude/agents/file.md': agent('name: worker\nskills: [ours, native, manual, gone]'),
    '.claude/agents/mapped.md': agent('skills:\n  required: [native]'),
  });
  await box.run('load', 'ours', '--session', 's1');
  const text = await hook(box, subagent('worker'));
  expect(text.match(/Body of \w+|Agent instructions|- gone/g)).toEqual(['Body of ours', 'Body of manual', '- gone']);
  expect(await hook(box, subagent('worker', 'a2'))).toContain('Body of ours');
  expect(await hook(box, subagent('mapped'))).toContain('Body of native');
  expect(await hook(box, subagent('Explore'))).toBe('');
  expect((await box.run('load', 'manual', '--session', 's1')).stdout).toContain('Body of manual');
});

test('stays under the cap by deferring whole skills', async () => {
  const body = (name) => `${'"quoted"\n'.repeat(450)}End of ${name}.`;
  const many = Array.from({ length: 900 }, (_, index) => [at(`filler-${index}`), skill(`filler-${index}`)]);
  const box = sandbox({
    ...Object.fromEntries(many),
    [at('one')]: skill('one', 'One.', body('one')),
    [at('two')]: skill('two', 'Two.', body('two')),
    '.claude/agents/worker.md': agent('skills: [one, two]'),
  });
  const text = await hook(box, subagent('worker'));
  expect(text.match(/End of \w+|load two --session s1\.a1/g)).toEqual(['End of one', 'load two --session s1.a1']);
  expect(await hook(box, START)).toMatch(/\d+ skills omitted/);
});

test.each([
  ['bad JSON', { input: '{' }, /stdin.*not valid JSON/],
  ['no input', { input: '' }, /stdin.*not valid JSON/],
  ['no event', { input: '{}' }, /stdin.*hook_event_name/],
  ['bad settings', { files: { 'registry.yaml': 'a: [' } }, /registry\.yaml.*not valid YAML/],
  ['another host', { args: ['emacs'] }, /only for claude, .*not for "emacs"/],
  ['a bad flag', { args: ['claude', '--nope', '--json'] }, /--nope/],
])('%s costs one line on stderr, and nothing else', async (_, fault, cause) => {
  const { args = ['claude'], input = JSON.stringify(START), files = {} } = fault;
  const { code, stdout, stderr } = await sandbox(files).start(['hook', ...args], { input }).done;
  expect(code).toBe(0);
  expect(stdout).toBe('');
  expect(stderr).toMatch(/^skillfold hook: .*\n$/);
  expect(stderr).toMatch(cause);
});
