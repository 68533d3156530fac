import { posix } from 'node:path';
import type { LockedItem } from '../../sources/lock.js';
import { pathsUnder } from '../store/tree.js';

/** The folder that an item owns, with a closing slash; undefined for an item that is one file. */
export function ownedFolder({ kind, path }: Pick<LockedItem, 'kind' | 'path'>): string | undefined {
  const folder = posix.dirname(path);
  if (kind !== 'skill' && (kind !== 'workflow' || posix.basename(folder) === 'workflows')) return undefined;
  return folder === '.' ? '' : `${folder}/`;
}

export function filesOfItem(item: Pick<LockedItem, 'kind' | 'path'>, sortedPaths: readonly string[]): string[] {
  const folder = ownedFolder(item);
  return folder === undefined ? [item.path] : pathsUnder(sortedPaths, folder);
}
