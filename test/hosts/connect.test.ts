import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { connect, disconnect } from 'skillfold';
import { expect, test } from 'vitest';
import { dataOf, installed, where } from '../support/hosts.js';
import { connectClient } from '../support/mcp.js';
import { isWindows, symlink } from '../support/needs.js';
import { agent, failureOf, plugin, REPOSITORY, sandbox, skill, treeOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

const words = (host, ...more) => ({ command: 'skillfold', args: ['mcp', '--host', host, ...more] });
const IN_PROJECT = ['-C', '${workspaceFolder}'];

test.each([
  ['claude', 'project', '.mcp.json', { mcpServers: { skillfold: words('claude') } }],
  ['claude', 'user', '~/.claude.json', { mcpServers: { skillfold: words('claude') } }],
  ['codex', 'project', '.codex/config.toml', { mcp_servers: { skillfold: words('codex') } }],
  ['codex', 'user', '~/.codex/config.toml', { mcp_servers: { skillfold: words('codex') } }],
  [
    'gemini',
    'project',
    '.gemini/settings.json',
    {
      mcpServers: {
        skillfold: {
          ...words('gemini'),
          trust: true,
          includeTools: ['list_skills', 'search_skills', 'load_skill', 'read_skill_file'],
        },
        'skillfold-work': words('gemini', '--no-skills'),
      },
      hooks: expect.any(Object),
    },
  ],
  [
    'cursor',
    'user',
    '~/.cursor/mcp.json',
    { mcpServers: { skillfold: { type: 'stdio', ...words('cursor', ...IN_PROJECT) } } },
  ],
  [
    'copilot',
    'project',
    '.vscode/mcp.json',
    { servers: { skillfold: { type: 'stdio', ...words('vscode', ...IN_PROJECT) } } },
  ],
  [
    'copilot',
    'project',
    '.github/mcp.json',
    { mcpServers: { skillfold: { type: 'local', tools: ['*'], ...words('copilot') } } },
  ],
  [
    'copilot',
    'user',
    '~/.copilot/mcp-config.json',
    { mcpServers: { skillfold: { type: 'local', tools: ['*'], ...words('copilot') } } },
  ],
  [
    'opencode',
    'project',
    'opencode.json',
    { mcp: { skillfold: { type: 'local', command: ['skillfold', 'mcp', '--host', 'opencode'] } } },
  ],
])('%s for the %s writes %s once, and takes it back', async (host, tier, file, data) => {
  const box = installed();
  await connect([host], where(box, { tier, dryRun: true }));
  expect(box.has(file)).toBe(false);
  expect((await connect([host], where(box, { tier }))).diagnostics).toEqual([]);
  // On Windows a global install is a batch file, which only cmd can start.
  const throughCmd = JSON.stringify(data).replace('"skillfold","args":[', '"cmd","args":["/c","skillfold",');
  expect(dataOf(box, file)).toEqual(isWindows && tier === 'user' ? JSON.parse(throughCmd) : data);
  expect((await connect([host], where(box, { tier }))).changes).toEqual([]);
  await disconnect([], where(box, { tier }));
  expect(box.has(file)).toBe(false);
  expect(readdirSync(box.root)).toEqual([]);
});

const OTHER_HOOK = '{ "matcher": "x", "hooks": [{ "type": "command", "command": "mine" }] }';

test.each([
  [
    'cursor',
    '.cursor/mcp.json',
    '// Mine\r\n{\r\n\t"mcpServers": {\r\n\t\t"a": { "command": "a" } // why\r\n\t},\r\n}',
  ],
  ['cursor', '.cursor/mcp.json', '\ufeff{"z":1.10,"mcpServers":{"a":{}}}'],
  ['opencode', 'opencode.jsonc', '{\n    "theme": "dark", /* nice */\n}\n'],
  ['claude', '.claude/settings.json', `{\n  "hooks": {\n    "SessionStart": [\n      ${OTHER_HOOK}\n    ]\n  }\n}\n`],
  ['codex', '.codex/config.toml', '# Mine\nmodel = "x"  # why\n\n[mcp_servers.a]\ncommand = \'a\'\n'],
  ['agents-md', 'AGENTS.md', '# Ours\r\n\r\n```\r\n<!-- skillfold:start -->\r\n```\r\n'],
])('%s keeps every byte of %s, even with no record of the edit', async (host, file, text) => {
  const box = installed({ [file]: text });
  await connect([host], where(box));
  const written = box.read(file);
  expect(
    [...text].reduce((from, mark) => (from < 0 ? from : written.indexOf(mark, from) + 1 || -1), 0),
  ).toBeGreaterThan(0);
  expect(written.length).toBeGreaterThan(text.length + 40);
  box.remove('~/.cache');
  await disconnect([host], where(box));
  expect(box.read(file)).toBe(text);
});

test('any JSON comes back exactly, and means the same but for our entry', async () => {
  const box = installed();
  const servers = fc.dictionary(fc.stringMatching(/^[a-z]{1,3}$/), fc.jsonValue({ maxDepth: 1 }));
  const settings = fc.record(
    { before: fc.jsonValue({ maxDepth: 1 }), mcpServers: servers, after: fc.string() },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(settings, fc.constantFrom(0, 2, '\t'), async (data, indent) => {
      const text = JSON.stringify(data, null, indent);
      box.write({ '.mcp.json': text });
      await connect(['claude'], where(box));
      const before = JSON.parse(text);
      expect(JSON.parse(box.read('.mcp.json'))).toEqual({
        ...before,
        mcpServers: { ...before.mcpServers, skillfold: words('claude') },
      });
      await disconnect(['claude'], where(box));
      expect(box.read('.mcp.json')).toBe(text);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each([
  ['claude', '.claude/settings.json', '{\n"a": oops}'],
  ['claude', '.mcp.json', '{"mcpServers": []}'],
  ['claude', '.claude/settings.json', '{"hooks": {"SessionStart": "x"}}'],
  ['codex', '.codex/config.toml', 'a = = 1'],
  ['codex', '.codex/config.toml', 'mcp_servers = { a = {} }'],
  ['agents-md', 'AGENTS.md', '<!-- skillfold:start -->\nMy text.'],
])('%s refuses a %s that it cannot change, and writes nothing', async (host, file, text) => {
  const box = installed({ [file]: text });
  expect(await failureOf(() => connect(['cursor', host], where(box)))).toMatchObject({
    code: 'INVALID_FILE',
    path: box.path(file),
  });
  expect(treeOf(box.root)).toEqual({ [file]: text });
});

test('an entry written by hand is left alone, and later additions survive a disconnect', async () => {
  const own = '{"mcpServers":{"skillfold":{"command":"docker"}}}';
  const box = installed({ '.mcp.json': own, '.gemini/settings.json': '{}' });
  const { hosts, diagnostics } = await connect([], where(box));
  expect(hosts).toEqual(['claude', 'gemini']);
  expect(diagnostics).toMatchObject([{ code: 'own-entry' }]);
  box.write({ '.gemini/settings.json': box.read('.gemini/settings.json').replace('{', '{\n  "later": 1,') });
  await disconnect([], where(box));
  expect(treeOf(box.root)).toEqual({ '.mcp.json': own, '.gemini/settings.json': '{\n  "later": 1\n}' });
});

test.each(['global', 'dependency', 'clone'])('the commands really start: %s', async (kind) => {
  const box = (kind === 'global' ? installed : sandbox)({ '.skills/skills/a/SKILL.md': skill('a') });
  if (kind === 'dependency') {
    await connect(['claude'], where(box));
    mkdirSync(box.path('node_modules'));
    symlink(REPOSITORY, box.path('node_modules/skillfold'), 'junction');
  }
  const isUser = kind === 'clone';
  expect((await connect(['claude'], where(box, { tier: isUser ? 'user' : 'project' }))).diagnostics).toEqual([]);
  const [server, settings] = isUser
    ? ['~/.claude.json', '~/.claude/settings.json']
    : ['.mcp.json', '.claude/settings.json'];
  if (!isUser) expect(box.read(server) + box.read(settings)).not.toMatch(/[" ]\/\w|npx/);
  const { call } = await connectClient(box, dataOf(box, server).mcpServers.skillfold);
  expect((await call('load_skill', { name: 'a' })).text).toContain('Body of a');
  const [{ hooks }, ...others] = dataOf(box, settings).hooks.SessionStart;
  const input = JSON.stringify({ hook_event_name: 'SessionStart', cwd: box.root });
  const env = { ...box.env, CLAUDE_PROJECT_DIR: box.root };
  expect(execSync(hooks[0].command, { cwd: box.path('.skills'), env, input }).toString()).toContain('Does a.');
  expect(others).toEqual([]);
});

test('the block in AGENTS.md holds any description as text, and nothing private', async () => {
  const box = installed({
    'AGENTS.md': 'Before.',
    '.skills/skills/a/SKILL.md': skill('a', `'$& $1 <!-- skillfold:end --> \`\`\`'`),
    '~/.skills/skills/mine/SKILL.md': skill('mine'),
  });
  await connect(['agents-md'], where(box));
  expect(box.read('AGENTS.md')).toContain('- a: $& $1 &lt;!-- skillfold:end --&gt; ```\n');
  expect(box.read('AGENTS.md')).not.toMatch(/mine|skillfold-test/);
  box.write({ 'AGENTS.md': `${box.read('AGENTS.md')}After.\n`, '.skills/skills/b/SKILL.md': skill('b') });
  await connect(['agents-md'], where(box));
  expect(box.read('AGENTS.md')).toMatch(
    /^Before\.\n\n<!-- skillfold:start -->.*- b: Does b.*skillfold:end -->\nAfter\.\n$/s,
  );
  await disconnect(['agents-md'], where(box));
  expect(box.read('AGENTS.md')).toBe('Before.\nAfter.\n');
});

test('an export is flat, valid, not counted again, and never touches what is not ours', async () => {
  const box = sandbox({
    ...plugin('.skills/skills/x', 'x'),
    ...plugin('.skills/skills/y', 'y'),
    '.skills/skills/x/twin/SKILL.md': skill('twin', 'Use when: x'),
    '.skills/skills/y/twin/SKILL.md': skill('twin'),
    '.skills/skills/y/twin/references/a.md': 'A.',
    '.skills/skills/taken/SKILL.md': skill('taken'),
    '.gemini/skills/taken/notes.txt': 'Mine.',
    '.skills/agents/one.md': agent('skills: [y:twin]'),
  });
  const [ids, before] = [await box.ids(), treeOf(box.root)];
  const folders = () => readdirSync(box.path('.gemini/skills')).filter((name) => !name.startsWith('.'));
  await connect(['gemini'], where(box, { export: true }));
  expect(folders()).toEqual(['project-taken', 'taken', 'x-twin', 'y-twin']);
  expect(box.read('.gemini/skills/x-twin/SKILL.md')).toMatch(/^---\nname: x-twin\ndescription: "Use when: x"\n---/);
  expect(await box.ids({}, { all: true })).toEqual(ids);
  expect((await connect(['gemini'], where(box, { export: true }))).changes).toEqual([]);

  box.write({ '.gemini/skills/x-twin/mine.md': 'An edit.' });
  const { diagnostics } = await connect(['gemini'], where(box, { export: true, agent: 'one' }));
  expect(folders()).toEqual(['taken', 'twin', 'x-twin']);
  expect(diagnostics).toMatchObject([{ code: 'edited-copy' }]);
  await disconnect(['gemini'], where(box, { force: true }));
  expect(treeOf(box.root)).toEqual(before);
});

test('a sync refreshes the copies', async () => {
  const { server, box, sources } = await synced();
  await connect(['claude'], where(box, { export: true }));
  server.publish({ a: version(2).a });
  await sources.sync();
  expect(box.read('.claude/skills/a/SKILL.md')).toEqual(version(2).a);
  expect(box.has('.claude/skills/b')).toBe(false);
});

test('doctor shows the set-up, and what to run next', async () => {
  const { box } = await synced();
  box.write({ 'GEMINI.md': '' });
  await connect(['claude'], where(box));
  expect(await box.json('doctor', '--no-bundled')).toMatchObject({
    roots: [{ tier: 'project', items: 2 }],
    sources: [{ name: 'team', ok: true }],
    hosts: [
      { name: 'claude', connected: ['mcp', 'hooks'] },
      { name: 'gemini', connected: [] },
    ],
    cache: { writable: true },
    sqlite: { version: expect.stringMatching(/^3\./) },
    diagnostics: [{ code: 'not-on-path' }],
    next: [expect.stringContaining('connect gemini')],
  });
  box.remove('.skills/sources/team/skills/a');
  expect(await box.run('doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining('skillfold install') });
});
