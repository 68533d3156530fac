import { formatBytes, formatCount, paragraphs, plural } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { withProgress } from '../progress.js';
import { openSourcesFor } from '../sources-command.js';
import { printFailures } from '../sync-output.js';
import { formatTable } from '../table.js';

export default defineCommand({
  args: [],
  flags: USER_FLAG,
  about: 'Wanted is what a sync would take. Latest is the highest version, which `sync NAME --to VERSION` takes.',
  examples: ['outdated', 'outdated --json'],
  async run(invocation) {
    const { terminal } = invocation;
    const sources = await openSourcesFor(invocation);
    const result = await withProgress(terminal.err, (show) =>
      sources.outdated({ onProgress: ({ done, total, bytes }) => show(done, total, formatBytes(bytes)) }),
    );
    printFailures(terminal, result.failed);
    const titles = (...names: string[]): { title: string }[] => names.map((title) => ({ title }));
    const versions = result.sources.map(({ source, current, wanted, latest, changed, changedInLatest }) => [
      source,
      current ?? '-',
      wanted ?? '-',
      latest ?? '-',
      `${formatCount(changed)}${changedInLatest === changed ? '' : `, and ${formatCount(changedInLatest)} in the latest`}`,
    ]);
    const copies = result.ejected.map(({ id, edits, upstreamChanges, isWithdrawn }) => [
      id,
      plural(edits, 'file'),
      isWithdrawn
        ? 'withdrawn'
        : upstreamChanges > 0
          ? `${plural(upstreamChanges, 'file')}: take with sync --merge`
          : 'none',
    ]);
    return {
      json: () => result,
      text: () =>
        paragraphs([
          versions.length > 0
            ? formatTable(terminal.out, titles('SOURCE', 'CURRENT', 'WANTED', 'LATEST', 'ITEMS THAT DIFFER'), versions)
            : result.failed.length === 0 && 'There are no remote sources.',
          copies.length > 0 &&
            formatTable(terminal.out, titles('EJECTED', 'YOUR CHANGES', "UPSTREAM'S CHANGES"), copies),
        ]),
      failed: result.failed.length > 0,
    };
  },
});
