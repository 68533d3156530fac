// Installs the package outside the checkout, and uses it as a stranger would.
// Usage: node scripts/check-package.mjs [--git] [NODE_VERSION...]
// With --git it installs the last commit's URL instead of a tarball. Without a version it uses the Node that runs it.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { npm } from './npm.mjs';

const SHIPPED =
  'CHANGELOG.md LICENSE README.md agents dist package.json registry.lock.json registry.schema.json skills templates workflows';
const PROGRAM = `import { type Item, openProject, openRegistry, openSources, SkillfoldError } from 'skillfold';
const registry = await openRegistry();
const items: Item[] = await registry.search('hello');
const isSound: boolean = (await (await openSources()).verify()).ok;
const next: number | null = (await (await openProject()).handoff('a-b').status()).nextPhase;
const code = await registry.load('absent').catch((error: unknown) => error instanceof SkillfoldError && error.code);
console.log(items[0]?.id, isSound, next, code);
`;

const { values: flags, positionals: versions } = parseArgs({
  options: { git: { type: 'boolean' } },
  allowPositionals: true,
});
const repository = fileURLToPath(new URL('..', import.meta.url));
const base = mkdtempSync(join(tmpdir(), 'skillfold-package-'));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));

function folderWith(name, files = {}) {
  const folder = join(base, name);
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
  return folder;
}

const pack = (cwd) =>
  join(base, npm(['pack', '--silent', '--pack-destination', base], { cwd }).trim().split('\n').at(-1));

function makeRemote() {
  const cwd = folderWith('remote [é] (1)', {
    'skills/greeting/SKILL.md': '---\nname: greeting\ndescription: Greets.\n---\nSay hello.\n',
  });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const words of ['init -q', 'add .', 'commit -qm Add'])
    execFileSync('git', [...identity, ...words.split(' ')], { cwd });
  return `git+${pathToFileURL(cwd)}`;
}

/** Node's own build, from its package on npm. */
function installNode(version) {
  const name = `node-${process.platform}-${process.arch}`;
  const prefix = folderWith(`node-${version}`);
  npm(['install', '--ignore-scripts', '--loglevel=error', '--prefix', prefix, `${name}@${version}`]);
  return join(prefix, 'node_modules', name, 'bin/node');
}

async function check(node, tarball, remote) {
  const [version, napi] = execFileSync(node, ['-p', 'process.version+" "+process.versions.napi'], {
    encoding: 'utf8',
  }).split(/\s/);
  const hasBinary = Number(napi) >= 10;
  const manifest = JSON.stringify({ type: 'module', allowScripts: { 'better-sqlite3': true } });
  const cwd = folderWith(`my project [é] ${version}`, { 'package.json': manifest, 'program.ts': PROGRAM });
  const home = folderWith(`home ${version}`);
  const PATH = dirname(node) + delimiter + process.env.PATH;
  const env = { PATH, HOME: home, USERPROFILE: home };
  const run = (command, ...args) => execFileSync(command, args, { cwd, env, encoding: 'utf8' });
  const bin = (name) => join(cwd, 'node_modules/.bin', name);

  const started = Date.now();
  const scripts = hasBinary && !flags.git ? ['--ignore-scripts'] : [];
  npm(['install', '--no-audit', '--no-fund', '--loglevel=error', ...scripts, tarball], {
    node,
    cwd,
    env: { ...process.env, PATH },
  });
  const seconds = ((Date.now() - started) / 1000).toFixed(1);
  const shipped = readdirSync(join(cwd, 'node_modules/skillfold')).filter((name) => name !== 'node_modules');
  assert.deepEqual(shipped.sort(), SHIPPED.split(' '));

  assert.match(run(bin('skills'), 'activate', 'reviewer'), /<skill_content name="reviewing-changes">/);
  assert.match(run(bin('skillfold'), 'workflow', 'start', '--output', 'change.md'), /<workflow_step name="1">/);
  run(bin('skillfold'), 'add', remote, '--name', 'team');
  assert.deepEqual(JSON.parse(run(bin('skillfold'), 'sync', '--json')).unchanged, ['team:greeting']);
  assert.match(run(bin('skillfold'), 'search', 'hello'), /team:greeting/);

  const client = new Client({ name: 'check', version: '1' });
  await client.connect(new StdioClientTransport({ command: bin('skillfold'), args: ['mcp'], cwd, env }));
  const { content } = await client.callTool({ name: 'search_skills', arguments: { query: 'hello' } });
  await client.close();
  assert.match(content[0].text, /team:greeting/);

  run(
    join(repository, 'node_modules/.bin/tsc'),
    '--strict',
    '--skipLibCheck',
    'false',
    '--module',
    'nodenext',
    'program.ts',
  );
  assert.equal(run(node, 'program.js'), 'team:greeting true 1 NOT_FOUND\n');
  console.log(
    `On Node ${version} it installs in ${seconds} s${scripts.length > 0 ? ', with no install script,' : ''} and works.`,
  );
}

/** Follows docs/install.md, on a machine where Vercel's package already owns the global command `skills`. */
function checkBesideVercels(tarball) {
  const [usual, own, home] = ['global', '.skillfold', 'home'].map((name) => folderWith(name));
  const install = (prefix, what) =>
    npm(['install', '--global', '--ignore-scripts', '--loglevel=error', '--prefix', prefix, what], { stdio: 'pipe' });
  const { devDependencies } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
  install(usual, devDependencies['vercel-skills'].replace('npm:', ''));
  assert.throws(() => install(usual, tarball), /EEXIST/);
  install(own, tarball);
  const env = {
    PATH: [join(usual, 'bin'), dirname(process.execPath), join(own, 'bin')].join(delimiter),
    HOME: home,
    DO_NOT_TRACK: '1',
  };
  const run = (command, ...args) => spawnSync(command, args, { cwd: folderWith('beside'), env, encoding: 'utf8' });
  assert.match(run('skillfold', '--help').stdout, /^Skillfold/);
  // Vercel's command is only looked up, since it does not start on Node 20.
  assert.equal(run('/bin/sh', '-c', 'command -v skills').stdout.trim(), join(usual, 'bin/skills'));
  assert.deepEqual(JSON.parse(run('skillfold', 'connect', 'claude', '--json').stdout).diagnostics, []);
  console.log("It installs beside Vercel's skills.");
}

const tarball = flags.git ? `git+${pathToFileURL(repository)}` : pack(repository);
const remote = makeRemote();
for (const node of versions.length > 0 ? versions.map(installNode) : [process.execPath])
  await check(node, tarball, remote);
if (!flags.git) checkBesideVercels(tarball);
