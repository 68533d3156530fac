import { spawn } from 'node:child_process';
import { systemCode } from '../errors/skillfold-error.js';
import { startTimer } from '../util/deadline.js';

// Inside a git hook, these would point every command at the hook's own repository.
const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|NAMESPACE|PREFIX)$/;

export interface GitOptions {
  readonly cwd: string;
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  /** How long git may run. */
  readonly timeoutMs?: number;
  /** How long git may print nothing. */
  readonly silenceMs?: number;
  readonly maxOutputBytes?: number;
}

export type GitResult =
  | { readonly outcome: 'done'; readonly output: string }
  | { readonly outcome: 'failed'; readonly errors: string }
  | { readonly outcome: 'not-installed' | 'timed-out' | 'too-large' };

const MAX_ERROR_LENGTH = 4000;

/** The one way to run git: the user's own, with their credentials and settings, and with messages in English. */
export function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, variables, signal, maxOutputBytes = Number.POSITIVE_INFINITY } = options;
  const inherited = Object.entries(variables).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const env = { GIT_TERMINAL_PROMPT: '0', ...Object.fromEntries(inherited), LC_ALL: 'C' };
  const timers: (NodeJS.Timeout | undefined)[] = [];
  return new Promise<GitResult>((resolve, reject) => {
    const git = spawn('git', args, { cwd, env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
    const stop = (outcome: 'timed-out' | 'too-large'): void => {
      resolve({ outcome });
      git.kill('SIGKILL');
      // Its helpers may outlive it and hold the pipes open.
      for (const pipe of [git.stdout, git.stderr]) pipe.destroy();
    };
    const [deadline, silence] = [options.timeoutMs, options.silenceMs].map((ms) =>
      ms === undefined ? undefined : startTimer(ms, () => stop('timed-out')),
    );
    timers.push(deadline, silence);

    const chunks: Buffer[] = [];
    let [size, errors] = [0, ''];
    git.stdout.on('data', (chunk: Buffer) => {
      silence?.refresh();
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxOutputBytes) stop('too-large');
    });
    git.stderr.setEncoding('utf8').on('data', (chunk) => {
      silence?.refresh();
      errors = (errors + chunk).slice(-MAX_ERROR_LENGTH);
    });
    git.on('error', (error) =>
      systemCode(error) === 'ENOENT' ? resolve({ outcome: 'not-installed' }) : reject(error),
    );
    git.on('close', (status) =>
      resolve(
        status === 0 ? { outcome: 'done', output: Buffer.concat(chunks).toString() } : { outcome: 'failed', errors },
      ),
    );
  }).finally(() => timers.forEach(clearTimeout));
}
