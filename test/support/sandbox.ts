import { spawn } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openProject, openRegistry, openSources } from 'skillfold';
import { onTestFinished } from 'vitest';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(REPOSITORY, 'dist/cli/main.cjs');

/** Real skills and projects kept beside the repository. Tests that read them skip when they are absent. */
export const SHARED = join(REPOSITORY, '../shared');
export const hasShared = existsSync(join(SHARED, 'corpus'));

/** Stands in for GitHub unless a test has a server for it, so that no mistake can leave this machine. */
const NOWHERE = 'http://127.0.0.1:9';

export function skill(name, description = `Does ${name}.`, body = `Body of ${name}.`, more = '') {
  return `---\nname: ${name}\ndescription: ${description}\n${more}---\n\n${body}\n`;
}

export function agent(manifest, body = 'Agent instructions.') {
  return `---\ndescription: An agent.\n${manifest}\n---\n\n${body}\n`;
}

export function plugin(folder, name) {
  return { [`${folder}/.claude-plugin/plugin.json`]: JSON.stringify({ name }) };
}

export function writeFiles(folder, files) {
  for (const [file, content] of Object.entries(files)) {
    const path = resolve(folder, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'skillfold-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A project and a home of their own, under a path with a space, brackets and an accent. `~/` is that home. */
export function sandbox(files = {}, variables = {}) {
  const base = temporaryFolder();
  const root = join(base, 'my projét [1] (a)');
  const home = join(base, 'home');
  mkdirSync(root);
  mkdirSync(home);
  const env = {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    HOME: home,
    USERPROFILE: home,
    GITHUB_API_URL: NOWHERE,
    ...variables,
  };
  const path = (file = '.') => (file.startsWith('~/') ? join(home, file.slice(2)) : resolve(root, file));

  const start = (args, options = {}) => {
    const { input, env: more, ...rest } = options;
    const child = spawn(process.execPath, [CLI, ...args], { cwd: root, env: { ...env, ...more }, ...rest });
    child.stdin.on('error', () => {}).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    const done = new Promise((settle) => child.on('close', (code, signal) => settle({ code, signal, ...output })));
    return { child, done };
  };

  const box = {
    base,
    root,
    home,
    env,
    path,
    start,
    write: (more) =>
      writeFiles(root, Object.fromEntries(Object.entries(more).map(([file, content]) => [path(file), content]))),
    read: (file) => readFileSync(path(file), 'utf8'),
    has: (file) => existsSync(path(file)),
    remove: (file) => rmSync(path(file), { recursive: true, force: true }),
    open: (options = {}) => openRegistry({ cwd: root, env, bundled: false, ...options }),
    project: () => openProject({ cwd: root, env }),
    sources: (options = {}) => openSources({ cwd: root, env, ...options }),
    ids: async (options = {}, list = {}) => (await box.open(options)).list(list).map(({ id }) => id),
    run: (...args) => start(args).done,
    json: async (...args) => JSON.parse((await start([...args, '--json']).done).stdout),
  };
  box.write(files);
  return box;
}

/** The error that a call throws or rejects with. */
export async function failureOf(call) {
  try {
    await call();
  } catch (error) {
    return error;
  }
  throw new Error('Expected a failure.');
}

/** Every file below a folder, with its content and executable bit; with `stamps`, its inode and time too. */
export function treeOf(folder, { stamps = false } = {}) {
  const files = existsSync(folder) ? pathsBelow(folder).sort() : [];
  const entries = files.flatMap((file) => {
    const stats = lstatSync(join(folder, file));
    if (!stats.isFile()) return [];
    const stamp = stamps ? ` ${stats.ino} ${stats.mtimeMs}` : '';
    return [
      [
        file.replaceAll('\\', '/'),
        `${readFileSync(join(folder, file), 'utf8')}${stats.mode & 0o100 ? ' (x)' : ''}${stamp}`,
      ],
    ];
  });
  return Object.fromEntries(entries);
}

/** Links to folders are not entered. */
function pathsBelow(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? pathsBelow(join(folder, entry.name)).map((path) => join(entry.name, path)) : entry.name,
  );
}
