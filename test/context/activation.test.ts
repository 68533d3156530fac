import { chmodSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { connectClient } from '../support/mcp.js';
import { agent, sandbox, skill, treeOf } from '../support/sandbox.js';
import { Sqlite } from '../support/sqlite.mjs';

const NOTE = '.claude/.localmemory/fix-a/_work/note.md';
const FILES = {
  '.claude/agents/a.md': agent(`skills: [x]
context:
  memory-bank: construction
  docs: {category: backend, tags: [api]}
  handoff: {run: fix-a, needs: [_work/note.md]}
  status: true
  greeting: true`),
  '.skills/skills/x/SKILL.md': skill('x'),
  '.skills/skills/y/SKILL.md': skill('y'),
  'docs/backend/api.md': `---\ntags: [api]\n---\nDoc text. ${'word '.repeat(400)}`,
  'memory-bank/standards/tech-stack.md': 'Stack text.',
  [NOTE]: 'Note text.',
};
const EVERYTHING = /Body of x.*## Skills.*Doc text.*Stack text.*Note text.*## Project status.*a ready/s;

async function throughHosts(box) {
  const input = JSON.stringify({ hook_event_name: 'SubagentStart', agent_type: 'a', cwd: box.root });
  const hook = JSON.parse((await box.start(['hook', 'claude'], { input }).done).stdout);
  return {
    hook: hook.hookSpecificOutput.additionalContext,
    mcp: await (await connectClient(box)).call('activate_agent', { name: 'a' }),
  };
}

test('context comes last, in activate, the hook and MCP', async () => {
  const box = sandbox(FILES);
  const { text } = await box.json('activate', 'a');
  const { hook, mcp } = await throughHosts(box);
  expect(text).toMatch(EVERYTHING);
  expect(mcp.text).toMatch(EVERYTHING);
  expect((await box.json('activate', 'a')).text).toEqual(text);
  expect(hook).toMatch(/Doc text.*Stack text.*Note text/s);
});

test('the quick track gives lists with sizes, and no content', async () => {
  const { text } = await (await sandbox(FILES).open()).activate('a', { track: 'quick' });
  expect(text).not.toMatch(/ text\./);
  expect(text).toMatch(/- docs\/backend\/api.md \(41\d\)/);
});

test('every budget holds, cuts no file in half, and says what it left out', async () => {
  const registry = await sandbox(FILES).open();
  for (let budget = 150; budget < 1200; budget += 50) {
    const { text, tokens } = await registry.activate('a', { budget });
    expect(tokens).toBeLessThanOrEqual(budget);
    expect(text).toMatch(/(?:word ){399}|- docs\/backend\/api.md|skillfold docs --category=backend/);
  }
});

test.skipIf(process.platform === 'win32')('a provider that fails or is slow becomes one line', async () => {
  const box = sandbox({
    ...FILES,
    '.specsmd/memory-bank.yaml': 'a: [',
    'registry.yaml': 'limits: {contextMs: 300}',
    '.git/HEAD': '',
    'bin/git': '#!/bin/sh\nexec /bin/sleep 600',
  });
  chmodSync(box.path('bin/git'), 0o755);
  box.env.PATH = box.path('bin');
  const { code, stdout } = await box.run('activate', 'a');
  expect(code).toBe(0);
  expect(stdout).toMatch(/Body of x.*\nMemory bank is not available: [^\n]*not valid YAML/s);
  expect(stdout).toMatch(/\nProject status is not available: it took more|git did not answer/);
});

test('a locked database does not cost an agent its docs', async () => {
  const box = sandbox(FILES);
  const database = new Sqlite(box.path('.claude/project.db'));
  onTestFinished(() => database.close());
  database.exec('BEGIN EXCLUSIVE');
  expect(await box.run('activate', 'a')).toMatchObject({
    stdout: expect.stringContaining('Doc text'),
    stderr: expect.stringContaining('holding it'),
  });
});

test('unmet needs fail the activation, and the hook tells the agent to stop', async () => {
  const box = sandbox(FILES);
  box.remove(NOTE);
  expect((await box.json('activate', 'a')).error).toMatchObject({ code: 'UNMET_NEEDS', candidates: ['_work/note.md'] });
  expect(await throughHosts(box)).toMatchObject({
    hook: expect.stringMatching(/^Do not start.*note.md/s),
    mcp: { isError: true },
  });
});

test.each([
  ['context: fork', undefined],
  ['context: {status: false}', undefined],
  ['context: {memory-bank: boss}', 'context-shape'],
  ['context: {docs: {tag: a}}', 'context-shape'],
  ['context: {weather: true}', 'context-shape'],
])('%s asks no provider', async (manifest, code) => {
  const { text, diagnostics } = await (await sandbox({ 'a.md': agent(manifest) }).open()).activate('a.md');
  expect(text).not.toContain('##');
  expect(diagnostics[0]?.code).toEqual(code);
});

test('stats and lint ask no provider', async () => {
  const box = sandbox(FILES);
  const before = treeOf(box.root);
  await Promise.all([box.run('stats'), box.run('lint')]);
  expect(treeOf(box.root)).toEqual(before);
});

test.skipIf(process.platform === 'win32')('a linked .localmemory gives an agent nothing from outside', async () => {
  const box = sandbox({ '.claude/agents/a.md': agent('context: {handoff: r}'), '~/out/r/summary.md': 'Private.' });
  symlinkSync(box.path('~/out'), box.path('.claude/.localmemory'));
  expect((await box.json('activate', 'a')).text).toMatch(/Hand-off is not available: .*outside the project/);
});
