import { basename, sep } from 'node:path';
import { memoize } from '../cache/memo.js';
import { ancestorsOf } from '../fs/paths.js';
import { TIERS, usableName } from '../items/item.js';
import { kindOfFolder } from '../items/kinds.js';
import type { Root } from '../items/root.js';
import { groupBy, unique } from '../util/collections.js';
import { resolveSetting } from '../workspace/environment.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';

// A pattern under `paths:` finds the packages of a monorepo. Each is a plugin, so that two may have skills of one name.

export function matchFolders(
  written: string,
  scope: Scope,
  { cacheFolder, home }: Workspace,
): Promise<{ folders: string[]; problem?: string }> {
  const parts = written.replaceAll('\\', '/').replace(/\/$/, '').split('/');
  const first = parts.findIndex((part) => isFolderPattern(part));
  const cwd = resolveSetting(scope.folder, `${parts.slice(0, first).join('/')}${first > 0 ? '/' : '.'}`, home);
  const pattern = parts.slice(first).join('/');
  return memoize(cacheFolder, ['glob', cwd, pattern], async (recorder) =>
    (await import('./glob.js')).globFolders(cwd, pattern, recorder),
  );
}

/** Names each matched root after its package's folder, with as many folders above that as it takes to be distinct. */
export function withPackageNames(roots: readonly Root[], workspace: Workspace): Root[] {
  const ownerOf = ({ path }: Root): string =>
    ancestorsOf(path).find((folder) => !basename(folder).startsWith('.') && !kindOfFolder(basename(folder))) ?? path;
  const nameAt = (folder: string, depth: number): string =>
    usableName(folder.split(sep).slice(-depth).join('-').replaceAll('@', ''));
  const owners = unique(roots.filter(({ packageName }) => packageName !== undefined).map(ownerOf));
  const taken = [...TIERS, ...scopesOf(workspace).flatMap(({ settings }) => Object.keys(settings.sources ?? {}))];
  const sharers = [1, 2, 3].map((depth) => groupBy(owners, (owner) => nameAt(owner, depth)));
  const nameOf = (owner: string): string =>
    sharers
      .map((groups, at) => ({ groups, name: nameAt(owner, at + 1) }))
      .find(({ groups, name }) => groups.get(name)?.length === 1 && !taken.includes(name))?.name ??
    nameAt(owner, sharers.length + 1);
  return roots.map((root) => {
    const name = root.packageName === undefined ? undefined : nameOf(ownerOf(root));
    return name === undefined ? root : { ...root, plugin: name, packageName: name };
  });
}

export function isFolderPattern(written: string): boolean {
  return /[*?]/.test(written);
}
