import type { FileDiff } from '../../sync/commands/file-diffs.js';
import { groupBy, unique } from '../../util/collections.js';
import { formatCount, paragraphs, plural } from '../../util/wording.js';
import { describeGains } from '../audit-output.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { howToTake, openSourcesFor } from '../sources-command.js';
import { describeMove, printFailures } from '../sync-output.js';
import { formatTable } from '../table.js';
import type { Output, Terminal } from '../terminal.js';
import { printWarnings } from '../warnings.js';

export default defineCommand({
  args: ['[NAME]'],
  flags: {
    offline: { help: 'Only local edits, with no request' },
    to: { value: 'REF', help: 'Compare with this tag, commit or release' },
    base: { value: 'GIT_REF', help: 'Compare the lock with the one in this commit, as for a pull request' },
    stat: { help: 'Count the changed lines, instead of showing them' },
    ...USER_FLAG,
  },
  about:
    "NAME is a source, or one item of one. For an ejected item, it shows your changes and upstream's since the copy was made.",
  examples: ['diff', 'diff team --to v2.0.0 --stat', 'diff --base origin/main --stat'],
  async run(invocation) {
    const { args, flags, terminal } = invocation;
    const result = await (await openSourcesFor(invocation)).diff(args[0], {
      offline: flags.offline,
      to: flags.to,
      base: flags.base,
    });
    printFailures(terminal, result.failed);
    printWarnings(terminal, result.diagnostics ?? []);
    return {
      json: () => result,
      text: () =>
        paragraphs([
          [...result.moves.map(describeMove), ...describeGains(result.gains, terminal.isVerbose)].join('\n'),
          describe(terminal, result.files, flags.stat) || (result.failed.length > 0 ? '' : 'No differences.'),
          flags.base === undefined &&
            howToTake(
              invocation,
              result.moves,
              result.files.some(({ side }) => side === 'local'),
            ).join('\n'),
        ]),
      failed: result.failed.length > 0,
    };
  },
});

const MAX_COUNTED_FILES = 40;

function describe({ out, isVerbose }: Terminal, files: readonly FileDiff[], isSummary = false): string {
  const groups = groupBy(
    files,
    ({ side, source }) => `${side === 'local' ? 'Local edits' : 'Upstream changes'} in ${source}:`,
  );
  const colour = (patch: string): string =>
    patch.replace(/^[+-].*/gm, (line) => out.paint(line.startsWith('+') ? 'green' : 'red', line));
  const body = (group: readonly FileDiff[]): string =>
    isSummary
      ? summarise(out, group, !isVerbose && group.length > MAX_COUNTED_FILES)
      : group
          .map(({ patch }) => colour(patch))
          .join('')
          .trimEnd();
  return paragraphs([...groups].map(([title, group]) => `${out.paint('bold', title)}\n${body(group)}`));
}

function summarise(out: Output, files: readonly FileDiff[], isByItem: boolean): string {
  const counts = (group: readonly FileDiff[]): string => {
    const lines = group.flatMap(({ patch }) => patch.split('\n').slice(2));
    return ['+', '-'].map((mark) => mark + formatCount(lines.filter((line) => line.startsWith(mark)).length)).join(' ');
  };
  const rows = [...groupBy(files, ({ item, path }) => (isByItem ? (item ?? 'other files') : path))].map(
    ([name, group]) => [name, isByItem ? plural(group.length, 'file') : (group[0]?.change ?? ''), counts(group)],
  );
  const items = unique(files.flatMap(({ item }) => item ?? []));
  return `${formatTable(out, [{ style: 'cyan' }, {}, {}], rows, '  ')}\n${plural(files.length, 'file')} in ${plural(items.length, 'item')}: ${counts(files)}`;
}
