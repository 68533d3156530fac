import { resolve } from 'node:path';
import { writeAtomically } from '../../fs/atomic-write.js';
import { measure } from '../../stats/measure.js';
import { renderPage } from '../../stats/report/page.js';
import type { Levels, Stats } from '../../stats/shapes.js';
import {
  describeLevels,
  describeLibrary,
  describeMedianAgent,
  formatShare,
  NO_PLUGIN,
  shareOfEverything,
} from '../../stats/summary.js';
import { formatCount, oneLine, paragraphs, plural } from '../../util/wording.js';
import { usageError } from '../arguments.js';
import { defineCommand } from '../command.js';
import { open } from '../open.js';
import { formatTable } from '../table.js';
import type { Output } from '../terminal.js';
import { displayPath, summariseWarnings } from '../warnings.js';

const MAX_ROWS = 6;

export default defineCommand({
  args: [],
  flags: { html: { value: 'FILE', help: 'Write a self-contained page with a treemap, bars and a table' } },
  about: 'Prints the totals and the heaviest items, in estimated tokens. --json and --html have every item.',
  examples: ['stats', 'stats --html report.html', 'stats --dir ../team-plugins --json'],
  async run({ flags, options, terminal }) {
    if (flags.html === '') throw usageError('--html needs the name of a file', 'stats');
    const context = await open({ options, terminal });
    const { setupDiagnostics, workspace } = context.snapshot;
    const stats = await measure(context);
    summariseWarnings(
      terminal,
      stats.diagnostics.filter((diagnostic) => !setupDiagnostics.includes(diagnostic)),
    );
    if (flags.html === undefined) return { json: () => stats, text: () => formatStats(terminal.out, stats) };

    const path = resolve(workspace.cwd, flags.html);
    writeAtomically(path, renderPage(stats), workspace.guard.named(path));
    return { json: () => stats, text: () => `Wrote ${displayPath(path)}: ${describeLibrary(stats)}.` };
  },
});

function formatStats(output: Output, stats: Stats): string {
  const { skills, plugins, agents, workflows, files } = stats;
  if (skills.length + agents.length + workflows.length === 0) {
    return 'No skills or agents found. Write one with `skillfold new skill NAME`, or point --dir at some.';
  }
  const levels = describeLevels(stats).map(({ title, tokens, note }) => [title, formatCount(tokens), note]);
  const byLevel = ({ l1, l2, l3 }: Levels): number[] => [l1, l2, l3];
  return paragraphs([
    `${describeLibrary(stats)}. Figures are estimated tokens.`,
    formatTable(output, [{}, { alignRight: true, style: 'bold' }, { style: 'dim' }], levels),
    describeMedianAgent(stats),
    formatHeaviest(output, 'agent', ['OWN', 'L1', 'L2', 'ACTIVATION', 'OF ALL'], agents, (agent) => [
      agent.id,
      agent.instructions,
      agent.l1,
      agent.l2,
      agent.activation,
      shareOfEverything(agent),
    ]),
    formatHeaviest(output, 'skill', ['L1', 'L2', 'L3'], skills, (skill) => [skill.id, ...byLevel(skill)]),
    plugins.some(({ name }) => name !== null) &&
      formatHeaviest(output, 'plugin', ['SKILLS', 'L1', 'L2', 'L3'], plugins, (plugin) => [
        plugin.name ?? NO_PLUGIN,
        plugin.skills,
        ...byLevel(plugin),
      ]),
    formatHeaviest(output, 'workflow', ['STEPS', 'LARGEST STEP', 'WHOLE', 'OF WHOLE'], workflows, (workflow) => [
      workflow.id,
      workflow.steps,
      workflow.largestStep,
      workflow.whole,
      formatShare(workflow.largestStep, workflow.whole),
    ]),
    formatHeaviest(output, 'file', ['L3'], files, ({ skill, file, tokens }) => [oneLine(`${skill}/${file}`), tokens]),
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
