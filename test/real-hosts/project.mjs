import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { HELPER_FOLDER, HOSTS } from './hosts.mjs';
import { startMockModel } from './mock-model.mjs';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const CLI = join(REPOSITORY, 'dist/cli/main.cjs');
const RUN_TIMEOUT_MS = 120_000;

/** A git project and a scratch home, in which one host can be asked things. */
export function hostedProject(name, files = {}) {
  if (Object.keys(networkInterfaces()).some((device) => device !== 'lo'))
    throw new Error('Hosts run only in a loopback-only network namespace. Use `npm run test:hosts`.');
  const host = HOSTS[name];
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'skillfold-host-')));
  const [root, home, bin, temporary, worktree] = ['my project', 'home', 'bin', 'tmp', 'worktree'].map((folder) =>
    join(base, folder),
  );
  for (const folder of [root, home, bin, temporary]) mkdirSync(folder);
  symlinkSync(CLI, join(bin, 'skillfold'));
  symlinkSync(process.execPath, join(bin, 'node'));
  const env = { PATH: `${bin}:${HELPER_FOLDER}:/usr/bin:/bin`, HOME: home, TMPDIR: temporary };

  const write = (more, folder = root) => {
    for (const [file, content] of Object.entries(more)) {
      mkdirSync(dirname(resolve(folder, file)), { recursive: true });
      writeFileSync(resolve(folder, file), typeof content === 'string' ? content : JSON.stringify(content));
    }
  };
  const run = (program, ...args) => execFileSync(program, args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });
  // Some hosts run hooks in a login shell, which would reset PATH.
  write({ ...host.files([root, worktree]), '.bash_profile': `export PATH=${env.PATH}\n` }, home);
  write(files);
  run('git', 'init', '-q', '-b', 'main');

  return {
    root,
    home,
    bin,
    worktree,
    write,
    call: host.call,
    delegate: host.delegate,
    git: (...args) => run('git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args),
    skillfold: (...args) => run(process.execPath, CLI, ...args),
    remove: () => rmSync(base, { recursive: true, force: true, maxRetries: 3 }),
    /** Runs the host on one prompt, and gives the requests that its model received. */
    async ask(prompt, replies = [], { cwd = root, ...options } = {}) {
      const model = await startMockModel(replies);
      const {
        words: [program, ...args],
        env: own,
      } = host.start({ url: model.url, prompt, ...options });
      const child = spawn(program, args, {
        cwd,
        env: { ...env, PWD: cwd, ...own },
        stdio: ['ignore', 'pipe', 'pipe'],
        timeout: RUN_TIMEOUT_MS,
      });
      let output = '';
      for (const stream of [child.stdout, child.stderr])
        stream.on('data', (chunk) => {
          output += chunk;
        });
      await new Promise((settle) => child.on('close', settle));
      model.close();
      if (model.requests.length === 0) throw new Error(`${name} asked its model nothing:\n${output}`);
      return model.requests.map((body) => ({ body, text: textOf(body), output }));
    },
  };
}

export const tokensOf = ({ text }) => countTokens(text, { disallowedSpecial: new Set() });

/** What a model reads of a request: its texts as they are, and its tools as JSON. */
function textOf(value, key) {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null || /metadata$/.test(key)) return '';
  if (['input_schema', 'parameters', 'parametersJsonSchema'].includes(key)) return JSON.stringify(value);
  return Object.entries(value)
    .map(([name, inner]) => textOf(inner, name))
    .filter(Boolean)
    .join('\n');
}
