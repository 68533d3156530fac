import { spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { systemCode } from '../errors/skillfold-error.js';
import { startTimer } from '../util/deadline.js';
import { debug } from '../util/debug.js';
import type { Guard } from './guard.js';
import { findProgram, isPathName, searchPath } from './programs.js';

// Inside a git hook, these would point every command at the hook's own repository.
const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|NAMESPACE|PREFIX)$/;

export interface GitOptions {
  /** The top of the work tree to ask about. Without it, git sees no repository but one that the arguments name. */
  readonly repository?: string;
  /** No program is taken from this guard's project. */
  readonly guard: Guard;
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  /** How long git may run. */
  readonly timeoutMs?: number;
  /** How long git may print nothing. */
  readonly silenceMs?: number;
  /** While git waits for a helper or for ssh to ask the user, silence does not count. */
  readonly mayLogIn?: boolean;
  readonly maxOutputBytes?: number;
  /** Takes the output as it comes, in place of the result. If it throws, git is stopped. */
  readonly consume?: (chunk: Buffer) => void;
}

export type GitResult =
  | { readonly outcome: 'done'; readonly output: string }
  | { readonly outcome: 'failed'; readonly errors: string }
  | { readonly outcome: 'not-installed' | 'timed-out' | 'too-large' };

const MAX_ERROR_LENGTH = 4000;
const TRACE_LINE = /^\d\d:\d\d:\d\d\.\d+ .*\n?/gm;
const ASKS_HELPER = /run_command: .*(?: get'?$|askpass)/im;
const STARTS_SSH = /run_command: .*git-upload-pack/;

/** A partial clone fetches what it lacks, through whatever program its settings name. */
const LOCAL_ONLY = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

/** The one way to run git: the user's own, with their credentials and settings, and with messages in English. */
export function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { repository, signal, consume, maxOutputBytes = Number.POSITIVE_INFINITY } = options;
  const [folders, program] = [searchPath(options), findProgram('git', options)];
  if (program === undefined) return Promise.resolve({ outcome: 'not-installed' });
  const inherited = Object.entries(options.variables).filter(
    ([name]) => !REPOSITORY_VARIABLES.test(name) && !isPathName(name),
  );
  const env = {
    GIT_TERMINAL_PROMPT: '0',
    ...Object.fromEntries(inherited),
    ...(repository === undefined ? { GIT_DIR: devNull } : { ...LOCAL_ONLY, GIT_WORK_TREE: repository }),
    PATH: folders.join(delimiter),
    LC_ALL: 'C',
    ...(options.mayLogIn && { GIT_TRACE: '2' }),
  };
  const timers: (NodeJS.Timeout | undefined)[] = [];
  return new Promise<GitResult>((resolve, reject) => {
    const git = spawn(program, args, {
      cwd: repository ?? dirname(program),
      env,
      signal,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const stop = (outcome: 'timed-out' | 'too-large'): void => {
      resolve({ outcome });
      kill();
    };
    const kill = (): void => {
      git.kill('SIGKILL');
      // Its helpers may outlive it and hold the pipes open.
      for (const pipe of [git.stdout, git.stderr]) pipe.destroy();
    };
    let isLoggingIn = false;
    const deadline =
      options.timeoutMs === undefined ? undefined : startTimer(options.timeoutMs, () => stop('timed-out'));
    const silence =
      options.silenceMs === undefined
        ? undefined
        : startTimer(options.silenceMs, () => isLoggingIn || stop('timed-out'));
    timers.push(deadline, silence);

    const chunks: Buffer[] = [];
    let [size, errors] = [0, ''];
    git.stdout.on('data', (chunk: Buffer) => {
      silence?.refresh();
      size += chunk.length;
      try {
        if (size > maxOutputBytes) stop('too-large');
        else if (consume) consume(chunk);
        else chunks.push(chunk);
      } catch (error) {
        reject(error);
        kill();
      }
    });
    git.stderr.setEncoding('utf8').on('data', (chunk) => {
      silence?.refresh();
      const said = chunk.replace(TRACE_LINE, '');
      isLoggingIn =
        ASKS_HELPER.test(chunk) ||
        (STARTS_SSH.test(chunk) && process.stdin.isTTY === true) ||
        (isLoggingIn && !/^remote:/m.test(said));
      errors = (errors + said).slice(-MAX_ERROR_LENGTH);
    });
    git.on('error', (error) => {
      if (systemCode(error) === 'ENOENT') resolve({ outcome: 'not-installed' });
      else reject(signal?.aborted ? signal.reason : error);
      kill();
    });
    // Its other arguments may hold a login.
    git.on('exit', (status) =>
      debug(
        'git %s: exit %s',
        args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith('-')),
        status,
      ),
    );
    git.on('close', (status, killedBy) =>
      resolve(
        status === 0
          ? { outcome: 'done', output: Buffer.concat(chunks).toString() }
          : { outcome: 'failed', errors: killedBy ? `${errors}\nfatal: stopped by ${killedBy}` : errors },
      ),
    );
  }).finally(() => timers.forEach(clearTimeout));
}
