import { fillPlaceholders, placeholdersOf } from '../disclosure/placeholders.js';
import type { TemplateOptions } from '../disclosure/templates.js';
import { renderTemplate } from '../disclosure/templates.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import type { Entry } from '../items/item.js';
import { WithheldError } from '../registry/disabled.js';
import { NameResolver, type Unresolved } from '../registry/resolve-names.js';
import type { Snapshot } from '../registry/snapshot.js';
import { unique } from '../util/collections.js';
import { plural } from '../util/wording.js';
import type { Agent } from './agent.js';

/** An agent's manifest with its names looked up. */
export interface Declarations {
  readonly instructions: string;
  readonly required: readonly Entry[];
  readonly optional: readonly Entry[];
  readonly templates: readonly Entry[];
  readonly unresolved: readonly Unresolved[];
}

export async function resolveDeclarations(
  snapshot: Snapshot,
  agent: Agent,
  { variables }: TemplateOptions = {},
): Promise<Declarations> {
  const { manifest } = agent;
  const resolver = new NameResolver(snapshot, agent.plugin);
  const { required, optional } = resolver.skills(manifest);
  const templates = resolver.resolveAll('template', manifest.templates, true);
  const rendered = await renderTemplate(
    snapshot,
    { ...agent, text: manifest.instructions },
    { variables, onMissing: (name, error) => resolver.note({ name, kind: 'template', isRequired: true, error }) },
  );
  return {
    instructions: fillPlaceholders(rendered, placeholdersOf(snapshot.workspace, agent)),
    required,
    optional,
    templates,
    unresolved: resolver.unresolved,
  };
}

/** One error that names every required name that failed, so that all can be fixed at once. */
export function unresolvedError(agent: Agent, problems: readonly Unresolved[]): SkillfoldError {
  const errors = problems.map(({ error }) => error);
  const code = errors.every((error) => error.code === 'AMBIGUOUS') ? 'AMBIGUOUS' : 'NOT_FOUND';
  const heading = `${agent.path} requires ${plural(problems.length, 'name')} that cannot be resolved:`;
  return new SkillfoldError(code, [heading, ...errors.map(({ message, hint }) => `  ${message}. ${hint}`)].join('\n'), {
    hint: 'Correct the manifest, add the source that has them, or go on without them with --allow-missing.',
    candidates: unique(errors.flatMap(({ candidates }) => candidates ?? [])),
    path: agent.path,
  });
}

/** Tells the model what it was meant to have and does not. */
export function describeUnresolved(problems: readonly Unresolved[]): string {
  const lines = problems.map(({ name, kind, isRequired, error }) => {
    const reason =
      error.code === 'AMBIGUOUS'
        ? `ambiguous: ${error.candidates?.join(' or ')}`
        : error instanceof WithheldError
          ? error.reason
          : 'not found';
    return `- ${name} (${isRequired ? '' : 'optional '}${kind}, ${reason})`;
  });
  return lines.length > 0 ? ['## Missing', 'Declared for this agent, but not available:', ...lines].join('\n') : '';
}
