import { Budget, checkBudget } from '../disclosure/budget.js';
import { buildCatalog } from '../disclosure/catalog.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { countUse } from '../disclosure/context.js';
import { type Disclosure, disclose } from '../disclosure/disclosure.js';
import { type LoadedSkill, type LoadOptions, prepareSkills, recordLoaded } from '../disclosure/load.js';
import { fromOneVersion } from '../disclosure/retry-on-sync.js';
import type { TemplateOptions } from '../disclosure/templates.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import type { Entry } from '../items/item.js';
import { paragraphs, plural, shorten } from '../util/wording.js';
import { loadingOf, type Track } from '../workspace/track.js';
import { type Agent, openAgent } from './agent.js';
import { describeUnresolved, resolveDeclarations, unresolvedError } from './declarations.js';
import { sizeWarnings } from './size-warnings.js';

export interface ActivateOptions extends LoadOptions, TemplateOptions {
  /** `quick` gives less, and `comprehensive` more. Defaults to the `track` setting, else `standard`. */
  readonly track?: Track;
  /** The most tokens to spend. Defaults to the `budget` setting, else no cap. */
  readonly budget?: number;
  /** Go on when a required name is missing or ambiguous, and say so in the text. */
  readonly allowMissing?: boolean;
}

export interface Activation extends Disclosure {
  /** The ids of the skills that are loaded. */
  readonly loaded: readonly string[];
  /** The ids of the skills that did not fit the budget. */
  readonly deferred: readonly string[];
  /** Names that did not resolve, as the manifest writes them. */
  readonly missing: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Adjusts an activation for a host that runs the agent itself, and so supplies part of its context. */
export interface HostOverrides {
  readonly budget: Budget;
  /** Whether the host itself puts this skill in the agent's context, along with the agent's instructions. */
  readonly preloaded: (entry: Entry, agent: Agent) => boolean;
  /** Skills that are in the host's own catalog. */
  readonly listed: readonly Entry[];
  /** The most that the catalog may cost. It is 0 for an agent that cannot load a skill. */
  readonly catalogTokens: number;
}

/** Stand-in text that reserves budget, so that project context cannot crowd out the catalog's shortest form. */
const CATALOG_RESERVE = 'word '.repeat(60);
const MAX_TEMPLATE_DESCRIPTION_CHARS = 100;

/** Builds an agent's whole context. The parts that change least come first, so that prompt caches hit. */
export function activate(
  context: DisclosureContext,
  nameOrFile: string | Entry,
  options: ActivateOptions = {},
  hosting?: HostOverrides,
): Promise<Activation> {
  return fromOneVersion(context, (current) => compose(current, nameOrFile, options, hosting));
}

async function compose(
  context: DisclosureContext,
  nameOrFile: string | Entry,
  options: ActivateOptions,
  hosting: HostOverrides | undefined,
): Promise<Activation> {
  const { snapshot, ledger } = context;
  const { settings } = snapshot.workspace;
  const maxTokens = checkBudget(options.budget) ?? settings.budget;
  const { listsOnly, loadsOptional } = loadingOf(options.track ?? settings.track);
  const agent = await openAgent(snapshot, nameOrFile);
  const declarations = await resolveDeclarations(snapshot, agent, options);
  const { required, optional, templates, unresolved } = declarations;
  const instructions = hosting ? '' : declarations.instructions;
  const blocking = unresolved.filter(({ isRequired }) => isRequired);
  if (blocking.length > 0 && !(options.allowMissing ?? settings.allowMissing)) throw unresolvedError(agent, blocking);

  const declared = context.withoutProject ? undefined : agent.manifest.context;
  const project = declared && (await (await import('./project-context.js')).askProviders(context, agent, declared));

  const missingNote = describeUnresolved(unresolved);
  const wanted = loadsOptional ? [...required, ...optional] : required;
  const skills = prepareSkills(
    context,
    wanted.filter((entry) => !hosting?.preloaded(entry, agent)),
    options,
  );
  const start = (hosting?.budget ?? new Budget()).within(maxTokens).after(instructions).after(missingNote);
  const { loaded, deferred, deferredNote } = fitSkills(context, skills, start.after(project?.shortest ?? ''));
  const skillTexts = loaded.map(({ text }) => text);
  const budget = [...skillTexts, deferredNote].reduce((left, text) => left.after(text), start);
  const templateList = listTemplates(context, templates, budget.after(project?.shortest ?? ''));
  const projectText = project?.fit(budget.after(templateList).after(CATALOG_RESERVE), listsOnly) ?? '';
  const catalog = await buildCatalog(context, {
    budget: budget
      .after(templateList)
      .after(projectText)
      .within(hosting?.catalogTokens ?? settings.catalogBudget),
    featured: loadsOptional ? [] : optional,
    namesOnly: listsOnly,
    without: [...wanted, ...(hosting?.listed ?? [])],
  });

  const result = disclose(
    paragraphs([instructions, ...skillTexts, deferredNote, missingNote, catalog.text, templateList, projectText]),
  );
  ledger?.record('agent', agent.id, disclose(paragraphs([instructions, deferredNote, missingNote, templateList])));
  recordLoaded(context, loaded);
  countUse(context, 'activate', [agent]);
  if (catalog.text !== '') ledger?.record('catalog', 'catalog', catalog);
  if (projectText !== '') ledger?.record('context', agent.id, disclose(projectText));
  return Object.assign(result, {
    loaded: loaded.map(({ entry }) => entry.id),
    deferred: deferred.map(({ entry }) => entry.id),
    missing: unresolved.map(({ name }) => name),
    diagnostics: [
      ...agent.manifest.diagnostics,
      ...(project?.diagnostics ?? []),
      ...(await sizeWarnings(snapshot.workspace, agent, result, loaded, maxTokens)),
    ],
  });
}

interface FittedSkills {
  readonly loaded: readonly LoadedSkill[];
  readonly deferred: readonly LoadedSkill[];
  readonly deferredNote: string;
}

/** Loads whole skills in manifest order, and reserves budget for the note that says how to load the rest. */
function fitSkills(
  { snapshot, hints }: DisclosureContext,
  skills: readonly LoadedSkill[],
  start: Budget,
): FittedSkills {
  const names = snapshot.names('skill');
  const noteOn = (left: readonly LoadedSkill[]): string => {
    if (left.length === 0) return '';
    const command = hints.load(left.map(({ entry }) => names.addressOf(entry)));
    return `## Deferred\n${plural(left.length, 'skill')} did not fit the budget. Load when needed: ${command}.`;
  };
  const fitAll = (some: readonly LoadedSkill[], budget: Budget): boolean =>
    budget.fits(paragraphs(some.map(({ text }) => text)));

  const loaded: LoadedSkill[] = [];
  const deferred: LoadedSkill[] = [];
  let budget = start;
  const everythingFits = budget.isUnlimited || fitAll(skills, budget);
  for (const [index, skill] of skills.entries()) {
    const fits = everythingFits || budget.after(noteOn([...deferred, ...skills.slice(index + 1)])).fits(skill.text);
    (fits ? loaded : deferred).push(skill);
    if (fits) budget = budget.after(skill.text);
  }
  return { loaded, deferred, deferredNote: noteOn(deferred) };
}

function listTemplates({ snapshot, hints }: DisclosureContext, templates: readonly Entry[], budget: Budget): string {
  if (templates.length === 0) return '';
  const names = snapshot.names('template');
  const list = (describe: (entry: Entry) => string): string =>
    [
      `## Templates\nRead one with ${hints.template}.`,
      ...templates.map((entry) => `- ${names.addressOf(entry)}${describe(entry)}`),
    ].join('\n');
  const described = list(
    ({ description }) => description && `: ${shorten(description, MAX_TEMPLATE_DESCRIPTION_CHARS)}`,
  );
  return [described, list(() => '')].find((text) => budget.fits(text)) ?? '';
}
