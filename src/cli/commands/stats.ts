import { resolve } from 'node:path';
import { writeAtomically } from '../../fs/atomic-write.js';
import { measure } from '../../stats/measure.js';
import { renderPage } from '../../stats/report/page.js';
import { describeLibrary } from '../../stats/summary.js';
import { usageError } from '../arguments.js';
import { defineCommand } from '../command.js';
import { open } from '../open.js';
import { formatStats, formatUsage } from '../stats-output.js';
import { displayPath } from '../terminal.js';
import { summariseWarnings } from '../warnings.js';

export default defineCommand({
  args: [],
  flags: {
    usage: { help: 'Show which skills this project uses, and which it could disable' },
    since: { value: 'PERIOD', help: 'Count only the usage of this last period, such as 30d' },
    html: { value: 'FILE', help: 'Write a self-contained report, with usage and audit facts' },
  },
  about: 'Prints the totals and the heaviest items, in estimated tokens. --json and --html have every item.',
  examples: ['stats', 'stats --usage --since 30d', 'stats --html report.html'],
  async run({ flags, options, terminal }) {
    if (flags.html === '') throw usageError('--html needs the name of a file', 'stats');
    const context = await open({ options, terminal });
    const { setupDiagnostics, workspace } = context.snapshot;
    const isReport = flags.html !== undefined;
    const stats = await measure(context, { usage: flags.usage || isReport, since: flags.since, audit: isReport });
    summariseWarnings(
      terminal,
      stats.diagnostics.filter((diagnostic) => !setupDiagnostics.includes(diagnostic)),
    );
    if (flags.html === undefined)
      return { json: () => stats, text: () => (stats.usage ? formatUsage : formatStats)(terminal.out, stats) };

    const path = resolve(workspace.cwd, flags.html);
    writeAtomically(path, renderPage(stats, context.snapshot), workspace.guard.named(path));
    return { json: () => stats, text: () => `Wrote ${displayPath(path)}: ${describeLibrary(stats)}.` };
  },
});
