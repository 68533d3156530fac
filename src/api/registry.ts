import { findAgent } from '../activation/agent.js';
import type { SkillBundle } from '../disclosure/bundle.js';
import { bundle } from '../disclosure/bundle.js';
import { type DisclosureContext, openDisclosureContext, type RegistryOptions } from '../disclosure/context.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { type LintOptions, lintItems } from '../lint/lint.js';
import { type Greeting, greet } from '../providers/aios-greeting/greet.js';
import type { GreetOptions } from '../providers/aios-greeting/options.js';
import { type ListOptions, listEntries, listedItem, type Resolution, resolveItem } from '../registry/list.js';
import { type ScoredItem, type SearchOptions, search, toScoredItem } from '../search/search.js';
import { type TestOptions, type TestReport, testSkills } from '../search/test-skills.js';
import { measure } from '../stats/measure.js';
import type { Stats, StatsOptions } from '../stats/shapes.js';
import { openWorkspace } from '../workspace/workspace.js';
import { createDiscloser, type Discloser } from './discloser.js';
import type { RegistryItem } from './items.js';
import { withFrontmatter } from './items.js';
import { createSession, type Session } from './session.js';
import { createWorkflows, type Workflows } from './workflows.js';

/** A snapshot of the items of all tiers. Open it again to see items that were added or removed since. */
export interface Registry extends Discloser {
  /** Files that were repaired or skipped, and other problems found on opening. */
  readonly diagnostics: readonly Diagnostic[];
  /** The items that no other item shadows, sorted by id. */
  list(options?: ListOptions): RegistryItem[];
  resolve(name: string, options?: Pick<ListOptions, 'kind'>): Resolution<RegistryItem>;
  /** A skill with its files, for an SDK that takes skills inline. */
  bundle(name: string): Promise<SkillBundle>;
  /** The skills that best match any text, best first. A hidden one is found only by its name. */
  search(query: string, options?: SearchOptions): Promise<(ScoredItem & RegistryItem)[]>;
  /** Asks the example requests that skills ship, and tells which do not find their skill. */
  test(names?: readonly string[], options?: TestOptions): Promise<TestReport>;
  /** Opens a session. With an id, its ledger is saved to disk and shared between processes. */
  session(id?: string): Promise<Session>;
  /** An agent's greeting, and the config sections and files that it needs. `agent` is a name or a file. */
  greet(agent: string, options?: GreetOptions): Promise<Greeting>;
  readonly workflows: Workflows;
  /** Tokens at each level, for every skill, plugin and agent. Reads every file of every skill. */
  stats(options?: StatsOptions): Promise<Stats>;
}

export async function openRegistry(options: RegistryOptions = {}): Promise<Registry> {
  return createRegistry(await openDisclosureContext(options));
}

/** Checks the project's own items, or those at `paths`. Gives the problems by file and line. */
export async function lint(options: RegistryOptions & LintOptions = {}): Promise<Diagnostic[]> {
  return (await lintItems(await openWorkspace(options), options)).diagnostics;
}

function createRegistry(context: DisclosureContext): Registry {
  const { snapshot } = context;
  return {
    ...createDiscloser(context),
    get diagnostics() {
      return snapshot.diagnostics;
    },
    list: (options) =>
      listEntries(snapshot, options).map((entry) => withFrontmatter(snapshot, listedItem(snapshot, entry))),
    resolve(name, options) {
      const { item, shadowed } = resolveItem(snapshot, name, options);
      return { item: withFrontmatter(snapshot, item), shadowed: shadowed.map((one) => withFrontmatter(snapshot, one)) };
    },
    bundle: (name) => bundle(context, name),
    search: async (query, options) =>
      (await search(snapshot, query, options)).map((match) => withFrontmatter(snapshot, toScoredItem(match))),
    test: (names, options) => testSkills(snapshot, names, options),
    async greet(agent, options) {
      return greet(snapshot.workspace, findAgent(snapshot, agent), options);
    },
    workflows: createWorkflows(context),
    session: async (id) => createSession(context, id),
    stats: async (options) => measure(context, options),
  };
}
