import type { Budget } from '../disclosure/budget.js';
import type { DisclosureContext } from '../disclosure/context.js';
import type { DiagnosticCode } from '../errors/diagnostic-codes.js';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { messageOf } from '../errors/skillfold-error.js';
import type { AgentFile } from '../items/item.js';
import { type Provided, type ProvidedFile, renderProvided } from '../providers/provider.js';
import type { ContextRequests, ProviderName, Requests } from '../providers/requests.js';
import { PROVIDERS } from '../providers/table.js';
import { TIMED_OUT, withDeadline } from '../util/deadline.js';
import { quoteShell } from '../util/escape.js';
import { oneLine, paragraphs } from '../util/wording.js';

interface ProviderSection {
  readonly title: string;
  readonly command: string;
  /** The provider's result, or one line that says why there is none. */
  readonly outcome: Provided | string;
  readonly diagnostics: readonly Diagnostic[];
}

/** The providers' results, ready to be fitted to the remaining budget. */
export interface ProvidedSections {
  /** The minimum text: one line for each provider, shown whatever the budget. */
  readonly shortest: string;
  /** Fits each provider's overview and file list first, then whole files while the budget lasts. */
  fit(budget: Budget, listsOnly: boolean): string;
  readonly diagnostics: readonly Diagnostic[];
}

export async function askProviders(
  context: DisclosureContext,
  agent: AgentFile,
  { requests, mistakes }: ContextRequests,
): Promise<ProvidedSections> {
  if (requests.handoff)
    (await import('../providers/handoff/provider.js')).requireNeeds(context.snapshot.workspace, requests.handoff);
  const names = Object.keys(PROVIDERS) as ProviderName[];
  const sections = await Promise.all(
    names.flatMap((name) => (requests[name] ? ask(context, agent, name, requests[name], requests) : [])),
  );
  const notes = mistakes.map(({ message }) => oneLine(`Note: ${message}.`));
  const render = (choices: ReadonlyMap<ProviderSection, readonly ProvidedFile[]>): string =>
    paragraphs([...sections.map((section) => renderSection(section, choices.get(section))), ...notes]);
  return {
    shortest: render(new Map()),
    diagnostics: sections.flatMap(({ diagnostics }) => diagnostics),
    fit(budget, listsOnly) {
      let chosen = new Map<ProviderSection, readonly ProvidedFile[]>();
      const offer = (section: ProviderSection, files: readonly ProvidedFile[]): void => {
        const extended = new Map(chosen).set(section, files);
        if (budget.isUnlimited || budget.fits(render(extended))) chosen = extended;
      };
      // The budget goes to the providers in reverse order, so that hand-offs are served before docs.
      const byPriority = sections.toReversed();
      for (const section of byPriority) offer(section, []);
      for (const section of listsOnly ? [] : byPriority.filter((one) => chosen.has(one))) {
        const files = typeof section.outcome === 'string' ? [] : section.outcome.files;
        for (const file of files)
          if (file.text !== null && file.tokens <= budget.tokens)
            offer(section, [...(chosen.get(section) ?? []), file]);
      }
      return render(chosen);
    },
  };
}

async function ask<Name extends ProviderName>(
  { snapshot: { workspace }, hints }: DisclosureContext,
  agent: AgentFile,
  name: Name,
  request: Requests[Name],
  all: Partial<Requests>,
): Promise<ProviderSection> {
  const { title, load, words } = PROVIDERS[name];
  const command = hints.command(
    words(request, agent)
      .flatMap((word) => (word ? quoteShell(word) : []))
      .join(' '),
  );
  const failed = (code: DiagnosticCode, reason: string): ProviderSection => {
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
    const provide = await load(agent, all);
    const outcome = await withDeadline(contextMs, (signal) => provide(workspace, request, signal));
    if (outcome === TIMED_OUT) return failed('slow-context', `it took more than ${contextMs} ms (limits.contextMs)`);
    return { title, command, outcome, diagnostics: outcome.diagnostics.filter(({ code }) => code !== 'over-budget') };
  } catch (error) {
    return failed('failed-context', oneLine(messageOf(error)));
  }
}

/** `loaded` is undefined when not even the section's overview and file list fit the budget. */
function renderSection(
  { title, command, outcome }: ProviderSection,
  loaded: readonly ProvidedFile[] | undefined,
): string {
  if (typeof outcome === 'string') return `${title} is not available: ${outcome}. Try ${command}.`;
  return loaded
    ? `## ${title}\n${renderProvided(outcome, loaded)}`
    : `${title} did not fit the budget. Use ${command}.`;
}
