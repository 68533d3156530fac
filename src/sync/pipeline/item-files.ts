import { posix } from 'node:path';
import { asPrefix, pathsUnder } from '../../fs/posix-paths.js';
import { KINDS, ruleOf } from '../../items/kinds.js';
import type { LockedItem } from '../../sources/lock.js';

/** The folder that an item owns, with a closing slash; undefined for an item that is one file. */
export function ownedFolder({ kind, path }: Pick<LockedItem, 'kind' | 'path'>): string | undefined {
  // A later version's lock may have kinds that this one does not know.
  const isFolderItem = KINDS.some((known) => known === kind && ruleOf(known).ownsFolder(path));
  return isFolderItem ? asPrefix(posix.dirname(path)) : undefined;
}

export function filesOfItem(item: Pick<LockedItem, 'kind' | 'path'>, sortedPaths: readonly string[]): string[] {
  const folder = ownedFolder(item);
  return folder === undefined ? [item.path] : pathsUnder(sortedPaths, folder);
}
