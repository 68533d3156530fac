import type { ConnectOptions, ConnectReport } from '../hosts/connect.js';
import { groupBy, unique } from '../util/collections.js';
import { plural } from '../util/wording.js';
import type { Flags, Invocation, Outcome } from './command.js';
import { displayPath, printWarnings } from './warnings.js';

const MAX_LISTED_COPIES = 10;
const MARKS = { create: ['+', 'green'], update: ['~', 'yellow'], remove: ['-', 'red'] } as const;

export const CONNECT_FLAGS = {
  user: { help: "In your own settings, not the project's" },
  'dry-run': { help: 'Show what would change, and change nothing' },
  force: { help: 'Replace or remove exported copies that were edited' },
} as const satisfies Flags;

type Connecting = Pick<Invocation<[], typeof CONNECT_FLAGS>, 'flags' | 'options' | 'terminal'>;

/** Runs `connect` or `disconnect`. `closing` words the last line, for a run that changed something. */
export async function runConnection(
  { flags, options, terminal }: Connecting,
  change: (options: ConnectOptions) => Promise<ConnectReport>,
  closing: (hosts: string) => string,
): Promise<Outcome> {
  const dryRun = flags['dry-run'];
  const report = await change({ ...options, tier: flags.user ? 'user' : 'project', force: flags.force, dryRun });
  printWarnings(terminal, report.diagnostics);
  const lines = [...groupBy(report.changes, ({ host, action, what }) => `${host} ${action} ${what}`).values()].flatMap(
    (group) => {
      const shown = terminal.isVerbose ? group : group.slice(0, MAX_LISTED_COPIES);
      const rest = group.length - shown.length;
      const described = shown.map(
        ({ action, path, what }) =>
          `${terminal.out.paint(MARKS[action][1], MARKS[action][0])} ${displayPath(path)} (${what})`,
      );
      return rest > 0 ? [...described, `  and ${plural(rest, 'more skill')}`] : described;
    },
  );
  const hosts = unique(report.changes.map(({ host }) => host)).join(', ');
  const last = lines.length === 0 ? 'Nothing to change.' : dryRun ? 'Dry run: nothing was changed.' : closing(hosts);
  return {
    json: () => report,
    text: () => [...lines, last].join('\n'),
    failed: report.diagnostics.some(({ severity }) => severity === 'error'),
  };
}
