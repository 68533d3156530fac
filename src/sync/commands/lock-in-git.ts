import { SkillfoldError } from '../../errors/skillfold-error.js';
import { runGit } from '../../fs/git.js';
import { gitRootOf, pathWithin } from '../../fs/paths.js';
import type { Lock } from '../../sources/lock.js';
import { MAX_LOCK_BYTES, parseLock } from '../../sources/lock.js';
import type { SyncTarget } from '../pipeline/sync-run.js';

/** The lock as a commit has it, or a stage of a merge such as `:2`. Undefined where that has none. */
export async function lockInGit({ scope, workspace }: SyncTarget, revision: string): Promise<Lock | undefined> {
  const top = gitRootOf(scope.folder) ?? scope.folder;
  const result = await runGit(['cat-file', 'blob', `${revision}:${pathWithin(top, scope.lockFile)}`], {
    ...workspace,
    repository: top,
    maxOutputBytes: MAX_LOCK_BYTES,
  });
  return result.outcome === 'done' ? parseLock(() => result.output, scope.lockFile) : undefined;
}

/** A commit with no lock has no sources. */
export async function lockAt(target: SyncTarget, ref: string): Promise<Lock> {
  const repository = gitRootOf(target.scope.folder) ?? target.scope.folder;
  const result = await runGit(['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`], {
    ...target.workspace,
    repository,
  });
  if (result.outcome === 'done') return (await lockInGit(target, result.output.trim())) ?? new Map();
  throw new SkillfoldError('NOT_FOUND', `git has no commit ${ref} here`, {
    hint: 'In CI, fetch the base branch first, and name it as origin/BRANCH.',
  });
}
