import { join, posix } from 'node:path';
import fastGlob from 'fast-glob';
import type { StampRecorder } from '../cache/stamps.js';
import { isMarkdown } from '../items/kinds.js';
import type { Workspace } from '../workspace/workspace.js';

/** Lists the Markdown files under a folder, sorted and relative to the root. Skips symlinks that leave the project. */
export function markdownFilesIn({ root, guard }: Workspace, folder: string, recorder: StampRecorder): string[] {
  const cwd = join(root, folder);
  if (!recorder.observe(cwd).stats?.isDirectory() || !guard.mayRead(cwd)) return [];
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
      if (dirent.isDirectory()) recorder.observe(join(cwd, path));
      const isAllowed = dirent.isSymbolicLink() ? guard.mayRead(join(cwd, path)) : !dirent.isDirectory();
      return isAllowed && isMarkdown(path);
    })
    .map(({ path }) => posix.join(folder, path))
    .sort();
}
