import { listSome, plural } from '../../util/wording.js';
import type { Levels, Stats } from '../shapes.js';
import { describeNoUsage, NO_PLUGIN } from '../summary.js';
import { dependentsOf } from '../usage.js';
import type { Row, Selection, Table } from './shapes.js';

const LEVEL_COLUMNS = ['L1', 'L2', 'L3', 'Total'];

const byLevel = ({ l1, l2, l3 }: Levels): number[] => [l1, l2, l3, l1 + l2 + l3];

/** The page takes an empty detail from the item's panel, so that no description is embedded twice. */
function rowOf(kind: Selection['kind'], id: string, counts: readonly number[], detail = ''): Row {
  return { name: id, detail, counts, opens: { kind, id } };
}

/** Every item, in the order in which the command prints it. */
export function itemTables({ skills, plugins, agents, workflows, files, usage }: Stats): Table[] {
  const loads = new Map(usage?.map((use) => [use.id, use.loads]));
  return [
    {
      key: 'skills',
      title: 'Skills',
      columns: ['Loads', ...LEVEL_COLUMNS],
      sortedBy: 'L2',
      rows: skills.map((skill) => rowOf('skill', skill.id, [loads.get(skill.id) ?? 0, ...byLevel(skill)])),
    },
    {
      key: 'plugins',
      title: 'Plugins',
      columns: LEVEL_COLUMNS,
      sortedBy: 'L2',
      rows: plugins.map((plugin) => ({
        name: plugin.name ?? NO_PLUGIN,
        detail: plural(plugin.skills, 'skill'),
        counts: byLevel(plugin),
      })),
    },
    {
      key: 'agents',
      title: 'Agents',
      columns: ['Own', 'L1', 'L2', 'L3', 'Activation'],
      sortedBy: 'Activation',
      rows: agents.map(({ id, instructions, l1, l2, l3, activation }) =>
        rowOf('agent', id, [instructions, l1, l2, l3, activation]),
      ),
    },
    {
      key: 'workflows',
      title: 'Workflows',
      columns: ['Steps', 'Largest step', 'Whole'],
      sortedBy: 'Whole',
      rows: workflows.map(({ id, steps, largestStep, whole }) => rowOf('workflow', id, [steps, largestStep, whole])),
    },
    {
      key: 'files',
      title: 'Files',
      columns: ['L3'],
      sortedBy: 'L3',
      rows: files.map(({ file, skill, tokens }) => ({ ...rowOf('skill', skill, [tokens], skill), name: file })),
    },
  ];
}

/** The skills that could go. */
export function pruneTables(stats: Stats, relative: (text: string) => string): Table[] {
  const { skills, usage = [], usageFrom, duplicates, shadowed, disabled } = stats;
  const byId = new Map(skills.map((skill) => [skill.id, skill]));
  const costsOf = (id: string): number[] => [byId.get(id)?.l1 ?? 0, byId.get(id)?.l2 ?? 0];
  const unused = usage.filter(({ lastUsed }) => !describeNoUsage(stats) && lastUsed === null);
  const dependents = dependentsOf(stats);
  const requirers = (id: string): string => listSome(dependents.get(id)?.map((item) => item.id) ?? [], 3);
  return [
    {
      key: 'unused',
      title: 'Unused',
      note:
        describeNoUsage(stats) ??
        `Neither loaded nor read in this project since ${usageFrom?.slice(0, 10)}. Select one for the command that disables it.`,
      columns: ['Suggested', 'L1', 'L2'],
      sortedBy: 'Suggested',
      rows: unused.map(({ id, suggested }) =>
        rowOf('skill', id, [suggested, ...costsOf(id)], requirers(id) && `Required by ${requirers(id)}`),
      ),
    },
    {
      key: 'duplicates',
      title: 'Duplicates',
      note: 'Their descriptions and instructions are the same, or have about 70% of their wording in common.',
      columns: ['L1', 'L2'],
      rows: duplicates.flatMap(({ ids, isExact }) =>
        ids.map((id) => {
          const others = listSome(
            ids.filter((other) => other !== id),
            3,
          );
          return rowOf('skill', id, costsOf(id), `${isExact ? 'The same' : 'Nearly the same'} as ${others}`);
        }),
      ),
    },
    {
      key: 'shadowed',
      title: 'Shadowed',
      note: 'Another skill of the same name wins, so these are never offered.',
      columns: [],
      rows: shadowed.map(({ id, path }) =>
        rowOf('skill', id, [], `${relative(path)} loses to the ${byId.get(id)?.tier ?? 'other'} one`),
      ),
    },
    {
      key: 'disabled',
      title: 'Disabled',
      note: '"skillfold enable NAME" brings one back.',
      columns: [],
      rows: disabled.map(({ id, description }) => ({ name: id, detail: description, counts: [] })),
    },
  ];
}
