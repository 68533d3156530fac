import { unique } from '../core/collections.js';
import { SkillfoldError } from '../core/errors.js';
import { plural } from '../core/wording.js';
import { fillFolders } from '../disclosure/load.js';
import { renderTemplate } from '../disclosure/templates.js';
import type { Entry, Kind } from '../registry/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import type { Agent } from './agent.js';

export interface Unresolved {
  readonly name: string;
  readonly kind: Kind;
  readonly isRequired: boolean;
  readonly error: SkillfoldError;
}

/** An agent's manifest with its names looked up. */
export interface Declarations {
  readonly instructions: string;
  readonly required: readonly Entry[];
  readonly optional: readonly Entry[];
  readonly templates: readonly Entry[];
  readonly unresolved: readonly Unresolved[];
}

export async function resolveDeclarations(snapshot: Snapshot, agent: Agent): Promise<Declarations> {
  const { manifest } = agent;
  const unresolved: Unresolved[] = [];
  const note = (problem: Unresolved): void => {
    if (!unresolved.some(({ name, kind }) => name === problem.name && kind === problem.kind)) unresolved.push(problem);
  };
  const resolveAll = (kind: Kind, names: readonly string[], isRequired: boolean): Entry[] =>
    unique(
      names
        .flatMap((name) => separate(snapshot, kind, name))
        .flatMap((name) => {
          try {
            return snapshot.resolve(kind, name, agent.plugin);
          } catch (error) {
            if (!(error instanceof SkillfoldError)) throw error;
            note({ name, kind, isRequired, error });
            return [];
          }
        }),
    );

  const required = resolveAll('skill', manifest.required, true);
  const optional = resolveAll('skill', manifest.optional, false).filter((entry) => !required.includes(entry));
  const templates = resolveAll('template', manifest.templates, true);
  const rendered = await renderTemplate(
    snapshot,
    { ...agent, text: manifest.instructions },
    { onMissing: (name, error) => note({ name, kind: 'template', isRequired: true, error }) },
  );
  return {
    instructions: fillFolders(rendered, { plugin: agent.bundleFolder }),
    required,
    optional,
    templates,
    unresolved,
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
    const reason = error.code === 'AMBIGUOUS' ? `ambiguous: ${error.candidates?.join(' or ')}` : 'not found';
    return `- ${name} (${isRequired ? '' : 'optional '}${kind}, ${reason})`;
  });
  return lines.length > 0 ? ['## Missing', 'Declared for this agent, but not available:', ...lines].join('\n') : '';
}

/** `a b` is two names when its commas were left out, and one when a folder is really called that. */
function separate(snapshot: Snapshot, kind: Kind, written: string): string[] {
  const exists = (name: string): boolean => snapshot.names(kind).lookUp(name).outcome !== 'missing';
  const words = written.split(/\s+/);
  return words.length > 1 && !exists(written) && words.every(exists) ? words : [written];
}
