// Wording shared by the terminal output and the HTML report.
import { formatCount, plural } from '../util/wording.js';
import type { AgentStats, Levels, Stats } from './shapes.js';

export const NO_PLUGIN = '(no plugin)';

export const LEVELS: readonly { level: keyof Levels; title: string; when: string }[] = [
  { level: 'l1', title: 'L1 descriptions', when: 'always offered' },
  { level: 'l2', title: 'L2 instructions', when: 'when a skill is declared or loaded' },
  { level: 'l3', title: 'L3 files', when: 'only on an explicit read' },
];

/** Each level's total, and when it is spent. */
export function describeLevels({
  totals,
  catalog,
}: Stats): { level: keyof Levels; title: string; tokens: number; note: string }[] {
  return LEVELS.map(({ level, title, when }) => ({
    level,
    title,
    tokens: totals[level],
    note: level === 'l1' ? `${when}, as a catalog of ${formatCount(catalog)}` : when,
  }));
}

export function allLevels({ l1, l2, l3 }: Levels): number {
  return l1 + l2 + l3;
}

export function describeLibrary({ skills, plugins, agents, files }: Stats): string {
  return [
    plural(skills.length, 'skill'),
    plural(files.length, 'text file'),
    plural(plugins.filter(({ name }) => name !== null).length, 'plugin'),
    plural(agents.length, 'agent'),
  ].join(', ');
}

export function describeMedianAgent({ agents }: Stats): string | undefined {
  const median = agents[Math.floor(agents.length / 2)];
  if (!median) return undefined;
  const start = `The ${agents.length > 1 ? 'median ' : ''}agent starts with ${plural(median.activation, 'token')}`;
  return `${start}: ${shareOfEverything(median)} of the ${formatCount(median.everything)} that it would take with every skill loaded.`;
}

export function shareOfEverything({ activation, everything }: AgentStats): string {
  return formatShare(activation, everything);
}

export function formatShare(part: number, whole: number): string {
  const percent = whole === 0 ? 100 : (100 * part) / whole;
  return percent < 0.1 ? '<0.1%' : `${percent.toFixed(percent < 10 ? 1 : 0)}%`;
}
