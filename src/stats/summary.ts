import { formatCount, plural } from '../util/wording.js';
import type { HostStats, Levels, Stats } from './shapes.js';

export const NO_PLUGIN = '(no plugin)';

interface LevelSummary {
  readonly level: keyof Levels;
  readonly title: string;
  readonly tokens: number;
  readonly note: string;
}

/** What each level costs, and when. For L1 that is what the first connected host pays, or else the catalog. */
export function describeLevels({ totals, catalog, hosts }: Stats): LevelSummary[] {
  const host = hosts.find(({ connected }) => connected !== null);
  return [
    {
      level: 'l1',
      title: 'L1 catalog',
      tokens: host?.connected ?? catalog,
      note: `in every request${host ? ` of ${host.host}, tools included` : ''}`,
    },
    {
      level: 'l2',
      title: 'L2 instructions',
      tokens: totals.l2,
      note: 'a skill at a time, when it is declared or loaded',
    },
    { level: 'l3', title: 'L3 files', tokens: totals.l3, note: 'a file at a time, on an explicit read' },
  ];
}

export function describeCut({ totals, catalogFit, hosts }: Stats): string {
  const { budget, whole, shortened, omitted } = hosts.find((host) => host.catalogFit)?.catalogFit ?? catalogFit;
  if (shortened + omitted === 0) return 'No description is cut.';
  const parts = [
    whole > 0 && `${formatCount(whole)} whole`,
    shortened > 0 && `${formatCount(shortened)} cut to fewer words or a name`,
    omitted > 0 && `${formatCount(omitted)} left to search`,
  ];
  const reason =
    totals.l1 > budget
      ? `The budget is ${formatCount(budget)}, and all of them whole would take ${formatCount(totals.l1)}.`
      : 'They are kept short, since the host has its own list of skills.';
  return `Descriptions: ${parts.filter(Boolean).join(', ')}. ${reason}`;
}

export function describeHosts({ hosts }: Stats): string {
  const own = ({ ownListing, isCut }: HostStats): string => `${formatCount(ownListing)}${isCut ? ', with cuts' : ''}`;
  const agents = (tokens: number): string => (tokens > 0 ? ` Agents add ${formatCount(tokens)} more.` : '');
  const sentences = hosts.flatMap((host) =>
    host.connected === null
      ? []
      : `In ${host.host} these skills add ${plural(host.connected, 'token')} to a request, where listing them all itself would add ${own(host)}.${agents(host.agents)}`,
  );
  const costs = hosts.map(({ ownListing }) => ownListing);
  return (
    sentences.join(' ') ||
    `No host is connected. A host's own listing of these skills would add ${formatCount(Math.min(...costs))} to ${plural(Math.max(...costs), 'token')} to a request.`
  );
}

/** Why there is no usage to judge by. Undefined if there is some. */
export function describeNoUsage({ isRecording, usageFrom }: Stats): string | undefined {
  if (usageFrom && isRecording) return undefined;
  return isRecording
    ? 'No use of a skill is recorded for this project and period.'
    : 'Usage is not recorded: "usage: false" is set, or --no-user was given.';
}

export function describeLibrary({ skills, plugins, agents, files }: Stats): string {
  return [
    plural(skills.length, 'skill'),
    plural(files.length, 'text file'),
    plural(plugins.filter(({ name }) => name !== null).length, 'plugin'),
    plural(agents.length, 'agent'),
  ].join(', ');
}

export function formatShare(part: number, whole: number): string {
  const percent = whole === 0 ? 100 : (100 * part) / whole;
  return percent < 0.1 ? '<0.1%' : `${percent.toFixed(percent < 10 ? 1 : 0)}%`;
}
