import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { added, at, CLAUDE, lay, MARKET, originOf, repositoryOf } from '../support/layouts.js';
import { agent, sandbox } from '../support/sandbox.js';

const TEA = '~/.agents/skills/tea';

test.each([
  ['its Codex settings', () => ({ [`${TEA}/agents/openai.yaml`]: 'policy:\n  allow_implicit_invocation: false\n' })],
  ['metadata.internal', () => at(TEA, 'tea', 'metadata:\n  internal: true\n')],
  ['skillOverrides', () => ({ '.claude/settings.local.json': '{"skillOverrides": {"tea": "off"}}' })],
  ['a denied Skill()', () => ({ '~/.claude/settings.json': '{"permissions": {"deny": ["Skill(tea *)"]}}' })],
  [
    'a skills-dir plugin',
    () => ({
      [`${TEA}/${CLAUDE}`]: '{"name":"pot"}',
      '~/.claude/settings.json': '{"enabledPlugins": {"pot@skills-dir": false}}',
    }),
  ],
  [
    'Codex, by path',
    (box) => ({
      '~/.codex/config.toml': `[[skills.config]]\npath = ${JSON.stringify(box.path(`${TEA}/SKILL.md`))}\nenabled = false\n`,
    }),
  ],
  ['Gemini', () => ({ '.gemini/settings.json': '// mine\n{"skills": {"disabled": ["TEA"]}}' })],
  ['Copilot', () => ({ '~/.copilot/settings.json': '{"disabledSkills": ["tea"]}' })],
  ['OpenCode', () => ({ 'opencode.json': '{"permission": {"skill": {"*": "deny", "ca*": "allow"}}}' })],
])('a skill switched off by %s is not offered, and still loads', async (_, files) => {
  const box = sandbox({ ...at(TEA), ...at('~/.agents/skills/cake') });
  await new Promise((settled) => setTimeout(settled, 30));
  expect((await (await box.open()).catalog()).hidden).toBe(0);
  box.write(files(box));
  const registry = await box.open();
  expect(await registry.catalog()).toMatchObject({ hidden: 1, text: expect.not.stringContaining('tea') });
  expect(await originOf(registry, 'tea')).toBe(TEA);
});

test("a project's setting outranks the user's, and name-only keeps the name", async () => {
  const box = sandbox({
    ...at(TEA),
    '~/.claude/settings.json': '{"skillOverrides": {"tea": "off"}}',
    '.claude/settings.json': '{"skillOverrides": {"tea": "name-only"}}',
  });
  expect((await (await box.open()).catalog()).text).toMatch(/^- tea$/m);
});

test('a plugin that its marketplace leaves off by default does not count', async () => {
  const box = sandbox(at('~/.claude/plugins/cache/shop/pot/1/skills/tea'));
  lay(box.path('~/.claude/plugins'), {
    'installed_plugins.json': { plugins: { 'pot@shop': [{ installPath: 'cache/shop/pot/1' }] } },
    [`marketplaces/shop/${MARKET}`]: { plugins: [{ name: 'pot', source: './pot', defaultEnabled: false }] },
  });
  expect(await box.ids()).toEqual([]);
  box.write({ '~/.claude/settings.json': '{"enabledPlugins": {"pot@shop": true}}' });
  expect(await box.ids()).toEqual(['pot:tea']);
});

test('a name with a colon loads as written, from a manifest and through a filter', async () => {
  const { box, registry } = await added(
    { ...at('skills/tea', 'bar:tea'), ...at('skills/cake') },
    { only: ['bar:tea'] },
  );
  box.write({ 'host.md': agent('skills: ["bar:tea"]') });
  expect((await registry.activate('host.md')).loaded).toEqual(['src:tea']);
});

test.each([
  'apiVersion: v1\nkind: Service\n---\nkind: Deployment\n',
  'version: 0.1\nstorage:\n  cache: {}\nhttp:\n  addr: 5000\n',
  'packages:\n  - name: a\n',
  '- name: a\n',
])("another tool's registry.yaml in a subfolder is passed over: %j", async (text) => {
  const box = sandbox({ '.git/HEAD': '', ...at('.claude/skills/tea'), 'ops/registry.yaml': text });
  expect(await box.ids({ cwd: box.path('ops') })).toEqual(['tea']);
});

test('one at the root that is not even valid for us is named, and never written to', async () => {
  const text = 'kind: Service\n---\nkind: Deployment\n';
  const box = sandbox({ ...at('.claude/skills/tea'), ...at('lib/cake'), 'registry.yaml': text });
  expect((await box.open()).diagnostics).toMatchObject([{ code: 'foreign-settings' }]);
  expect((await box.run('add', './lib')).code).toBe(1);
  expect(box.read('registry.yaml')).toBe(text);
});

test('sources win in the order of the file, whatever their names, and take either spelling of a key', async () => {
  const box = sandbox({
    'registry.yaml': 'sources:\n  team: {from: ./a, allow-http: true, colour: red}\n  2025: ./b\n',
  });
  for (const folder of ['a', 'b'])
    lay(box.root, { [`${folder}/${CLAUDE}`]: { name: 'kit' }, ...at(`${folder}/skills/tea`) });
  const registry = await box.open();
  expect(await originOf(registry, 'kit:tea')).toBe('a/skills/tea');
  expect(registry.diagnostics[0].message).toContain('sources.team.colour');
});

test('a folder called agents is read alike as a path and as a source', async () => {
  const files = { ...at('agents/skills/tea'), 'agents/docs/guide.md': agent('') };
  for (const settings of ['paths: [agents]', 'sources: {src: ./agents}']) {
    expect(await sandbox({ ...files, 'registry.yaml': settings }).ids({}, { kind: 'agent' })).toEqual([]);
  }
});

test('add --no-user never reads the user’s settings', async () => {
  const box = sandbox({ '~/.skills/registry.yaml': 'budget: [' });
  expect((await box.run('add', repositoryOf(at('skills/tea')).url, '--no-user')).code).toBe(0);
});

test('a subcommand is the word after its command', async () => {
  const box = sandbox();
  expect((await box.json('handoff', 'my-run', 'status')).error.code).toBe('USAGE');
  expect((await box.run('workflow', '--output', 'x.md', 'start', 'quick-change')).code).toBe(0);
});

test('new sessions share one cached catalog, each with its own id in it', async () => {
  const box = sandbox(at('.skills/skills/tea'));
  const start = async (id) =>
    (
      await box.start(['hook', 'claude'], {
        input: JSON.stringify({ hook_event_name: 'SessionStart', session_id: id }),
      }).done
    ).stdout;
  const cached = () => readdirSync(box.path('~/.cache/skillfold/memo')).length;
  await start('one');
  const before = cached();
  expect(await start('two')).toContain('--session two');
  expect(cached()).toBe(before);
});

test('doctor reports a server whose program is gone', async () => {
  const server = { command: 'node', args: ['gone/skillfold/dist/cli/main.cjs', 'mcp'] };
  const box = sandbox({ '.mcp.json': JSON.stringify({ mcpServers: { skillfold: server } }) });
  expect((await box.json('doctor')).diagnostics).toContainEqual(
    expect.objectContaining({ code: 'dead-command', severity: 'error' }),
  );
});
