import { limitExceeded } from '../../errors/limits.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { MAX_PATH_LENGTH, pathProblem, TakenPaths } from '../../fs/portable-path.js';
import { foldersAbove } from '../../fs/posix-paths.js';
import { isSecretPath } from '../../fs/secret-names.js';
import { isLfsPointer } from '../../items/git-files.js';
import { MAX_LFS_POINTER_BYTES } from '../../items/layout.js';
import type { FileRecord, Files } from '../../sources/lock.js';
import type { BackendOptions } from '../backends/backend.js';
import { Quota } from '../store/quota.js';
import type { Refusal, Tree } from '../store/store.js';
import type { Selection } from './select.js';

export const REFUSALS: Readonly<Record<Refusal, string>> = {
  'too-large': 'is too large',
  'outside-link': 'is a link that leads outside its folder',
  'broken-link': 'is a link that leads nowhere, or in a circle',
  'special-file': 'is not a regular file',
  submodule: 'is a git submodule, which is not fetched',
};

export interface Admission {
  readonly files: Files;
  /** For each selected path that is not installed, the reason. */
  readonly leftOut: ReadonlyMap<string, string>;
}

/**
 * The selected files that can be installed on every system, within the limits. An item's own file with a bad name or
 * size fails the source. So does a stray link in a site's archive, as the discovery protocol demands.
 */
export function installableFiles(
  tree: Tree,
  { own, extra, itemFolders }: Selection,
  isRepository: boolean,
  { config, limits, store }: BackendOptions,
): Admission {
  const quota = new Quota(config.name, limits);
  const taken = new TakenPaths();
  const files = new Map<string, FileRecord>();
  const leftOut = new Map<string, string>();
  const refuse = (problem: string): SkillfoldError =>
    new SkillfoldError('FORBIDDEN_PATH', problem, {
      hint: 'Ask the owner of the source to change that, or leave the item out with exclude.',
    });

  const reasonToSkip = (path: string): string | undefined => {
    const [file, refusal] = [tree.files.get(path), tree.refused.get(path)];
    if (refusal === 'too-large' || (file?.size ?? 0) > limits.fileBytes) {
      if (own.has(path)) throw limitExceeded(path, 'its size', 'fileBytes', limits);
      return REFUSALS['too-large'];
    }
    if (refusal || !file) {
      const reason = REFUSALS[refusal ?? 'special-file'];
      if (isRepository || refusal === 'broken-link') return reason;
      throw refuse(`"${path}" ${reason}`);
    }
    const problem = path.length > MAX_PATH_LENGTH ? 'is too long a path for macOS' : pathProblem(path);
    // A repository of dot files keeps its skills below `.config`, so only the way from the item's folder counts.
    const top = foldersAbove(path).findLast((folder) => itemFolders.has(folder)) ?? '';
    if (isSecretPath(path.slice(top.length)) && (isRepository || !problem)) return 'may hold secrets';
    if (file.size < MAX_LFS_POINTER_BYTES && isLfsPointer(store.require(file.sha256)))
      return 'is kept in Git LFS, which is not fetched';
    const collision = problem ? undefined : taken.claim(path);
    if (!own.has(path) && (problem || collision))
      return problem ?? `differs from ${collision?.[0]} only in letter case`;
    if (problem) throw refuse(`"${path}" ${problem}`);
    if (collision)
      throw refuse(
        `"${collision[0]}" and "${collision[1]}" collide where letter case is ignored, as on macOS and Windows`,
      );
    quota.spend(path, file.size);
    files.set(path, { sha256: file.sha256, executable: file.executable });
    return undefined;
  };
  for (const path of [...[...own].sort(), ...[...extra].sort()]) {
    const reason = reasonToSkip(path);
    if (reason !== undefined) leftOut.set(path, reason);
  }
  return { files, leftOut };
}
