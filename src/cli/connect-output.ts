import { dirname } from 'node:path';
import type { ConnectOptions, ConnectReport } from '../hosts/connect.js';
import type { Delivery } from '../hosts/delivery.js';
import type { HostConnection } from '../hosts/plan-connection.js';
import { groupBy, unique } from '../util/collections.js';
import { formatCount, paragraphs, plural } from '../util/wording.js';
import type { Flags, Invocation, Outcome } from './command.js';
import { displayPath, printWarnings } from './warnings.js';

const MAX_LISTED_FILES = 4;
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
      const [{ action, path, what }] = group as [ConnectReport['changes'][number]];
      const mark = terminal.out.paint(MARKS[action][1], MARKS[action][0]);
      if (!terminal.isVerbose && group.length > MAX_LISTED_FILES)
        return `${mark} ${displayPath(dirname(path))} (${plural(group.length, what)})`;
      return group.map((change) => `${mark} ${displayPath(change.path)} (${what})`);
    },
  );
  const hosts = unique(report.changes.map(({ host }) => host)).join(', ');
  const last = lines.length === 0 ? 'Nothing to change.' : dryRun ? 'Dry run: nothing was changed.' : closing(hosts);
  return {
    json: () => report,
    text: () => paragraphs([[...lines, last].join('\n'), ...report.connections.map(describeConnection)]),
    failed: report.diagnostics.some(({ severity }) => severity === 'error'),
  };
}

function describeConnection(connection: HostConnection): string {
  const { host, granted, listingFault, isListingOff, next } = connection;
  const listing = isListingOff
    ? `switched off${listingFault ? `, since ${listingFault}` : ''}`
    : `left on${listingFault ? `, although ${listingFault}` : ''}`;
  return [
    `${host}: ${describeDelivery(connection)}`,
    `  Its own listing of skills is ${listing}.`,
    ...(granted.length > 0 ? [`  Granted without approval: ${granted.join(', ')}.`] : []),
    ...(next ? [`  ${next}`] : []),
  ].join('\n');
}

export function describeDelivery({
  listedByHost,
  listedByUs,
  omitted,
  agents,
  tokensBefore,
  tokensAfter,
}: Delivery): string {
  const about = (tokens: number): string => formatCount(Math.round(tokens / 10) * 10);
  const parts = [
    `its model is told of ${plural(listedByHost + listedByUs, 'skill')}`,
    agents > 0 ? ` and ${plural(agents, 'agent')}` : '',
    omitted > 0 ? `, and can search ${formatCount(omitted)} more` : '',
  ];
  return `${parts.join('')}. That costs about ${about(tokensAfter)} tokens a request, against ${about(tokensBefore)} without Skillfold.`;
}
