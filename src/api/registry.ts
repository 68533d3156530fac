import type { Greeting } from '../activation/greeting/greet.js';
import type { GreetOptions } from '../activation/greeting/options.js';
import { checkChoice } from '../core/choice.js';
import { compareText } from '../core/collections.js';
import type { Diagnostic } from '../core/diagnostics.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { shellHowTo } from '../disclosure/how-to.js';
import type { LintOptions } from '../inspect/lint/lint.js';
import type { Stats } from '../inspect/stats/shapes.js';
import type { LocationOptions } from '../project/environment.js';
import { openWorkspace } from '../project/workspace.js';
import { type Entry, type Item, KINDS, type Kind, toItem } from '../registry/item.js';
import type { RootOptions } from '../registry/roots.js';
import { openSnapshot, type Snapshot } from '../registry/snapshot.js';
import type { SearchOptions } from '../search/search.js';
import { createDiscloser, type Discloser } from './discloser.js';
import type { Session } from './session.js';
import { createWorkflows, type Workflows } from './workflows.js';

export interface RegistryOptions extends LocationOptions, RootOptions {
  /** `false` leaves out the user tier and the user's settings. */
  readonly user?: boolean;
}

export interface ListOptions {
  /** Defaults to `skill`. */
  readonly kind?: Kind;
  /** Adds the shadowed items, each after its winner. */
  readonly all?: boolean;
}

export interface Resolution {
  readonly item: Item;
  /** The items of the same id that it hides, in order of precedence. */
  readonly shadowed: readonly Item[];
}

/** A snapshot of the items of all tiers. Open it again to see items that were added or removed since. */
export interface Registry extends Discloser {
  /** Files that were repaired or skipped, and other problems found on opening. */
  readonly diagnostics: readonly Diagnostic[];
  /** The winning items, by id. */
  list(options?: ListOptions): Item[];
  resolve(name: string, options?: Pick<ListOptions, 'kind'>): Resolution;
  /** The skills that best match any text, best first. A hidden one is found only by its name. */
  search(query: string, options?: SearchOptions): Promise<Item[]>;
  /** With an id, the session's ledger lasts between processes. */
  session(id?: string): Promise<Session>;
  /** An agent's greeting, and the config sections and files that it needs. `agent` is a name or a file. */
  greet(agent: string, options?: GreetOptions): Promise<Greeting>;
  readonly workflows: Workflows;
  /** Tokens at each level, for every skill, plugin and agent. Reads every file of every skill. */
  stats(): Promise<Stats>;
}

export async function openRegistry(options: RegistryOptions = {}): Promise<Registry> {
  return createRegistry(await openContext(options));
}

/** Checks the project's own items, or those at `paths`. Gives the problems by file and line. */
export async function lint(options: RegistryOptions & LintOptions = {}): Promise<Diagnostic[]> {
  return (await (await import('../inspect/lint/lint.js')).lint(await openWorkspace(options), options)).diagnostics;
}

export async function openContext(options: RegistryOptions): Promise<DisclosureContext> {
  const snapshot = await openSnapshot(await openWorkspace(options), options);
  return { snapshot, howTo: shellHowTo({ repeatsDirs: (options.dirs?.length ?? 0) > 0 }) };
}

export function createRegistry(context: DisclosureContext): Registry {
  const { snapshot } = context;
  return {
    ...createDiscloser(context),
    get diagnostics() {
      return snapshot.diagnostics;
    },
    list: (options) => listEntries(snapshot, options).map(toItem),
    resolve(name, { kind } = {}) {
      const view = snapshot.viewFor(checkKind(kind));
      const entry = view.resolve(checkKind(kind), name);
      return { item: toItem(entry), shadowed: view.shadowedBy(entry).map(toItem) };
    },
    async search(query, options) {
      const { search } = await import('../search/search.js');
      return (await search(snapshot, query, options)).map(toItem);
    },
    async greet(agent, options) {
      const [{ greet }, { findAgent }] = await Promise.all([
        import('../activation/greeting/greet.js'),
        import('../activation/agent.js'),
      ]);
      return greet(snapshot.workspace, findAgent(snapshot, agent), options);
    },
    workflows: createWorkflows(context),
    session: async (id) => (await import('./session.js')).createSession(context, id),
    stats: async () => (await import('../inspect/stats/measure.js')).measure(context),
  };
}

export function listEntries(snapshot: Snapshot, { kind, all }: ListOptions = {}): Entry[] {
  const view = snapshot.viewFor(checkKind(kind));
  const winners = view.winners(checkKind(kind)).sort((a, b) => compareText(a.id, b.id));
  return all ? winners.flatMap((entry) => [entry, ...view.shadowedBy(entry)]) : winners;
}

/** Takes the plural too, since that is what the folders are called. */
export function checkKind(written = 'skill'): Kind {
  return checkChoice(KINDS.find((kind) => written === `${kind}s`) ?? written, KINDS, 'kind of item');
}
