import { join } from 'node:path';
import { writeIfPossible } from '../fs/atomic-write.js';
import { isFile } from '../fs/paths.js';
import { sha256 } from '../util/sha256.js';
import type { Workspace } from './workspace.js';

// A run's file and an export's config store a path that the user once typed. Anyone could have written those files, so
// that the user did type it is kept in the cache, out of the project's reach.

export function rememberNamed(path: string, workspace: Workspace): void {
  if (!workspace.guard.isInProject(path)) writeIfPossible(recordOf(path, workspace), '');
}

export function wasNamed(path: string, workspace: Workspace): boolean {
  return isFile(recordOf(path, workspace));
}

function recordOf(path: string, { cacheFolder, root }: Workspace): string {
  return join(cacheFolder, 'named-v1', sha256(`${root}\0${path}`));
}
