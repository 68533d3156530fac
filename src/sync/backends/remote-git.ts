import { DEFAULT_LIMITS, limitExceeded } from '../../errors/limits.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { runGit } from '../../fs/git.js';
import { redactUrls } from '../../util/urls.js';
import { oneLine } from '../../util/wording.js';
import { silenceFailure } from '../http/failures.js';
import type { BackendOptions } from './backend.js';
import { loginVariables } from './git-login.js';

/** The server cannot give one commit alone, though it may give all its branches. */
export class ShallowFetchRefused extends SkillfoldError {}

/** Runs a git command that concerns a remote, and gives what it printed. */
export async function askGit(
  args: readonly string[],
  remote: string,
  { workspace, limits, signal }: BackendOptions,
  consume?: (chunk: Buffer) => void,
): Promise<string> {
  const isRemote = args.includes(remote);
  const result = await runGit(['-c', 'protocol.ext.allow=never', ...args], {
    ...workspace,
    variables: {
      ...workspace.variables,
      ...(isRemote && !remote.startsWith('file:') && (await loginVariables(workspace))),
    },
    mayLogIn: isRemote,
    signal,
    silenceMs: limits.silenceSeconds * 1000,
    maxOutputBytes: consume ? undefined : DEFAULT_LIMITS.fileBytes,
    consume,
  });
  switch (result.outcome) {
    case 'done':
      return result.output;
    case 'failed':
      throw gitFailure(remote, result.errors);
    case 'not-installed':
      throw new SkillfoldError('NOT_FOUND', 'git is not installed', { hint: 'Install git, or put it on PATH.' });
    case 'timed-out':
      throw silenceFailure(remote, limits.silenceSeconds);
    case 'too-large':
      throw limitExceeded(redactUrls(remote), 'its list of branches and tags', 'fileBytes', DEFAULT_LIMITS);
  }
}

/** git has one exit status for all failures, so this is the one place that reads its messages. */
function gitFailure(remote: string, errors: string): SkillfoldError {
  const lines = errors
    .split(/[\r\n]+/)
    .filter((line) => /^(?:fatal|error|ssh):|denied|verification failed/i.test(line));
  const message = redactUrls(`git could not read ${remote}: ${oneLine(lines.slice(0, 2).join(' ') || errors)}`);
  const hint = `Check that \`git ls-remote ${redactUrls(remote)}\` works.`;
  if (/no space left/i.test(errors))
    return new SkillfoldError('IO_ERROR', message, { hint: 'The disk is full. Free some space.' });
  if (/file too large|SIGXFSZ|signal 25/i.test(errors))
    return new SkillfoldError('IO_ERROR', message, { hint: 'Raise the limit on file sizes.' });
  if (/denied|authentication|could not read username|\b40[13]\b/i.test(errors))
    return new SkillfoldError('ACCESS_DENIED', message, {
      hint: `${hint} Of a repository's own .git/config, only http.extraHeader counts: keep helpers in your global settings.`,
    });
  if (/shallow/.test(errors)) return new ShallowFetchRefused('NETWORK', message, { hint });
  const isAbsent =
    /not our ref|unadvertised object|not found|find remote ref|not appear to be a git|needed a single revision/i.test(
      errors,
    );
  return new SkillfoldError(isAbsent ? 'NOT_FOUND' : 'NETWORK', message, { hint });
}
