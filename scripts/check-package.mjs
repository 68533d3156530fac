// Installs the package outside the checkout, and uses it as a stranger would.
// Usage: node scripts/check-package.mjs [--git]    With --git, from the last commit's URL instead of `npm pack`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const repository = fileURLToPath(new URL('..', import.meta.url));
const base = mkdtempSync(join(tmpdir(), 'skillfold-package-'));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));
const [project, remote, home] = ['my project [é]', 'remote [é] (1)', 'home'].map((name) => join(base, name));
for (const folder of [project, join(remote, 'skills/greeting'), home]) mkdirSync(folder, { recursive: true });

const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home };
const run = (command, args, options) =>
  execFileSync(command, args, { cwd: project, env, encoding: 'utf8', ...options });
const npm = (args, cwd = project) => run('npm', args, { cwd, env: process.env });
const bin = (name) => join(project, 'node_modules/.bin', name);

const pack = () =>
  join(base, npm(['pack', '--silent', '--pack-destination', base], repository).trim().split('\n').at(-1));
writeFileSync(
  join(project, 'package.json'),
  JSON.stringify({ type: 'module', allowScripts: { 'better-sqlite3': true } }),
);
npm([
  'install',
  '--no-audit',
  '--no-fund',
  process.argv.includes('--git') ? `git+${pathToFileURL(repository)}` : pack(),
]);

const shipped = readdirSync(join(project, 'node_modules/skillfold')).filter((name) => name !== 'node_modules');
const expected =
  'LICENSE README.md agents dist package.json registry.lock.json registry.schema.json skills templates workflows';
assert.deepEqual(shipped.sort(), expected.split(' '));

assert.match(run(bin('skills'), ['activate', 'reviewer']), /<skill_content name="reviewing-changes">/);
assert.match(run(bin('skillfold'), ['workflow', 'start', '--output', 'change.md']), /<workflow_step name="1">/);

writeFileSync(join(remote, 'skills/greeting/SKILL.md'), '---\nname: greeting\ndescription: Greets.\n---\nSay hello.\n');
for (const args of [
  ['init', '-q'],
  ['add', '.'],
  ['commit', '-qm', 'Add a skill'],
]) {
  run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd: remote });
}
run(bin('skillfold'), ['add', `git+${pathToFileURL(remote)}`, '--name', 'team']);
assert.deepEqual(JSON.parse(run(bin('skillfold'), ['sync', '--json'])).unchanged, ['team:greeting']);

const client = new Client({ name: 'check', version: '1' });
await client.connect(new StdioClientTransport({ command: bin('skillfold'), args: ['mcp'], cwd: project, env }));
const { content } = await client.callTool({ name: 'search_skills', arguments: { query: 'hello' } });
await client.close();
assert.match(content[0].text, /team:greeting/);

writeFileSync(
  join(project, 'program.ts'),
  `import { type Item, openProject, openRegistry, openSources, SkillfoldError } from 'skillfold';
const registry = await openRegistry();
const items: Item[] = await registry.search('hello');
const isSound: boolean = (await (await openSources()).verify()).ok;
const next: number | null = (await (await openProject()).handoff('a-b').status()).nextPhase;
const code = await registry.load('absent').catch((error: unknown) => error instanceof SkillfoldError && error.code);
console.log(items[0]?.id, isSound, next, code);
`,
);
run(join(repository, 'node_modules/.bin/tsc'), [
  '--strict',
  '--skipLibCheck',
  'false',
  '--module',
  'nodenext',
  'program.ts',
]);
assert.equal(run(process.execPath, ['program.js']), 'team:greeting true 1 NOT_FOUND\n');
console.log('The package installs and works.');
