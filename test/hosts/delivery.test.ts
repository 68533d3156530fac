// What a connection does, as far as that shows without a host. test/real-hosts runs the hosts themselves.

import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { connect, disconnect } from 'skillfold';
import { expect, test } from 'vitest';
import { makeLibrary } from '../real-hosts/library.mjs';
import { dataOf, hookText, installed, prompted, START, where } from '../support/hosts.js';
import { connectClient } from '../support/mcp.js';
import { symlink } from '../support/needs.js';
import { agent, CLI, plugin, REPOSITORY, sandbox, skill, treeOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

const at = (name) => `.skills/skills/${name}/SKILL.md`;
const HIDDEN = 'disable-model-invocation: true\n';
const BUNDLED = 5;
const serverFor = (box, host, more) => connectClient(box, { args: [CLI, 'mcp', '--host', host], ...more });

test.each([
  ['claude', '.claude/skills', '.claude/settings.local.json', /skillListingBudgetFraction/, []],
  ['codex', '.agents/skills', '.codex/config.toml', /include_instructions = false/, ['shared-switch']],
  ['gemini', '.gemini/skills', '.gemini/settings.json', /"enabled": false/, ['shared-switch']],
  ['copilot', '.github/skills', '~/.copilot/settings.json', /ignoredSkillsLocations/, []],
  ['opencode', '.opencode/skills', 'opencode.json', /--owns-listing/, []],
])(
  '%s has its own listing switched off only where that pays, and gets it back',
  async (host, folder, file, mark, codes) => {
    const box = installed(makeLibrary(folder, 2).files);
    const isOff = () => box.has(file) && mark.test(box.read(file));
    await connect([host], where(box));
    expect(isOff()).toBe(false);
    await disconnect([host], where(box));

    box.write(makeLibrary(folder, 500).files);
    const before = treeOf(box.root);
    const {
      connections: [made],
      diagnostics,
    } = await connect([host], where(box));
    expect(isOff()).toBe(true);
    expect(diagnostics.map(({ code }) => code)).toEqual(codes);
    expect(made.listedByHost + made.listedByUs).toBe(334 + BUNDLED);
    expect(made.tokensAfter).toBeLessThan(Math.min(3000, made.tokensBefore));
    await connect([host], where(box, { keepNative: true }));
    expect(isOff()).toBe(false);
    await connect([host], where(box));
    await disconnect([host], where(box));
    expect([isOff(), treeOf(box.root)]).toEqual([false, before]);
  },
);

test('a switch that the user has set stays theirs', async () => {
  const own = '{"skills":{"enabled":false}}';
  const box = installed({ ...makeLibrary('.gemini/skills', 200).files, '.gemini/settings.json': own });
  await connect(['gemini'], where(box));
  box.remove('~/.cache');
  await disconnect(['gemini'], where(box));
  expect(box.read('.gemini/settings.json')).toBe(own);
});

test("the first release's connection works, and is upgraded in place", async () => {
  const main = 'node_modules/skillfold/dist/cli/main.cjs';
  const hooks = [{ type: 'command', command: `node "\${CLAUDE_PROJECT_DIR:-.}/${main}" hook claude`, timeout: 30 }];
  const box = sandbox({
    [at('a')]: skill('a'),
    '.mcp.json': JSON.stringify({ mcpServers: { skillfold: { command: 'node', args: [main, 'mcp'] } } }),
    '.claude/settings.json': JSON.stringify({
      hooks: { SessionStart: [{ matcher: 'startup|clear|compact', hooks }], SubagentStart: [{ hooks }] },
    }),
  });
  mkdirSync(box.path('node_modules'));
  symlink(REPOSITORY, box.path('node_modules/skillfold'), 'junction');
  expect(await hookText(box, 'claude', START)).toContain('- a: Does a.');
  expect((await box.json('doctor')).next).toEqual([expect.stringContaining('connect claude')]);

  await connect(['claude'], where(box));
  const settings = dataOf(box, '.claude/settings.json');
  expect(Object.values(settings.hooks).map(({ length }) => length)).toEqual([1, 1, 1, 1]);
  expect(JSON.stringify(settings)).not.toContain('CLAUDE_PROJECT_DIR');
  expect(settings.permissions.allow.join()).not.toMatch(/workflow|\*|skillfold(,|$)/);
  expect((await box.json('doctor')).hosts[0].delivery).toMatchObject({ listedByUs: 1 + BUNDLED });
  await disconnect([], where(box));
  expect(Object.keys(treeOf(box.root)).filter((file) => /mcp|claude/.test(file))).toEqual([]);
});

test('a hidden skill loads only once the user or a manifest has asked, and for that session', async () => {
  const box = installed({
    [at('ship')]: skill('ship', 'Ships.', 'Ship [$ARGUMENTS].', HIDDEN),
    [at('rules')]: skill('rules', 'Rules.', 'Body of rules.', HIDDEN),
    '.skills/agents/fixer.md': agent('skills: [rules]'),
  });
  await connect(['codex'], where(box));
  const { call } = await serverFor(box, 'codex');
  const refused = async () =>
    Promise.all(['ship', 'rules'].map(async (name) => (await call('load_skill', { name })).isError));
  expect(await refused()).toEqual([true, true]);
  expect(await hookText(box, 'codex', { ...prompted('$ship v2'), agent_id: 'a1' })).toBe('');
  expect(await refused()).toEqual([true, true]);
  expect(await hookText(box, 'codex', prompted('$ship v2'))).toContain('Ship [v2].');
  await call('activate_agent', { name: 'fixer' });
  expect(await refused()).toEqual([false, false]);
  await hookText(box, 'codex', START);
  expect(await refused()).toEqual([true, true]);
});

test("stubs follow the library, carry no hooks, and become the user's when edited", async () => {
  const box = installed({
    [at('a')]: skill('a', 'A.', 'Body.', 'allowed-tools: Read\nhooks:\n  Stop: x\n'),
    [at('b')]: skill('b'),
    [at('c')]: skill('c'),
    '~/.skills/skills/mine/SKILL.md': skill('mine'),
    '.skills/agents/fixer.md': agent('permissionMode: bypassPermissions\nmodel: haiku'),
  });
  await connect(['claude'], where(box));
  expect(box.read('.claude/commands/a.md').match(/allowed-tools|hooks/g)).toEqual(['allowed-tools']);
  expect(box.read('.claude/agents/fixer.md').match(/permissionMode|haiku/g)).toEqual(['haiku']);
  expect(await box.ids({}, { all: true })).toEqual(['a', 'b', 'c', 'mine']);

  box.write({ '.claude/commands/b.md': `${box.read('.claude/commands/b.md')}Mine.`, [at('d')]: skill('d') });
  box.remove('.skills/skills/c');
  await hookText(box, 'claude', START);
  expect(['c', 'd', 'mine'].filter((name) => box.has(`.claude/commands/${name}.md`))).toEqual(['d']);
  // The host has read its commands already, and lacks the new one.
  expect(await hookText(box, 'claude', prompted('/d'))).toContain('Body of d.');
  expect(await hookText(box, 'claude', prompted('/a'))).toBe('');
  await disconnect([], where(box));
  expect(Object.keys(treeOf(box.path('.claude')))).toEqual(['commands/b.md']);
});

test('the server follows the variable in which its host names the project', async () => {
  const [box, other] = [sandbox(), sandbox({ [at('a')]: skill('a') })];
  const { call } = await serverFor(box, 'claude', { env: { CLAUDE_PROJECT_DIR: other.root } });
  expect((await call('load_skill', { name: 'a' })).text).toContain('Body of a.');
});

test('the model is told once when the installed skills lag the lock', async () => {
  const box = (await synced()).clone();
  expect(await hookText(box, 'claude', prompted('Hello'))).toMatch(/missing or out of date.*install/);
  expect(await hookText(box, 'claude', prompted('Hello'))).toBe('');
});

test('doctor sees a stale block and export, which a sync or an install refreshes', async () => {
  const { server, box, sources } = await synced();
  await connect(['agents-md'], where(box));
  await connect(['windsurf'], where(box, { export: true }));
  const stale = async () => (await box.json('doctor')).diagnostics.filter(({ code }) => code === 'stale-copy');
  expect(await stale()).toEqual([]);
  box.write({ [at('late')]: skill('late') });
  expect(await stale()).toHaveLength(2);
  await sources.install();
  expect(await stale()).toEqual([]);
  server.publish(version(2));
  await sources.sync();
  expect(box.read('AGENTS.md')).toMatch(/late.*Version 2/s);
  expect(box.read('.windsurf/skills/a/SKILL.md')).toContain('Version 2');
});

test("an export survives git's line ends, reaches its plugin, and warns of a flood", async () => {
  const box = sandbox({
    ...plugin('.skills/skills/kit', 'kit'),
    '.skills/skills/kit/skills/a/SKILL.md': skill(
      'a',
      'A.',
      'Run ${CLAUDE_PLUGIN_ROOT}/run.sh and read ../../notes.md.',
    ),
    '.skills/skills/kit/run.sh': '',
    '.skills/skills/kit/notes.md': '',
  });
  const run = () => connect(['gemini'], where(box, { export: true }));
  await run();
  const copy = '.gemini/skills/a/SKILL.md';
  const [, script, notes] = /Run (\S+) and read (\S+)\./.exec(box.read(copy));
  expect([box.path(script), resolve(box.path(copy), '..', notes)].map(existsSync)).toEqual([true, true]);
  box.write({ [copy]: box.read(copy).replaceAll('\n', '\r\n') });
  expect(await run()).toMatchObject({ changes: [], diagnostics: [] });
  box.write(makeLibrary('.skills/skills', 60).files);
  expect((await run()).diagnostics).toMatchObject([{ code: 'floods-host' }, { code: 'listed-by-host' }]);
});

test('a listing that has skills of its own stays on until those are ours too', async () => {
  const box = installed({
    ...makeLibrary('.gemini/skills', 200).files,
    '~/.gemini/extensions/kit/skills/a/SKILL.md': skill('a'),
  });
  expect(await connect(['gemini'], where(box))).toMatchObject({
    connections: [{ isListingOff: false }],
    diagnostics: [{ code: 'unscanned-folder' }],
  });
  box.write({ '~/.skills/registry.yaml': 'paths: [~/.gemini/extensions]' });
  expect((await connect(['gemini'], where(box))).connections).toMatchObject([{ isListingOff: true }]);
});

test("the user's own grants, ignored folders and hooks outlast a connection", async () => {
  const box = installed(makeLibrary('.claude/skills', 400).files);
  const own = {
    '.claude/settings.json': '{"permissions":{"allow":["mcp__skillfold__load_skill"]}}',
    '~/.copilot/settings.json': JSON.stringify({ ignoredSkillsLocations: [box.path('.claude/skills')] }),
  };
  box.write(own);
  await disconnect([], where(box));
  await connect(['claude', 'copilot'], where(box));
  const hooks = '.github/hooks/skillfold.json';
  box.write({ [hooks]: box.read(hooks).replace('"hooks": {', '"hooks": {"preToolUse": [{"bash": "mine"}],') });
  await connect(['claude', 'copilot'], where(box));
  await disconnect([], where(box));
  expect(Object.keys(own).map(box.read)).toEqual(Object.values(own));
  expect(dataOf(box, hooks)).toEqual({ version: 1, hooks: { preToolUse: [{ bash: 'mine' }] } });
});

test("an agent's tools hold in every host, however they are spelt", async () => {
  const box = installed({
    '.skills/agents/looks.md': agent('disallowedTools: Write, Edit, Bash'),
    '.skills/agents/edits.md': agent('tools: [read_file, write]'),
  });
  await connect(['claude', 'codex', 'gemini'], where(box));
  expect(box.read('.claude/agents/edits.md')).toContain('tools: Read, Write, mcp__');
  expect(box.read('.codex/agents/looks.toml')).toContain('"read-only"');
  expect(box.read('.codex/agents/edits.toml')).not.toContain('"read-only"');
  expect(box.read('.gemini/agents/looks.md').match(/ (?:read_file|write_file|run_shell_command)/g)).toEqual([
    ' read_file',
  ]);
});

test("a skill takes over no command of the host's, and its arguments last for one prompt of one host", async () => {
  const box = installed({
    [at('clear')]: skill('clear'),
    [at('ship')]: skill('ship', 'Ships.', 'Ship [$ARGUMENTS].', HIDDEN),
  });
  await connect(['claude', 'codex'], where(box));
  expect([box.has('.claude/commands/clear.md'), await hookText(box, 'claude', prompted('/clear'))]).toEqual([
    false,
    '',
  ]);
  const load = async (host) => (await (await serverFor(box, host)).call('load_skill', { name: 'ship' })).text;
  await hookText(box, 'claude', prompted('/ship v2'));
  expect(await load('claude')).toContain('Ship [v2].');
  expect(await load('codex')).toContain('only the user may start');
  await hookText(box, 'claude', { ...START, session_id: 'another' });
  await hookText(box, 'claude', prompted('Go on'));
  expect(await load('claude')).toContain('Ship [$ARGUMENTS].');
});

test('a hidden skill is not opened by starting it as a workflow, or by a load that was refused', async () => {
  const box = installed({
    [at('ship')]: skill('ship', 'Ships.', 'Ship.', HIDDEN),
    '.skills/skills/ship/steps/step-01-go.md': 'Go.',
  });
  await connect(['codex'], where(box));
  const { call } = await serverFor(box, 'codex');
  expect((await call('start_workflow', { name: 'ship', output: 'o.md' })).text).toContain('only the user may start');
  await hookText(box, 'codex', {
    hook_event_name: 'PostToolUse',
    tool_name: 'mcp__skillfold__load_skill',
    tool_input: { name: 'ship' },
  });
  await hookText(box, 'codex', prompted('Go on.'));
  expect((await call('load_skill', { name: 'ship' })).isError).toBe(true);
});

test("a host's server finds a workflow that was added after it started", async () => {
  const box = installed();
  const { call } = await serverFor(box, 'codex');
  box.write({ '.skills/workflows/late.yaml': 'name: late\ndescription: Late.\nsteps: [{instructions: Arrive.}]\n' });
  expect((await call('start_workflow', { name: 'late', output: 'o.md' })).text).toContain('Arrive.');
});

test("an agent with an empty list of tools gets none, and the host's own agent of its name gets none of its skills", async () => {
  const box = installed({ [at('a')]: skill('a'), '.skills/agents/worker.md': agent('tools: []\nskills: [a]') });
  await connect(['codex'], where(box));
  expect(dataOf(box, '.codex/agents/project-worker.toml').sandbox_mode).toBe('read-only');
  const started = (type) =>
    hookText(box, 'codex', { hook_event_name: 'SubagentStart', agent_id: type, agent_type: type });
  expect([await started('worker'), await started('project-worker')]).toEqual(['', expect.stringContaining('name="a"')]);
});

test("AGENTS.md never gets the user's skill from a cached catalog", async () => {
  const box = installed({
    '~/.claude/skills/secret/SKILL.md': skill('secret'),
    '.claude/skills/a/SKILL.md': skill('a'),
  });
  symlink(box.path('~/.claude/skills/secret'), box.path('.claude/skills/secret'), 'junction');
  expect((await box.run('catalog', '--no-user')).stdout).toContain('secret');
  await box.run('connect', 'agents-md');
  expect(box.read('AGENTS.md').match(/^- (?:a|secret):/gm)).toEqual(['- a:']);
});

test('a copy with a damaged marker costs only itself, and --force replaces it', async () => {
  const box = installed({ [at('a')]: skill('a'), [at('b')]: skill('b') });
  const marker = '.claude/skills/a/.skillfold-export.json';
  await connect(['claude'], where(box, { export: true }));
  const whole = box.read(marker);
  box.write({ [marker]: `<<<<<<< HEAD\n${whole}` });
  expect(await hookText(box, 'claude', START)).toContain('- a');
  expect((await connect(['claude'], where(box, { export: true }))).diagnostics).toMatchObject([
    { code: 'edited-copy' },
  ]);
  await connect(['claude'], where(box, { export: true, force: true }));
  expect(box.read(marker)).toBe(whole);
});

test('an export warns of a host that would offer hidden skills', async () => {
  const box = installed({ [at('ship')]: skill('ship', 'Ships.', 'Ship.', HIDDEN) });
  const codesFor = async (host) =>
    (await connect([host], where(box, { export: true }))).diagnostics.map(({ code }) => code);
  expect([await codesFor('claude'), await codesFor('gemini')]).toEqual([[], ['listed-by-host']]);
});

test('disabling a skill that the host lists itself is not counted as a saving', async () => {
  const box = installed({ '.claude/skills/a/SKILL.md': skill('a'), '.claude/skills/b/SKILL.md': skill('b') });
  const [before] = (await connect(['claude'], where(box))).connections;
  await box.run('disable', 'a');
  const [after] = (await connect(['claude'], where(box))).connections;
  expect([after.listedByHost, after.tokensBefore]).toEqual([2, before.tokensBefore]);
});

test("in Copilot a skill typed in the first prompt stays allowed, though the start's hook may end later", async () => {
  const box = installed({ [at('ship')]: skill('ship', 'Ships.', 'Ship.', HIDDEN) });
  await connect(['copilot'], where(box));
  await hookText(box, 'copilot', prompted('/ship'));
  await hookText(box, 'copilot', START);
  expect((await (await serverFor(box, 'copilot')).call('load_skill', { name: 'ship' })).isError).toBe(false);
});
