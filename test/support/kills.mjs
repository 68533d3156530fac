// Every command that writes, with a project for it to be killed in. Shared by the kill test and benchmark.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/cli/main.cjs', import.meta.url));
const KILL_SWITCH = fileURLToPath(new URL('kill-switch.cjs', import.meta.url));
const INSTALLED = '.skills/sources/team/skills';
const PHASE = JSON.stringify({ status: 'completed', detail: 'Long.' });

const skills = (version) =>
  Object.fromEntries(
    ['a', 'b', 'c'].flatMap((name) => [
      [`skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: Version ${version}.\n---\nBody.\n`],
      [`skills/${name}/notes.md`, `Notes on ${name}.\n`],
    ]),
  );

const add = 'add UPSTREAM --name team';
const edits = { [`${INSTALLED}/a/notes.md`]: 'Mine.', [`${INSTALLED}/a/more.md`]: 'Mine too.' };
const exported = 'connect claude --export --no-bundled';
const hostFiles = { '.mcp.json': '{\n  "mcpServers": {}\n}\n', 'AGENTS.md': '# Ours\n' };
const phase = [{ 'in.json': PHASE }, 'handoff write r _work/notes.md --from in.json'];
const finished = [...phase, 'handoff write r phase-01-plan.json --from in.json --final'];

/** The last step is the one that is killed. A step is a command, files to write, a release, or git's arguments. */
export const SCENARIOS = {
  add: [add],
  sync: [add, 2, 'sync'],
  'sync --force': [add, edits, 2, 'sync --force'],
  'sync, with an export': [add, exported, 2, 'sync'],
  install: [add, { '.skills': null, '../home/.cache': null }, 'install'],
  remove: [add, exported, 'remove team'],
  eject: [add, edits, 'eject a'],
  'sync --merge': [add, edits, 2, 'sync --merge'],
  'sync --merge, ejected': [add, edits, 'eject a', 2, 'sync --merge'],
  disable: [add, exported, 'disable a'],
  'merge-lock': [
    add,
    ['add', '-A'],
    ['commit', '-m', 'Base'],
    ['checkout', '-b', 'other'],
    2,
    'sync',
    ['commit', '-am', 'Theirs'],
    ['checkout', 'main'],
    3,
    'sync',
    ['commit', '-am', 'Ours'],
    ['merge', 'other'],
    'merge-lock',
  ],
  'cache prune': [add, 2, 'sync', 'cache prune --days 0'],
  publish: [skills(1), 'publish skills --out site', skills(2), 'publish skills --out site'],
  connect: [hostFiles, 'connect claude codex agents-md'],
  'connect --user': ['connect claude gemini --user'],
  'connect --export': [add, exported],
  disconnect: [add, hostFiles, 'connect claude agents-md', exported, 'disconnect'],
  init: ['init'],
  'init --import': [
    { 'skills-lock.json': '{"skills":{"a":{"source":"../upstream","sourceType":"local"}}}' },
    'init --import',
  ],
  new: ['new skill mine'],
  'workflow start': [{ 'out.md': 'My text.\n' }, 'workflow start quick-change --output out.md'],
  'workflow done': ['workflow start quick-change --output out.md', 'workflow done out.md --step 1'],
  'handoff write': finished,
  'handoff gate': [...finished, 'handoff gate r 1 passed'],
  'handoff compact': [...finished, 'handoff compact r'],
  'handoff clean': [...finished, 'handoff clean r'],
  'memory-bank': [{ 'memory-bank/intents/001-a/requirements.md': 'A.' }, 'memory-bank master'],
  'stats --html': ['stats --html report.html'],
};

/** Prepares one scenario in `folder`, and gives a way to kill its last command and run it again. */
export async function prepare(name, folder) {
  const [live, saved, upstream] = ['live', 'saved', 'live/upstream'].map((part) => join(folder, part));
  const [cwd, home] = [join(live, 'project'), join(live, 'home')];
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home };
  const git = (where, args) => {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'init.defaultBranch=main'];
    try {
      execFileSync('git', [...identity, ...args], { cwd: where, env, stdio: 'pipe' });
    } catch (error) {
      if (args[0] !== 'merge') throw error;
    }
  };
  const release = (version) => {
    write(upstream, skills(version));
    for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Release']]) git(upstream, args);
  };
  const run = (command, more = {}) => {
    const args = command.split(' ').map((word) => (word === 'UPSTREAM' ? `git+${pathToFileURL(upstream)}` : word));
    const child = spawn(process.execPath, ['--require', KILL_SWITCH, CLI, ...args], {
      cwd,
      env: { ...env, ...more },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    return new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, stderr })));
  };
  const mustRun = async (command) => {
    const result = await run(command);
    if (result.code !== 0) throw new Error(`${command}: ${result.stderr}`);
    return result;
  };

  for (const place of [cwd, home]) mkdirSync(place, { recursive: true });
  git(cwd, ['init']);
  release(1);
  for (const step of SCENARIOS[name].slice(0, -1)) {
    if (typeof step === 'string') await mustRun(step);
    else if (typeof step === 'number') release(step);
    else if (Array.isArray(step)) git(cwd, step);
    else write(cwd, step);
  }
  const command = SCENARIOS[name].at(-1);
  cpSync(live, saved, { recursive: true });
  const reset = () => {
    rmSync(live, { recursive: true });
    cpSync(saved, live, { recursive: true });
  };
  reset();
  const steps = Number(/steps: (\d+)/.exec((await mustRun(command)).stderr)[1]);
  const expected = stateOf(live);

  return {
    steps,
    expected,
    async killAt(step, isMidWrite = false) {
      reset();
      const { signal } = await run(command, { KILL_AT_STEP: String(step), KILL_MID_WRITE: isMidWrite ? '1' : '' });
      const again = await run(command);
      return { wasKilled: signal === 'SIGKILL', state: stateOf(live), stderr: again.stderr };
    },
  };
}

function write(folder, files) {
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    if (content === null) rmSync(join(folder, file), { recursive: true });
    else writeFileSync(join(folder, file), content);
  }
}

/** The files of the project and the home folder, less the cache, git's own, and the times in names and texts. */
function stateOf(folder) {
  const timeless = (text) => text.replace(/\d{4}-\d\d-\d\dT[\d:.-]+Z/g, 'TIME');
  const files = readdirSync(folder, { recursive: true })
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => !/^upstream|^home\/\.cache|\/\.git\//.test(file) && lstatSync(join(folder, file)).isFile())
    .sort();
  return Object.fromEntries(files.map((file) => [timeless(file), timeless(readFileSync(join(folder, file), 'utf8'))]));
}
