import { dirname, join, relative, resolve } from 'node:path';
import { Guard } from './guard.js';
import { gitRootOf, isFile } from './paths.js';
import { readBytes } from './read-file.js';

// Where a repository keeps its files, found without starting git.

export interface GitFolders {
  /** The top of the work tree. */
  readonly top: string;
  readonly own: string;
  /** The folder that all worktrees of the repository share. */
  readonly common: string;
}

export function findGitFolders(folder: string): GitFolders | undefined {
  const top = gitRootOf(folder);
  if (top === undefined) return undefined;
  const own = resolve(top, /^gitdir: (.+)/.exec(readPointer(join(top, '.git')))?.[1] ?? '.git');
  return { top, own, common: resolve(own, readPointer(join(own, 'commondir'))) };
}

/** For a folder in a linked worktree: the worktree's top, and the same folder in the main checkout. */
export function worktreeOf(folder: string): { top: string; inMainCheckout: string } | undefined {
  const git = findGitFolders(folder);
  if (!git || git.own === git.common) return undefined;
  return { top: git.top, inMainCheckout: join(dirname(git.common), relative(git.top, folder)) };
}

/** The text of one of git's one-line files. Empty where there is none. */
export function readPointer(path: string): string {
  try {
    return isFile(path) ? readBytes(path, Guard.trusting()).toString().trim() : '';
  } catch {
    return '';
  }
}
