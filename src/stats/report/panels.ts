import { dirname } from 'node:path';
import { pathWithin } from '../../fs/paths.js';
import type { Item } from '../../items/item.js';
import type { SkillUse } from '../../usage/read-usage.js';
import { groupBy } from '../../util/collections.js';
import { quoteShell } from '../../util/escape.js';
import { formatCount, plural } from '../../util/wording.js';
import { FACT_KINDS, FACTS } from '../../workspace/fact-kinds.js';
import type { AgentStats, SkillStats, Stats } from '../shapes.js';
import { describeNoUsage } from '../summary.js';
import { dependentsOf } from '../usage.js';
import type { Line, Panel, Selection } from './shapes.js';

const MAX_FACTS = 60;
const MAX_FILES = 10;

type Relative = (text: string) => string;

/** What the page says of a skill, an agent or a workflow that is selected. */
export function panelsOf(stats: Stats, relative: Relative): Panel[] {
  const skills = new Map(stats.skills.map((skill) => [skill.id, skill]));
  const workflows = stats.workflows.map(
    (workflow): Panel => ({
      ...opening('workflow', workflow),
      figures: [
        ['Largest step', workflow.largestStep, 'l2'],
        ['Whole', workflow.whole, 'instructions'],
      ],
      fields: [...placeOf(workflow, relative), ['Steps', formatCount(workflow.steps)]],
      lists: [],
    }),
  );
  return [
    ...skillPanels(stats, relative),
    ...stats.agents.map((agent) => agentPanel(agent, skills, relative)),
    ...workflows,
  ];
}

function skillPanels(stats: Stats, relative: Relative): Panel[] {
  const usage = new Map(stats.usage?.map((use) => [use.id, use]));
  const files = groupBy(stats.files, ({ skill }) => skill);
  const dependents = dependentsOf(stats);
  const shadowed = groupBy(stats.shadowed, ({ id }) => id);
  const copies = new Map(stats.duplicates.flatMap(({ ids }) => ids.map((id) => [id, ids])));
  const link =
    (kind: Selection['kind']) =>
    (id: string): Line => ({ text: id, opens: { kind, id } });
  return stats.skills.map((skill) => ({
    ...opening('skill', skill),
    figures: [
      ['L1 description', skill.l1, 'l1'],
      ['L2 instructions', skill.l2, 'l2'],
      ['L3 files', skill.l3, 'l3'],
    ],
    fields: [
      ...placeOf(skill, relative),
      ['Hidden', skill.hidden ? 'Yes: it loads only when a manifest or the user names it' : 'No'],
      ['Usage', describeNoUsage(stats) ?? describeUse(usage.get(skill.id))],
      ['Licence', skill.license ?? 'None given'],
      ['Audit', skill.facts?.length ? plural(skill.facts.length, 'fact') : 'No fact found'],
      ['To disable', `skillfold disable ${quoteShell(skill.address)}`],
    ],
    lists: withLines([
      [
        'Required by',
        (dependents.get(skill.id) ?? []).map(({ kind, id }) => link(kind === 'agent' ? kind : 'workflow')(id)),
      ],
      ['Optional for', skill.optionalFor.map(link('agent'))],
      [
        'Shadows',
        (shadowed.get(skill.id) ?? []).map(({ path, tier }) => ({ text: relative(path), note: `${tier} tier` })),
      ],
      [
        'Says the same as, or nearly',
        firstOf(
          (copies.get(skill.id) ?? []).filter((id) => id !== skill.id),
          MAX_FILES,
          link('skill'),
        ),
      ],
      ['Audit facts', factLines(skill, relative)],
      ['Heaviest files', firstOf(files.get(skill.id) ?? [], MAX_FILES, ({ file, tokens }) => ({ text: file, tokens }))],
    ]),
  }));
}

function agentPanel(agent: AgentStats, skills: ReadonlyMap<string, SkillStats>, relative: Relative): Panel {
  const byCost = (ids: readonly string[]): Line[] =>
    ids
      .map((id) => ({
        text: id,
        note: agent.deferred.includes(id) ? 'Deferred: it does not fit the budget' : undefined,
        tokens: skills.get(id)?.l2 ?? 0,
        opens: { kind: 'skill', id } as const,
      }))
      .sort((a, b) => b.tokens - a.tokens);
  return {
    ...opening('agent', agent),
    warning: agent.problems.length > 0 ? relative(`It cannot be activated: ${agent.problems.join('; ')}.`) : undefined,
    figures: [
      ['Own instructions', agent.instructions, 'instructions'],
      ['L1 catalog', agent.l1, 'l1'],
      ['L2 skills', agent.l2, 'l2'],
    ],
    fields: [['Starts with', plural(agent.activation, 'token')], ...placeOf(agent, relative)],
    lists: withLines([
      ['Required skills, loaded at its start', byCost(agent.required)],
      ['Optional skills, with their cost if loaded', byCost(agent.optional)],
      ['Missing', agent.missing.map((text) => ({ text }))],
    ]),
  };
}

function opening(kind: Selection['kind'], { id, description }: Item): Pick<Panel, 'kind' | 'id' | 'description'> {
  return { kind, id, description };
}

function placeOf({ tier, source, path }: Item, relative: Relative): Panel['fields'] {
  return [
    ['Tier', tier],
    ['Source', source ?? 'None: a local file'],
    ['Path', relative(path)],
  ];
}

function describeUse(use: SkillUse | undefined): string {
  const { suggested = 0, loads = 0, reads = 0, lastUsed } = use ?? {};
  const counts = [plural(suggested, 'suggestion'), plural(loads, 'load'), plural(reads, 'read')].join(', ');
  return lastUsed ? `${counts}; last used ${lastUsed.slice(0, 10)}` : counts;
}

/** The rarest kinds come first, so that a cut drops only common ones. */
function factLines({ facts = [], path: main }: SkillStats, relative: Relative): Line[] {
  const sorted = facts.toSorted((a, b) => FACT_KINDS.indexOf(a.kind) - FACT_KINDS.indexOf(b.kind));
  return firstOf(sorted, MAX_FACTS, ({ kind, value, path, line }) => ({
    text: `${FACTS[kind][0]}: ${value}`,
    note: `${pathWithin(dirname(main), path) ?? relative(path)}:${line}`,
  }));
}

function firstOf<Value>(values: readonly Value[], count: number, toLine: (value: Value) => Line): Line[] {
  const rest = values.length - count;
  return [...values.slice(0, count).map(toLine), ...(rest > 0 ? [{ text: `and ${formatCount(rest)} more` }] : [])];
}

function withLines(lists: Panel['lists']): Panel['lists'] {
  return lists.filter(([, lines]) => lines.length > 0);
}
