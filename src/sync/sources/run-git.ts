import { spawn } from 'node:child_process';
import { SkillfoldError, systemCode } from '../../core/errors.js';
import { gitEnvironment } from '../../core/git-environment.js';
import { oneLine } from '../../core/wording.js';
import { redactUrls } from '../../project/source-spec.js';
import { silenceFailure } from '../http/failures.js';
import type { SourceContext } from './source.js';

const KEPT_ERROR_CHARS = 4000;

/** Runs the user's own git, with their credentials and settings, and gives what it printed. */
export function runGit(
  args: readonly string[],
  remote: string,
  { environment, limits, signal }: SourceContext,
): Promise<string> {
  const env = gitEnvironment(environment.variables);
  return new Promise((resolve, reject) => {
    const git = spawn('git', ['-c', 'protocol.ext.allow=never', ...args], {
      env,
      signal,
      cwd: environment.cwd,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const silence = setTimeout(
      () => {
        reject(silenceFailure(remote, limits.silenceSeconds));
        git.kill();
        // Its helpers may outlive it and hold the pipes open.
        for (const pipe of [git.stdout, git.stderr]) pipe.destroy();
      },
      Math.min(limits.silenceSeconds * 1000, 2 ** 31 - 1),
    );
    let [output, errors] = ['', ''];
    git.stdout.setEncoding('utf8').on('data', (chunk) => {
      silence.refresh();
      output += chunk;
    });
    git.stderr.setEncoding('utf8').on('data', (chunk) => {
      silence.refresh();
      errors = (errors + chunk).slice(-KEPT_ERROR_CHARS);
    });
    git.on('error', (error) => {
      clearTimeout(silence);
      reject(
        systemCode(error) === 'ENOENT'
          ? new SkillfoldError('NOT_FOUND', 'git is not installed', { hint: 'Install git, or put it on PATH.' })
          : error,
      );
    });
    git.on('close', (status) => {
      clearTimeout(silence);
      if (status === 0) resolve(output);
      else reject(gitFailure(remote, errors));
    });
  });
}

function gitFailure(remote: string, errors: string): SkillfoldError {
  const lines = errors
    .split(/[\r\n]+/)
    .filter((line) => /^(?:fatal|error|ssh):|denied|verification failed/i.test(line));
  const message = redactUrls(`git could not read ${remote}: ${oneLine(lines.slice(0, 2).join(' ') || errors)}`);
  const hint = `Check that \`git ls-remote ${redactUrls(remote)}\` works.`;
  if (/no space left/i.test(errors))
    return new SkillfoldError('IO_ERROR', message, { hint: 'The disk is full. Free some space.' });
  if (/denied|authentication|could not read username|\b40[13]\b/i.test(errors))
    return new SkillfoldError('ACCESS_DENIED', message, { hint });
  const isAbsent =
    /not our ref|unadvertised object|not found|find remote ref|not appear to be a git|needed a single revision/i.test(
      errors,
    );
  return new SkillfoldError(isAbsent ? 'NOT_FOUND' : 'NETWORK', message, { hint });
}
