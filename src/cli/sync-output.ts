import type { SourceFailure, SourceMove, SyncReport } from '../sync/pipeline/report.js';
import { firstLines, formatBytes, formatCount, listSome, plural, shortCommit } from '../util/wording.js';
import { BASELINE } from '../workspace/baseline.js';
import { describeGains } from './audit-output.js';
import type { Style, Terminal } from './terminal.js';
import { displayPath } from './terminal.js';

const MAX_LISTED_CHANGES = 20;

export function printFailures({ err }: Terminal, failures: readonly SourceFailure[]): void {
  for (const { source, code, message, hint } of failures)
    err.print(`${err.paint('red', `error ${code}:`)} ${source}: ${message}\n${hint}`);
}

export function describeReport({ out, isVerbose }: Terminal, report: SyncReport, isDryRun: boolean): string {
  const list = (ids: readonly string[], mark: string, style: Style): string[] =>
    firstLines(ids, isVerbose ? ids.length : MAX_LISTED_CHANGES).map((id) => `${out.paint(style, mark)} ${id}`);
  const counts = (['added', 'updated', 'removed', 'unchanged'] as const)
    .filter((change) => report[change].length > 0)
    .map((change) => `${formatCount(report[change].length)} ${change}`)
    .concat(report.failed.length > 0 ? [plural(report.failed.length, 'failure')] : []);
  const changed = report.changedSources.map((name) => (name === BASELINE ? 'the baseline' : name)).join(', ');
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
  ].join('\n');
}

export function describeMove({ source, from, to }: SourceMove): string {
  const [before, after] = [from, to].map(({ version, commit }) =>
    version && commit ? `${version} (${shortCommit(commit)})` : (version ?? (commit && shortCommit(commit))),
  );
  return `${source}: ${before ? `${before} → ` : ''}${after ?? 'no version'}`;
}
