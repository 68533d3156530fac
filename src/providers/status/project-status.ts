import { memoize } from '../../cache/memo.js';
import { type Disclosure, discloseWith } from '../../disclosure/disclosure.js';
import { type Diagnostic, skippedFile } from '../../errors/diagnostics.js';
import { formatCount, oneLine, shorten } from '../../util/wording.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Provider } from '../provider.js';
import { type GitFacts, git, gitStatus, NO_GIT, observeGit, readGitFacts } from './git.js';
import type { Story } from './story.js';

const MAX_STATUS_AGE_MS = 60_000;
const MAX_FILES = 5;
const MAX_COMMIT_CHARS = 100;
const GIT_STATE_FILES = ['HEAD', 'BRANCH', 'index', 'packed-refs', 'reftable', 'worktrees'];

export interface RecentWork {
  /** The first five. */
  readonly modifiedFiles: readonly string[];
  readonly modifiedFilesTotalCount: number;
  /** The last two, each as a short id and a subject. */
  readonly recentCommits: readonly string[];
  /** The other worktrees of this repository. */
  readonly worktrees: readonly { readonly path: string; readonly branch: string | null }[];
}

export interface StatusFacts extends RecentWork {
  readonly git: GitFacts;
  readonly story: Story | null;
}

export interface ProjectStatus extends StatusFacts, Disclosure {
  readonly diagnostics: readonly Diagnostic[];
}

const NO_WORK: RecentWork = { modifiedFiles: [], modifiedFilesTotalCount: 0, recentCommits: [], worktrees: [] };

/** If git is missing or slow, the status says so and still includes the parts that do not need git. */
export async function projectStatus(workspace: Workspace): Promise<ProjectStatus> {
  const diagnostics: Diagnostic[] = [];
  const orElse =
    <Value>(fallback: Value) =>
    (error: unknown): Value => {
      diagnostics[0] = { ...skippedFile(workspace.root, error), severity: 'warning', code: 'git-unavailable' };
      return fallback;
    };
  const facts = await readGitFacts(workspace).catch(orElse(NO_GIT));
  const [work, story] = await Promise.all([
    facts.configured ? readWork(workspace).catch(orElse(NO_WORK)) : NO_WORK,
    readStory(workspace),
  ]);
  const status = { git: facts, ...work, story };
  return discloseWith(describe(status, diagnostics[0]), { ...status, diagnostics });
}

export const provideStatus: Provider<unknown> = async (workspace) => {
  const { text, diagnostics } = await projectStatus(workspace);
  return { overview: text, files: [], diagnostics };
};

function readWork(workspace: Workspace): Promise<RecentWork> {
  return memoize(
    workspace.cacheFolder,
    ['status', workspace.root],
    async (recorder) => {
      observeGit(workspace, recorder, GIT_STATE_FILES);
      const [changes = '', log = '', worktrees = '', top = ''] = await Promise.all([
        gitStatus(workspace),
        git(workspace, 'log', '-2', '--format=%h %s'),
        git(workspace, 'worktree', 'list', '--porcelain'),
        git(workspace, 'rev-parse', '--show-toplevel'),
      ]);
      // A rename is followed by the file's old name.
      const files = [...changes.matchAll(/(?:[RC].|.[RC]) ([^\0]*)\0[^\0]*\0|.. ([^\0]*)\0/g)].map(
        ([, moved, file]) => moved ?? file ?? '',
      );
      return {
        modifiedFiles: files.slice(0, MAX_FILES),
        modifiedFilesTotalCount: files.length,
        recentCommits: log.split('\n').filter(Boolean),
        worktrees: worktrees.split('\n\n').flatMap((block) => {
          const path = /^worktree (.*)/.exec(block)?.[1];
          return path && path !== top.trim()
            ? { path, branch: /^branch refs\/heads\/(.*)/m.exec(block)?.[1] ?? null }
            : [];
        }),
      };
    },
    { maxAgeMs: MAX_STATUS_AGE_MS },
  );
}

function readStory(workspace: Workspace): Promise<Story | null> {
  return memoize(workspace.cacheFolder, ['story', workspace.root], async (recorder) =>
    (await import('./story.js')).findCurrentStory(workspace, recorder),
  );
}

function describe(status: StatusFacts, problem: Diagnostic | undefined): string {
  const { git: facts, modifiedFiles, modifiedFilesTotalCount: total, recentCommits, story, worktrees } = status;
  const more = total > modifiedFiles.length ? ` and ${formatCount(total - modifiedFiles.length)} more` : '';
  const lines = {
    Git: problem?.message ?? (!facts.configured && 'not a repository'),
    Branch: facts.configured && (facts.branch ?? 'none (detached HEAD)'),
    [`Modified (${formatCount(total)})`]: modifiedFiles.join(', ') + more,
    Recent: recentCommits.map((commit) => shorten(commit, MAX_COMMIT_CHARS)).join('; '),
    Story: story && `${story.id} (${story.path})`,
    Epic: story?.epic,
    Worktrees: worktrees.map(({ path, branch }) => `${branch ?? 'detached'} at ${path}`).join(', '),
  };
  return Object.entries(lines)
    .flatMap(([label, value]) => (value ? `- ${label}: ${oneLine(value)}` : []))
    .join('\n');
}
