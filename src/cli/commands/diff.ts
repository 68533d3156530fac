import type { FileDiff } from '../../sync/commands/diff.js';
import { groupBy } from '../../util/collections.js';
import { paragraphs } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { openSourcesFor, printFailures } from '../sync-output.js';
import type { Output } from '../terminal.js';
import { printWarnings } from '../warnings.js';

export default defineCommand({
  args: ['[NAME]'],
  flags: { offline: { help: 'Only local edits, with no request' }, ...USER_FLAG },
  about: 'NAME is a source, or one item of one.',
  examples: ['diff', 'diff team', 'diff team:lint --offline'],
  async run(invocation) {
    const { args, flags, terminal } = invocation;
    const result = await (await openSourcesFor(invocation)).diff(args[0], { offline: flags.offline });
    printFailures(terminal, result.failed);
    printWarnings(terminal, result.diagnostics ?? []);
    return {
      json: () => result,
      text: () => describe(terminal.out, result.files) || (result.failed.length > 0 ? '' : 'No differences.'),
      failed: result.failed.length > 0,
    };
  },
});

function describe(out: Output, files: readonly FileDiff[]): string {
  const groups = groupBy(
    files,
    ({ side, source }) => `${side === 'local' ? 'Local edits' : 'Upstream changes'} in ${source}:`,
  );
  const colour = (patch: string): string =>
    patch.replace(/^[+-].*/gm, (line) => out.paint(line.startsWith('+') ? 'green' : 'red', line));
  return paragraphs(
    [...groups].map(
      ([title, group]) =>
        `${out.paint('bold', title)}\n${group
          .map(({ patch }) => colour(patch))
          .join('')
          .trimEnd()}`,
    ),
  );
}
