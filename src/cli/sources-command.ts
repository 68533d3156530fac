// What the commands that work on sources share.

import type { Sources } from '../api/sources.js';
import { createSources } from '../api/sources.js';
import { sourcesIn } from '../sources/config.js';
import type { SourceMove, SyncReport } from '../sync/pipeline/report.js';
import type { SyncRunOptions } from '../sync/pipeline/sync-run.js';
import { quoteShell } from '../util/escape.js';
import { formatBytes, listSome } from '../util/wording.js';
import { commandForTier, commandIn } from '../workspace/scope-commands.js';
import { openWorkspace, writableScope } from '../workspace/workspace.js';
import type { Flags, Invocation, Outcome } from './command.js';
import { USER_FLAG } from './open.js';
import { withProgress } from './progress.js';
import { describeReport, printFailures } from './sync-output.js';
import { displayPath } from './terminal.js';
import { printSomeWarnings, printWarnings } from './warnings.js';

export const CHANGE_FLAGS = {
  'dry-run': { help: 'Show what would change, and change nothing' },
  force: { help: 'Go on despite local edits, which are backed up, or a source that is now empty' },
  ...USER_FLAG,
} as const satisfies Flags;

export const ACCEPT_FLAG = {
  accept: { help: 'Approve the new scripts, hooks, hosts and the like, where a policy asks for review' },
} as const satisfies Flags;

export const MERGE_FLAG = {
  merge: { help: "Merge upstream's changes into your edits and ejected copies" },
} as const satisfies Flags;

type SourcesInvocation = Pick<Invocation<[], typeof CHANGE_FLAGS>, 'flags' | 'options' | 'terminal'> & {
  readonly adds?: boolean;
};

/** A command that `adds` a source has no need of earlier ones. */
export async function openSourcesFor({ flags, options, terminal, adds }: SourcesInvocation): Promise<Sources> {
  const workspace = await openWorkspace({ ...options, project: !flags.user });
  printWarnings(terminal, workspace.diagnostics);
  for (const scope of workspace.inherited.filter(({ settings }) => settings.sources))
    terminal.warn(
      `the sources of ${displayPath(scope.settingsFile)} are inherited. Apart from install, commands reach them only as ${commandIn(scope, workspace, 'COMMAND')}.`,
    );
  const usersSources = sourcesIn(workspace.user?.settings ?? {}).map(({ name }) => name);
  if (!adds && workspace.project && !workspace.project.settings.sources && usersSources.length > 0)
    terminal.warn(`this project has no sources. For your own (${listSome(usersSources, 3)}), add --user.`);
  return createSources({ workspace, scope: writableScope(workspace, flags.user) });
}

/** Runs a command that installs, with its progress bar, warnings, errors and closing summary. */
export async function runChange(
  invocation: SourcesInvocation,
  change: (sources: Sources, options: SyncRunOptions & { force?: boolean; dryRun?: boolean }) => Promise<SyncReport>,
  { check = false } = {},
): Promise<Outcome> {
  const { flags, terminal } = invocation;
  const sources = await openSourcesFor(invocation);
  const dryRun = check || flags['dry-run'];
  const report = await withProgress(terminal.err, (show) =>
    change(sources, {
      force: flags.force,
      dryRun,
      onProgress: ({ done, total, bytes }) => show(done, total, formatBytes(bytes)),
    }),
  );
  printSomeWarnings(terminal, report.diagnostics);
  printFailures(terminal, report.failed);
  return {
    json: () => report,
    text: () =>
      [
        describeReport(terminal, report, dryRun === true),
        ...(dryRun ? howToTake(invocation, report.moves, report.merged.length > 0) : []),
      ].join('\n'),
    failed:
      report.failed.length > 0 ||
      (check &&
        (report.changedSources.length > 0 || report.diagnostics.some(({ code }) => code === 'update-shadowed'))),
  };
}

/** A command line to suggest, for the same tier as this one. */
export function followingCommand({ flags }: Pick<SourcesInvocation, 'flags'>, command: string): string {
  return commandForTier(flags.user ? 'user' : 'project', command);
}

/** Names the exact version, since a branch or a tag may move between the review and the sync. */
export function howToTake(
  invocation: Pick<SourcesInvocation, 'flags'>,
  moves: readonly SourceMove[],
  merges: boolean,
): string[] {
  return moves.flatMap(({ source, from, to }) => {
    const ref = to.commit ?? to.version;
    if (!ref || !(from.commit ?? from.version)) return [];
    const command = `sync ${quoteShell(source)} --to ${quoteShell(ref)}${merges ? ' --merge' : ''}`;
    return `To take exactly this: ${followingCommand(invocation, command)}`;
  });
}
