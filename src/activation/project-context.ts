import { type ContextFile, type Provided, type Provider, renderProvided } from '../context/provider.js';
import { TIMED_OUT, withDeadline } from '../core/deadline.js';
import { type Diagnostic, warningAt } from '../core/diagnostics.js';
import { messageOf } from '../core/errors.js';
import { quoteShell } from '../core/escape.js';
import { oneLine, paragraphs } from '../core/wording.js';
import type { DisclosureContext } from '../disclosure/context.js';
import type { Room } from '../disclosure/room.js';
import type { AgentFile } from './agent.js';
import type { DeclaredContext, ProviderName, Requests } from './context-requests.js';

interface Listing<Request> {
  readonly title: string;
  readonly load: (agent: AgentFile) => Promise<Provider<Request>>;
  /** The command that gives the same. */
  readonly words: (request: Request, agent: AgentFile) => readonly (string | undefined)[];
}

const flagged = (flag: string, value: string | undefined): string | undefined =>
  value ? `--${flag}=${value}` : undefined;

/** In the order of the text: what changes least comes first. */
const PROVIDERS: { readonly [Name in ProviderName]: Listing<Requests[Name]> } = {
  docs: {
    title: 'Project docs',
    load: async () => (await import('../context/docs/query.js')).provideDocs,
    words: ({ request, category, tags, feature }) => [
      'docs',
      request,
      flagged('category', category),
      flagged('tags', tags?.join()),
      flagged('feature', feature),
    ],
  },
  'memory-bank': {
    title: 'Memory bank',
    load: async () => (await import('../context/memory-bank/load.js')).provideMemoryBank,
    words: ({ role, intent, unit }) => ['memory-bank', role, flagged('intent', intent), flagged('unit', unit)],
  },
  handoff: {
    title: 'Hand-off',
    load: async () => (await import('../context/handoff/provider.js')).provideHandoff,
    words: ({ run }) => ['handoff', 'read', run],
  },
  status: {
    title: 'Project status',
    load: async () => (await import('../context/status/project-status.js')).provideStatus,
    words: () => ['status'],
  },
  greeting: {
    title: 'Greeting',
    async load(agent) {
      const { provideGreeting } = await import('./greeting/greet.js');
      return (workspace) => provideGreeting(workspace, agent);
    },
    words: (_, { id }) => ['greet', id, '--files'],
  },
};

interface Section {
  readonly title: string;
  readonly command: string;
  /** Or the one line that says why there is nothing. */
  readonly outcome: Provided | string;
  readonly diagnostics: readonly Diagnostic[];
}

/** What the providers gave, ready to be fitted to whatever room is left. */
export interface ProjectContext {
  /** A line for each provider, which is never cut. */
  readonly least: string;
  /** Lists come before any content, and no file is cut in half. */
  fit(room: Room, listsOnly: boolean): string;
  readonly diagnostics: readonly Diagnostic[];
}

export async function gatherContext(
  context: DisclosureContext,
  agent: AgentFile,
  { requests, mistakes }: DeclaredContext,
): Promise<ProjectContext> {
  if (requests.handoff)
    (await import('../context/handoff/provider.js')).requireNeeds(context.snapshot.workspace, requests.handoff);
  const names = Object.keys(PROVIDERS) as ProviderName[];
  const sections = await Promise.all(
    names.flatMap((name) => (requests[name] ? ask(context, agent, name, requests[name]) : [])),
  );
  const notes = mistakes.map(({ message }) => oneLine(`Note: ${message}.`));
  const render = (choices: ReadonlyMap<Section, readonly ContextFile[]>): string =>
    paragraphs([...sections.map((section) => renderSection(section, choices.get(section))), ...notes]);
  return {
    least: render(new Map()),
    diagnostics: sections.flatMap(({ diagnostics }) => diagnostics),
    fit(room, listsOnly) {
      let chosen = new Map<Section, readonly ContextFile[]>();
      const offer = (section: Section, files: readonly ContextFile[]): void => {
        const richer = new Map(chosen).set(section, files);
        if (room.isUnlimited || room.fits(render(richer))) chosen = richer;
      };
      // What an agent was handed matters most to it, and docs least.
      const byWorth = sections.toReversed();
      for (const section of byWorth) offer(section, []);
      for (const section of listsOnly ? [] : byWorth.filter((one) => chosen.has(one))) {
        const files = typeof section.outcome === 'string' ? [] : section.outcome.files;
        for (const file of files)
          if (file.text !== null && file.tokens <= room.tokens) offer(section, [...(chosen.get(section) ?? []), file]);
      }
      return render(chosen);
    },
  };
}

async function ask<Name extends ProviderName>(
  { snapshot: { workspace }, howTo }: DisclosureContext,
  agent: AgentFile,
  name: Name,
  request: Requests[Name],
): Promise<Section> {
  const { title, load, words } = PROVIDERS[name];
  const command = howTo.command(
    words(request, agent)
      .flatMap((word) => (word ? quoteShell(word) : []))
      .join(' '),
  );
  const failed = (code: string, reason: string): Section => {
    const message = `context.${name} was left out: ${reason}`;
    return {
      title,
      command,
      outcome: reason,
      diagnostics: [warningAt(agent.path, { code, message, hint: `Try ${command}.` })],
    };
  };
  try {
    const { contextMs } = workspace.settings.limits;
    const provide = await load(agent);
    const outcome = await withDeadline(contextMs, (signal) => provide(workspace, request, signal));
    if (outcome === TIMED_OUT) return failed('slow-context', `it took more than ${contextMs} ms (limits.contextMs)`);
    return { title, command, outcome, diagnostics: outcome.diagnostics.filter(({ code }) => code !== 'over-budget') };
  } catch (error) {
    return failed('failed-context', oneLine(messageOf(error)));
  }
}

/** Without `loaded`, not even its list has room. */
function renderSection({ title, command, outcome }: Section, loaded: readonly ContextFile[] | undefined): string {
  if (typeof outcome === 'string') return `${title} is not available: ${outcome}. Try ${command}.`;
  return loaded
    ? `## ${title}\n${renderProvided(outcome, loaded)}`
    : `${title} did not fit the budget. Use ${command}.`;
}
