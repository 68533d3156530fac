import { type Dirent, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import fastGlob from 'fast-glob';
import type { StampRecorder } from '../cache/stamps.js';
import { formatCount } from '../util/wording.js';

const MAX_READ_FOLDERS = 20_000;
const MAX_DEPTH = 8;
/** More would let a project's pattern take hours to match. */
const MAX_STARS_IN_A_NAME = 3;

/** The folders that a pattern matches. Each folder that is read for it is recorded. */
export function globFolders(
  cwd: string,
  pattern: string,
  recorder: StampRecorder,
): { folders: string[]; problem?: string } {
  if (pattern.split('/').some((part) => part.split('*').length > MAX_STARS_IN_A_NAME + 1) || pattern.includes('..'))
    return { folders: [], problem: 'is too intricate a pattern' };

  let count = 0;
  const read = (path: string, options: { withFileTypes: true }): Dirent[] => {
    if (++count > MAX_READ_FOLDERS) return [];
    recorder.observe(path);
    return readdirSync(path, options);
  };
  // An npm package may have a scope before its name.
  const patterns = [
    pattern,
    ...(basename(cwd) === 'node_modules' && pattern.startsWith('*/') ? [`@*/${pattern}`] : []),
  ];
  const folders = fastGlob.sync(patterns, {
    cwd,
    onlyDirectories: true,
    deep: MAX_DEPTH,
    suppressErrors: true,
    braceExpansion: false,
    extglob: false,
    ignore: pattern.includes('**') && !pattern.includes('node_modules') ? ['**/node_modules/**'] : [],
    fs: { readdirSync: read as typeof readdirSync },
  });
  const problem =
    count > MAX_READ_FOLDERS
      ? `reaches more than ${formatCount(MAX_READ_FOLDERS)} folders, so some were not searched`
      : undefined;
  return { folders: folders.sort().map((folder) => join(cwd, folder)), problem };
}
