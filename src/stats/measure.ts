import { auditEntries } from '../audit/on-disk.js';
import { catalog } from '../disclosure/catalog.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { type Entry, toItem } from '../items/item.js';
import type { Kind } from '../items/kinds.js';
import { listEntries, listedItem } from '../registry/list.js';
import { NameResolver } from '../registry/resolve-names.js';
import type { Snapshot } from '../registry/snapshot.js';
import { countTokens } from '../text/tokens/count.js';
import { readUsage } from '../usage/read-usage.js';
import { append, compareText, groupBy, sum, unique } from '../util/collections.js';
import { allSteps } from '../workflows/definition.js';
import { readWorkflow } from '../workflows/read-workflow.js';
import { AgentMeter } from './agent-meter.js';
import { findDuplicates } from './duplicates.js';
import { fitOf, measureHosts } from './measure-hosts.js';
import { measureSkill } from './measure-skill.js';
import type { AgentStats, Levels, Stats, StatsOptions, WorkflowStats } from './shapes.js';
import { summariseUsage } from './usage.js';

/** Measures every item that is not shadowed. An item that fails is left out, with a diagnostic. */
export async function measure(context: DisclosureContext, options: StatsOptions = {}): Promise<Stats> {
  const { snapshot } = context;
  const record = (options.usage || options.since !== undefined) && readUsage(snapshot.workspace, options.since);
  const diagnostics = snapshot.diagnostics.filter(({ severity }) => severity === 'error');
  const entriesOf = (kind: Kind): Entry[] =>
    snapshot
      .viewFor(kind)
      .winners(kind)
      .sort((a, b) => compareText(a.id, b.id));

  const measured = await measureEach(entriesOf('skill'), (entry) => measureSkill(context, entry), diagnostics);
  const skills = measured.map(({ skill }) => skill);
  const files = measured.flatMap((skill) => skill.files);
  const meter = new AgentMeter(context, skills);
  const agents = await measureEach(entriesOf('agent'), (entry) => meter.measure(entry), diagnostics);
  const workflows = await measureEach(entriesOf('workflow'), (entry) => measureWorkflow(snapshot, entry), diagnostics);
  const plugins = [...groupBy(skills, ({ plugin }) => plugin)].map(([name, members]) => ({
    name,
    skills: members.length,
    ...addLevels(members),
  }));

  const entries = measured.map(({ entry }) => entry);
  const audited = options.audit ? auditEntries(entries, snapshot.workspace) : [];
  const facts = new Map(audited.map(({ id, license, facts }) => [id, { license, facts }]));
  const [requiredBy, optionalFor] = [declarers(agents, 'required'), declarers(agents, 'optional')];
  const addresses = new Map(entries.map((entry) => [entry.id, snapshot.names('skill').addressOf(entry)]));
  const detailed = skills.map((skill) => ({
    ...skill,
    address: addresses.get(skill.id) ?? skill.id,
    requiredBy: requiredBy.get(skill.id) ?? [],
    optionalFor: optionalFor.get(skill.id) ?? [],
    ...facts.get(skill.id),
  }));
  const fitted = await catalog(context);
  return {
    totals: addLevels(skills),
    catalog: fitted.tokens,
    catalogFit: fitOf(fitted, snapshot.workspace.settings.catalogBudget),
    hosts: await measureHosts(snapshot),
    skills: detailed.sort((a, b) => b.l2 - a.l2),
    plugins: plugins.sort((a, b) => b.l2 - a.l2),
    agents: agents.sort((a, b) => b.activation - a.activation),
    workflows: workflows.sort((a, b) => b.whole - a.whole),
    files: files.sort((a, b) => b.tokens - a.tokens),
    duplicates: findDuplicates(snapshot, entries),
    shadowed: entriesOf('skill').flatMap((entry) => snapshot.shadowedBy(entry).map(toItem)),
    disabled: listEntries(snapshot, { all: true })
      .map((entry) => listedItem(snapshot, entry))
      .filter(({ disabled }) => disabled),
    ...(record && summariseUsage(record, detailed)),
    diagnostics: [...diagnostics, ...measured.flatMap((skill) => skill.diagnostics)],
  };
}

/** The ids of the agents that declare each skill. */
function declarers(agents: readonly AgentStats[], as: 'required' | 'optional'): Map<string, string[]> {
  const bySkill = new Map<string, string[]>();
  for (const agent of agents) for (const id of agent[as]) append(bySkill, id, agent.id);
  return bySkill;
}

function addLevels(parts: readonly Levels[]): Levels {
  const total = (level: keyof Levels): number => sum(parts.map((part) => part[level]));
  return { l1: total('l1'), l2: total('l2'), l3: total('l3') };
}

async function measureEach<Result>(
  entries: readonly Entry[],
  measureOne: (entry: Entry) => Result | Promise<Result>,
  failures: Diagnostic[],
): Promise<Result[]> {
  const results: Result[] = [];
  for (const entry of entries) {
    try {
      results.push(await measureOne(entry));
    } catch (error) {
      failures.push(skippedFile(entry.path, error));
    }
  }
  return results;
}

function measureWorkflow(snapshot: Snapshot, entry: Entry): WorkflowStats {
  const workflow = readWorkflow(entry, snapshot.workspace);
  const resolver = new NameResolver(snapshot, entry.plugin);
  const required = unique(
    allSteps(workflow).flatMap(({ skills }) => resolver.skills(skills).required.map(({ id }) => id)),
  );
  const sizes = allSteps(workflow).map(({ body }) => countTokens(body));
  return {
    ...toItem(entry),
    steps: sizes.length,
    required,
    largestStep: sizes.reduce((most, size) => Math.max(most, size), 0),
    whole: countTokens(workflow.instructions) + sum(sizes),
  };
}
