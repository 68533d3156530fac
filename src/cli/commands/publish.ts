import type { Diagnostic } from '../../errors/diagnostics.js';
import { publish } from '../../publish/publish.js';
import { groupBy } from '../../util/collections.js';
import { plural } from '../../util/wording.js';
import { usageError } from '../arguments.js';
import { defineCommand } from '../command.js';
import { displayPath } from '../terminal.js';
import { printWarnings, summariseWarnings } from '../warnings.js';

export default defineCommand({
  args: ['DIR'],
  flags: {
    out: { value: 'SITE', help: 'The folder that the web server serves' },
    release: { value: 'VERSION', help: 'Keep this version installable, as URL#VERSION or by a range' },
    sign: { value: 'KEY', help: 'Sign the index with this SSH key' },
  },
  about: 'Earlier versions stay in SITE, so that old locks keep installing.',
  examples: ['publish .skills --out site', 'publish .skills --out site --release 1.2.0'],
  async run({ args: [folder], flags, options, terminal }) {
    if (flags.out === undefined) throw usageError('publish needs --out SITE', 'publish');
    const result = await publish(folder, { ...options, out: flags.out, release: flags.release, sign: flags.sign });
    const skipped = result.diagnostics.filter(({ severity }) => severity === 'error');
    const isMissed = ({ severity, code }: Diagnostic): boolean =>
      severity === 'error' || code === 'left-out' || code === 'placeholder';
    printWarnings(terminal, result.diagnostics.filter(isMissed));
    summariseWarnings(
      terminal,
      result.diagnostics.filter((found) => !isMissed(found)),
    );
    const counts = [...groupBy(result.items, ({ kind }) => kind)].map(([kind, items]) => plural(items.length, kind));
    return {
      json: () => result,
      text: () =>
        `Published ${counts.join(', ')}${flags.release ? ` as ${flags.release}` : ''} to ${displayPath(result.index)}, with ${plural(result.written, 'new file')}.`,
      failed: skipped.length > 0,
    };
  },
});
