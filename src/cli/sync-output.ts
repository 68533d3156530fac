import { createSources, type Sources } from '../api/sources.js';
import type { SourceFailure, SourceMove, SyncReport } from '../sync/pipeline/report.js';
import type { SyncRunOptions } from '../sync/pipeline/sync-run.js';
import { quoteShell } from '../util/escape.js';
import { formatBytes, formatCount, listSome, plural } from '../util/wording.js';
import { commandIn, openWorkspace, writableScope } from '../workspace/workspace.js';
import { describeGains } from './audit-output.js';
import type { Flags, Invocation, Outcome } from './command.js';
import { USER_FLAG } from './open.js';
import { withProgress } from './progress.js';
import type { Style, Terminal } from './terminal.js';
import { displayPath, printSomeWarnings, printWarnings } from './warnings.js';

const MAX_LISTED_CHANGES = 20;

export const CHANGE_FLAGS = {
  'dry-run': { help: 'Show what would change, and change nothing' },
  force: { help: 'Replace local edits, keeping a backup; accept a source that has become empty' },
  ...USER_FLAG,
} as const satisfies Flags;

export const ACCEPT_FLAG = {
  accept: { help: 'Record in the lock that you have reviewed what it gains' },
} as const satisfies Flags;
export const MERGE_FLAG = {
  merge: { help: "Merge upstream's changes into your edits and ejected copies" },
} as const satisfies Flags;

type SourcesInvocation = Pick<Invocation<[], typeof CHANGE_FLAGS>, 'flags' | 'options' | 'terminal'>;

export async function openSourcesFor({ flags, options, terminal }: SourcesInvocation): Promise<Sources> {
  const workspace = await openWorkspace({ ...options, project: !flags.user });
  printWarnings(terminal, workspace.diagnostics);
  for (const scope of workspace.inherited.filter(({ settings }) => settings.sources))
    terminal.warn(
      `the sources of ${displayPath(scope.settingsFile)} are inherited. Apart from install, commands reach them only as ${commandIn(scope, workspace, 'COMMAND')}.`,
    );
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
    text: () => describeReport(terminal, report, dryRun === true),
    failed:
      report.failed.length > 0 ||
      (check &&
        (report.changedSources.length > 0 || report.diagnostics.some(({ code }) => code === 'update-shadowed'))),
  };
}

export function printFailures({ err }: Terminal, failures: readonly SourceFailure[]): void {
  for (const { source, code, message, hint } of failures)
    err.print(`${err.paint('red', `error ${code}:`)} ${source}: ${message}\n${hint}`);
}

function describeReport({ out, isVerbose }: Terminal, report: SyncReport, isDryRun: boolean): string {
  const list = (ids: readonly string[], mark: string, style: Style): string[] => {
    const shown = isVerbose ? ids : ids.slice(0, MAX_LISTED_CHANGES);
    const more = shown.length < ids.length ? [`and ${formatCount(ids.length - shown.length)} more`] : [];
    return [...shown, ...more].map((id) => `${out.paint(style, mark)} ${id}`);
  };
  const counts = (['added', 'updated', 'removed', 'unchanged'] as const)
    .filter((change) => report[change].length > 0)
    .map((change) => `${formatCount(report[change].length)} ${change}`)
    .concat(
      report.failed.length > 0
        ? [
            `${plural(report.failed.length, report.failed.some(({ source }) => source.includes(':')) ? 'merge' : 'source')} failed`,
          ]
        : [],
    );
  const changed = report.changedSources.join(', ');
  const state =
    changed || report.merged.length > 0
      ? `${isDryRun ? 'Out of date' : 'Changed'} (${changed || report.merged.join(', ')})`
      : report.failed.length > 0
        ? 'Nothing changed'
        : 'Up to date';
  const traffic = `${plural(report.requests, 'request')}, ${formatBytes(report.bytes)} fetched, ${formatBytes(report.savedBytes)} saved.`;
  return [
    ...report.moves.map(describeMove),
    ...list(report.added, '+', 'green'),
    ...list(report.updated, '~', 'yellow'),
    ...list(report.removed, '-', 'red'),
    ...describeGains(report.gains, isVerbose),
    ...(report.merged.length > 0
      ? [`${isDryRun ? 'Would merge' : 'Merged'} upstream's changes into your ${listSome(report.merged, 10)}.`]
      : []),
    ...(report.refreshed.length > 0
      ? [`Refreshed the exported ${listSome(report.refreshed.map(displayPath), 3)}`]
      : []),
    ...report.backups.map((folder) => `Your edits are backed up in ${displayPath(folder)}`),
    `${state}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}. ${traffic}`,
    ...(isDryRun && changed ? ['Dry run: nothing was changed.'] : []),
    ...(isDryRun ? report.moves.flatMap((move) => howToTake(move, report.merged.length > 0)) : []),
  ].join('\n');
}

export function describeMove({ source, from, to }: SourceMove): string {
  const [before, after] = [from, to].map(({ version, commit }) =>
    version && commit ? `${version} (${commit.slice(0, 12)})` : (version ?? commit?.slice(0, 12)),
  );
  return `${source}: ${before ? `${before} → ` : ''}${after ?? 'no version'}`;
}

/** A branch or a tag may move between the review and the sync. */
export function howToTake({ source, from, to }: SourceMove, merges: boolean): string[] {
  const ref = to.commit ?? to.version;
  return ref && (from.commit ?? from.version)
    ? [`To take exactly this: skillfold sync ${quoteShell(source)} --to ${quoteShell(ref)}${merges ? ' --merge' : ''}`]
    : [];
}
