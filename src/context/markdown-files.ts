import { join, posix } from 'node:path';
import fastGlob from 'fast-glob';
import type { Witness } from '../core/evidence.js';
import { isReallyWithin } from '../core/paths.js';
import type { Workspace } from '../project/workspace.js';

/** The Markdown files below a folder of the project, from its root and sorted. No link out of the project counts. */
export function markdownFilesIn({ root }: Workspace, folder: string, witness: Witness): string[] {
  const cwd = join(root, folder);
  if (!witness.observe(cwd).stats?.isDirectory() || !isReallyWithin(root, cwd)) return [];
  const options = {
    cwd,
    onlyFiles: false,
    objectMode: true,
    followSymbolicLinks: false,
    suppressErrors: true,
  } as const;
  return fastGlob
    .sync('**', { ...options, ignore: ['**/node_modules'] })
    .filter(({ path, dirent }) => {
      if (dirent.isDirectory()) witness.observe(join(cwd, path));
      const isAllowed = dirent.isSymbolicLink() ? isReallyWithin(root, join(cwd, path)) : !dirent.isDirectory();
      return isAllowed && /\.md$/i.test(path);
    })
    .map(({ path }) => posix.join(folder, path))
    .sort();
}
