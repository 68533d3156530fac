import { dirname } from 'node:path';
import type { ConnectReport } from '../hosts/connect.js';
import type { Delivery } from '../hosts/delivery.js';
import type { HostConnection } from '../hosts/plan-connection.js';
import { groupBy } from '../util/collections.js';
import { formatCount, plural } from '../util/wording.js';
import { displayPath, type Terminal } from './terminal.js';

const MAX_LISTED_FILES = 4;
const MARKS = { create: ['+', 'green'], update: ['~', 'yellow'], remove: ['-', 'red'] } as const;

export function describeConnection(connection: HostConnection): string {
  const { host, granted, listingFault, isListingOff, next } = connection;
  const listing = isListingOff
    ? `switched off${listingFault ? `, since ${listingFault}` : ''}`
    : `left on${listingFault ? `, although ${listingFault}` : ''}`;
  return [
    `${host}: ${describeDelivery(connection)}`,
    `  Its own listing of skills is ${listing}.`,
    ...(granted.length > 0 ? [`  It may use these without asking: ${granted.join(', ')}.`] : []),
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

export function describeChanges(terminal: Terminal, report: ConnectReport): string[] {
  return [...groupBy(report.changes, ({ host, action, what }) => `${host} ${action} ${what}`).values()].flatMap(
    (group) => {
      const [{ action, path, what }] = group as [ConnectReport['changes'][number]];
      const mark = terminal.out.paint(MARKS[action][1], MARKS[action][0]);
      if (!terminal.isVerbose && group.length > MAX_LISTED_FILES)
        return `${mark} ${displayPath(dirname(path))} (${plural(group.length, what)})`;
      return group.map((change) => `${mark} ${displayPath(change.path)} (${what})`);
    },
  );
}
