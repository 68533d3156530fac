// What only Windows can get wrong. `npm run test:windows` runs this under Wine, with the rest of the suite.
import { execSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { dataOf, hookText, installed, prompted, START } from './support/hosts.js';
import { connectClient } from './support/mcp.js';
import { isWindows } from './support/needs.js';
import { agent, failureOf, sandbox, skill, treeOf } from './support/sandbox.js';
import { synced, version } from './support/synced.js';

const crlf = (text) => text.replaceAll('\n', '\r\n');
const FILES = {
  '.skills/skills/a/SKILL.md': crlf(skill('a')),
  '.skills/skills/a/references/Guide.md': crlf('# One\nFirst.\n# Two\nSecond.\n'),
  '.skills/skills/a/.env': 'canary',
  '.skills/agents/worker.md': crlf(agent('skills: [a]')),
  '../lib/skills/b/SKILL.md': skill('b'),
  '../secret.md': 'canary',
};

describe.runIf(isWindows)('on Windows', () => {
  test('a path may have backslashes, a drive letter, and any letter case', async () => {
    const box = sandbox(FILES);
    for (const spell of [(path) => path, (path) => path.toLowerCase(), (path) => path.replaceAll('\\', '/')]) {
      const { items } = await box.json(
        'list',
        '--no-bundled',
        '-C',
        spell(box.root),
        '--dir',
        spell(box.path('../lib')),
      );
      expect(items.map(({ id }) => id)).toEqual(['a', 'b']);
      expect((await box.json('activate', spell(box.path('.skills/agents/worker.md')))).loaded).toEqual(['a']);
    }
    expect((await box.json('read', 'a', 'REFERENCES\\guide.md', '--section', 'Two')).text).toContain('Second.');
  });

  test('no spelling of a path reads a secret, or a file outside the skill', async () => {
    const box = sandbox(FILES);
    const registry = await box.open();
    const outside = box.path('../secret.md');
    const spellings = [
      '.ENV',
      '.env.',
      '.env::$DATA',
      '..\\..\\..\\..\\secret.md',
      outside,
      outside.slice(2),
      `\\\\?\\${outside}`,
    ];
    for (const file of spellings)
      expect((await failureOf(() => registry.read('a', file))).code, file).toMatch(/FORBIDDEN_PATH|NOT_FOUND/);
  });

  test('what is stored has forward slashes, and keeps its line ends', async () => {
    const box = sandbox({ ...FILES, 'registry.yaml': crlf('# Ours\nversion: 1\n'), 'out.md': crlf('# Plan\nText.\n') });
    await box.run('add', '..\\lib');
    await box.run('workflow', 'start', 'quick-change', '--output', '.\\out.md');
    await box.run('publish', '..\\lib', '--out', 'docs\\site');
    await box.run('stats', '--html', 'docs\\report.html');
    expect(box.read('registry.yaml')).toContain('lib: ../lib\r\n');
    for (const file of ['registry.yaml', 'out.md']) expect(box.read(file)).not.toMatch(/[^\r]\n|\\/);
    expect(box.read('docs/site/.well-known/agent-skills/index.json')).not.toContain('\\');
    expect(box.read('docs/report.html')).not.toContain('skillfold-test-');
  });

  test('a folder source may be given by its drive letter', async () => {
    const box = sandbox(FILES);
    expect((await box.json('add', box.path('../lib'))).added).toEqual(['lib:b']);
    expect(await box.ids()).toEqual(['a', 'lib:b']);
  });

  test('a forced sync backs an edit up, under a path with an accent', async () => {
    const { server, box } = await synced();
    box.write({ '.skills/sources/team/skills/b/new/mine.md': 'Mine.' });
    server.publish(version(2));
    const { backups, updated } = await box.json('sync', '--force');
    expect([updated, treeOf(backups[0])]).toEqual([['team:a', 'team:b'], { 'skills/b/new/mine.md': 'Mine.' }]);
    expect(box.read('registry.lock.json')).not.toContain('\\');
  });

  test('the hook that connect writes runs in cmd, and the server starts', async () => {
    const box = installed(FILES);
    await box.run('connect', 'claude', '--user');
    const [{ hooks }] = dataOf(box, '~/.claude/settings.json').hooks.SessionStart;
    const input = JSON.stringify({ ...START, cwd: box.root });
    expect(execSync(hooks[0].command, { cwd: box.root, env: box.env, input }).toString()).toContain('Does a.');
    expect(await hookText(box, 'codex', { ...prompted('$a'), cwd: box.root.toLowerCase() })).toContain('Body of a.');
    const { call } = await connectClient(box, dataOf(box, '~/.claude.json').mcpServers.skillfold);
    expect((await call('read_skill_file', { name: 'a', path: 'references\\Guide.md' })).text).toContain('First.');
  });

  test('a file that another program holds open is left as it is, with a message that says so', async () => {
    const box = sandbox({ 'out.md': 'Text.\n' });
    const handle = openSync(box.path('out.md'), 'r');
    const { error } = await box.json('workflow', 'start', 'quick-change', '--output', 'out.md');
    closeSync(handle);
    expect([error.hint, box.read('out.md')]).toEqual([expect.stringContaining('has it open'), 'Text.\n']);
  });
});
