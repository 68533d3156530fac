import { devNull } from 'node:os';
import { join } from 'node:path';
import { memoize } from '../../cache/memo.js';
import type { StampRecorder } from '../../cache/stamps.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { runGit } from '../../fs/git.js';
import { findGitFolders, readPointer } from '../../fs/git-folder.js';
import { gitRootOf } from '../../fs/paths.js';
import { unique } from '../../util/collections.js';
import type { Workspace } from '../../workspace/workspace.js';

const TIMEOUT_MS = 1000;
const MAX_FACTS_AGE_MS = 5 * 60_000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
const HOSTS = ['github', 'gitlab', 'bitbucket'] as const;

export interface GitFacts {
  /** The project is in a work tree, and git answers. */
  readonly configured: boolean;
  /** The service that hosts `origin`. Null if there is no such remote. */
  readonly type: (typeof HOSTS)[number] | 'other' | null;
  /** Null on a detached HEAD. */
  readonly branch: string | null;
}

export const NO_GIT: GitFacts = { configured: false, type: null, branch: null };

/** Throws when git is missing or slow, so that the failure is not cached. */
export async function readGitFacts(workspace: Workspace): Promise<GitFacts> {
  if (!findGitFolders(workspace.root)) return NO_GIT;
  const read = async (recorder: StampRecorder): Promise<GitFacts> => {
    observeGit(workspace, recorder, ['HEAD', 'config', 'reftable']);
    const [inside, branch, origin] = await Promise.all([
      git(workspace, 'rev-parse', '--is-inside-work-tree'),
      git(workspace, 'branch', '--show-current'),
      git(workspace, 'config', '--get', 'remote.origin.url'),
    ]);
    if (inside?.trim() !== 'true') return NO_GIT;
    const host = /^(?:[a-z+]+:\/\/)?(?:[^@/]*@)?([^:/]*)/i.exec(origin ?? '')?.[1]?.toLowerCase();
    const type = origin ? (HOSTS.find((name) => host?.includes(name)) ?? 'other') : null;
    return { configured: true, type, branch: branch?.trim() || null };
  };
  return memoize(workspace.cacheFolder, ['git', workspace.root], read, { maxAgeMs: MAX_FACTS_AGE_MS });
}

/** Returns git's output, or undefined if it fails. It takes no lock, and runs no program that the repository names. */
export async function git(workspace: Workspace, ...args: readonly string[]): Promise<string | undefined> {
  const settings = [
    'core.fsmonitor=',
    `core.hooksPath=${devNull}`,
    'log.showSignature=false',
    'safe.bareRepository=explicit',
  ];
  const result = await runGit(['--no-optional-locks', ...settings.flatMap((setting) => ['-c', setting]), ...args], {
    ...workspace,
    // From a subfolder, git would take any committed files that look like a repository for one.
    repository: gitRootOf(workspace.root) ?? workspace.root,
    timeoutMs: TIMEOUT_MS,
    maxOutputBytes: MAX_OUTPUT_BYTES,
  });
  if (result.outcome === 'done') return result.output;
  if (result.outcome === 'failed') return undefined;
  const problem = result.outcome === 'not-installed' ? 'git is not installed' : 'git did not answer within a second';
  throw new SkillfoldError('IO_ERROR', problem, { hint: 'Check that `git status` works here.' });
}

/** `git status` passes changed files through the filters that `.gitattributes` names, so each is switched off. */
export async function gitStatus(workspace: Workspace): Promise<string | undefined> {
  const keys = (await git(workspace, 'config', '--list', '--name-only', '-z'))?.split('\0');
  const filters = unique(keys?.flatMap((key) => /^(filter\..*)\.\w+$/s.exec(key)?.[1] ?? []) ?? []);
  // git would split such a name at the sign, and leave the filter on.
  if (!keys || filters.some((filter) => filter.includes('='))) return undefined;
  const off = filters.flatMap((filter) =>
    ['clean=', 'process=', 'required=false'].flatMap((key) => ['-c', `${filter}.${key}`]),
  );
  // Looking into a submodule would run git with that one's settings.
  return git(workspace, ...off, 'status', '--porcelain', '-z', '--ignore-submodules=dirty');
}

/**
 * Records git's own files as cache dependencies, in the worktree's and the common git folder. `BRANCH` is HEAD's ref.
 */
export function observeGit(workspace: Workspace, recorder: StampRecorder, names: readonly string[]): void {
  const folders = findGitFolders(workspace.root);
  if (!folders) return;
  const { own, common } = folders;
  const branch = /^ref: (.+)/.exec(readPointer(join(own, 'HEAD')))?.[1] ?? 'HEAD';
  for (const folder of new Set([own, common])) {
    for (const name of names) recorder.observe(join(folder, name === 'BRANCH' ? branch : name));
  }
}
