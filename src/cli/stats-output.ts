import type { Levels, Stats } from '../stats/shapes.js';
import {
  describeCut,
  describeHosts,
  describeLevels,
  describeLibrary,
  describeNoUsage,
  formatShare,
  NO_PLUGIN,
} from '../stats/summary.js';
import { dependentsOf } from '../stats/usage.js';
import { quoteShell } from '../util/escape.js';
import { formatCount, listSome, oneLine, paragraphs, plural } from '../util/wording.js';
import { formatTable } from './table.js';
import type { Output } from './terminal.js';

const MAX_ROWS = 6;
const MAX_USAGE_ROWS = 10;

export function formatStats(output: Output, stats: Stats): string {
  const { skills, plugins, agents, workflows, files } = stats;
  if (skills.length + agents.length + workflows.length === 0) {
    return 'No skills or agents found. Write one with `skillfold new skill NAME`, or point --dir at some.';
  }
  const levels = describeLevels(stats).map(({ title, tokens, note }) => [title, formatCount(tokens), note]);
  const byLevel = ({ l1, l2, l3 }: Levels): number[] => [l1, l2, l3];
  return paragraphs([
    `${describeLibrary(stats)}. Figures are estimated tokens.`,
    formatTable(output, [{}, { alignRight: true, style: 'bold' }, { style: 'dim' }], levels),
    describeCut(stats),
    describeHosts(stats),
    agents
      .flatMap(({ id, problems }) =>
        problems.length > 0 ? oneLine(`${id} cannot be activated: ${problems.join('; ')}.`) : [],
      )
      .slice(0, MAX_ROWS)
      .join('\n'),
    formatHeaviest(output, 'agent', ['OWN TEXT', 'L1', 'L2', 'ACTIVATION'], agents, (agent) => [
      agent.id,
      agent.instructions,
      agent.l1,
      agent.l2,
      agent.activation,
    ]),
    formatHeaviest(output, 'skill', ['L1', 'L2', 'L3'], skills, (skill) => [skill.id, ...byLevel(skill)]),
    plugins.some(({ name }) => name !== null) &&
      formatHeaviest(output, 'plugin', ['SKILLS', 'L1', 'L2', 'L3'], plugins, (plugin) => [
        plugin.name ?? NO_PLUGIN,
        plugin.skills,
        ...byLevel(plugin),
      ]),
    formatHeaviest(output, 'workflow', ['STEPS', 'LARGEST STEP', 'ALL STEPS', 'ITS SHARE'], workflows, (workflow) => [
      workflow.id,
      workflow.steps,
      workflow.largestStep,
      workflow.whole,
      formatShare(workflow.largestStep, workflow.whole),
    ]),
    formatHeaviest(output, 'file', ['L3'], files, ({ skill, file, tokens }) => [oneLine(`${skill}/${file}`), tokens]),
  ]);
}

export function formatUsage(output: Output, stats: Stats): string {
  const { usage = [], unused = [], passedOver = [], usageFrom } = stats;
  const none = describeNoUsage(stats);
  if (none) return none;
  const used = usage.filter(({ lastUsed }) => lastUsed !== null);
  const rows = used
    .slice(0, MAX_USAGE_ROWS)
    .map(({ id, suggested, loads, reads, lastUsed }) => [
      id,
      ...[suggested, loads, reads].map(formatCount),
      lastUsed?.slice(0, 10) ?? '',
    ]);
  const counts = ['SUGGESTED', 'LOADS', 'READS'].map((title) => ({ title, alignRight: true }));
  const required = dependentsOf(stats);
  const addresses = new Map(stats.skills.map(({ id, address }) => [id, address]));
  const advise = (title: string, ids: readonly string[]): string => {
    const [free, kept] = [ids.filter((id) => !required.has(id)), ids.filter((id) => required.has(id))];
    const first = free.slice(0, MAX_USAGE_ROWS).map((id) => addresses.get(id) ?? id);
    const lines = [
      output.paint('bold', `${title}: ${formatCount(ids.length)}`),
      first.length > 0 && `  skillfold disable ${first.map(quoteShell).join(' ')}`,
      free.length > first.length &&
        `  and ${formatCount(free.length - first.length)} more, which --json and --html list`,
      kept.length > 0 && `  Required by an agent or a workflow: ${listSome(kept, MAX_ROWS)}`,
    ];
    return ids.length > 0 ? lines.filter(Boolean).join('\n') : '';
  };
  return paragraphs([
    `${formatCount(used.length)} of ${plural(usage.length, 'skill')} used in this project since ${usageFrom?.slice(0, 10)}.`,
    rows.length > 0 &&
      formatTable(output, [{ title: 'SKILL', style: 'cyan' }, ...counts, { title: 'LAST USED' }], rows),
    advise('Often suggested, never loaded', passedOver),
    advise(
      passedOver.length > 0 ? 'Others unused' : 'Unused',
      unused.filter((id) => !passedOver.includes(id)),
    ),
  ]);
}

/** The head of a list, and a count of the rest. Each row starts with a name. */
function formatHeaviest<Value>(
  output: Output,
  noun: string,
  titles: readonly string[],
  values: readonly Value[],
  toRow: (value: Value) => readonly (string | number)[],
): string {
  if (values.length === 0) return '';
  const rows = values
    .slice(0, MAX_ROWS)
    .map((value) => toRow(value).map((cell) => (typeof cell === 'number' ? formatCount(cell) : cell)));
  const figures = titles.map((title) => ({ title, alignRight: true }));
  const table = formatTable(output, [{ title: noun.toUpperCase(), style: 'cyan' }, ...figures], rows);
  const rest = values.length - rows.length;
  return rest > 0 ? `${table}\n${output.paint('dim', `and ${plural(rest, `lighter ${noun}`)}`)}` : table;
}
