import { type Diagnostic, errorAt, warningAt } from '../errors/diagnostics.js';
import { suggester } from '../errors/near-names.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import type { Entry } from '../items/item.js';
import type { Kind } from '../items/kinds.js';
import { unique } from '../util/collections.js';
import type { Snapshot } from './snapshot.js';

export interface Unresolved {
  readonly name: string;
  readonly kind: 'skill' | 'template' | 'agent';
  readonly isRequired: boolean;
  readonly error: SkillfoldError;
}

/** Looks up the names that an agent or a step declares, and keeps those that lead nowhere. */
export class NameResolver {
  readonly unresolved: Unresolved[] = [];
  private readonly noted = new Set<string>();

  constructor(
    private readonly snapshot: Snapshot,
    /** Of whatever declares them. It is tried first. */
    private readonly ownPlugin: string | null,
  ) {}

  skills(names: { readonly required: readonly string[]; readonly optional: readonly string[] }): {
    required: Entry[];
    optional: Entry[];
  } {
    const required = this.resolveAll('skill', names.required, true);
    return {
      required,
      optional: this.resolveAll('skill', names.optional, false).filter((entry) => !required.includes(entry)),
    };
  }

  resolveAll(kind: Unresolved['kind'], written: readonly string[], isRequired: boolean): Entry[] {
    const suggest = suggester(() => this.snapshot.names(kind).knownNames());
    const names = written.flatMap((name) => this.separate(kind, name));
    return unique(
      names.flatMap((name) => {
        try {
          return this.snapshot.resolve(kind, name, this.ownPlugin, suggest);
        } catch (error) {
          if (!(error instanceof SkillfoldError)) throw error;
          this.note({ name, kind, isRequired, error });
          return [];
        }
      }),
    );
  }

  note(problem: Unresolved): void {
    const key = `${problem.kind} ${problem.name}`;
    if (!this.noted.has(key)) this.unresolved.push(problem);
    this.noted.add(key);
  }

  /** `a b` is two names when its commas were left out, and one when a folder is really called that. */
  private separate(kind: Kind, written: string): string[] {
    const exists = (name: string): boolean => this.snapshot.names(kind).lookUp(name).outcome !== 'missing';
    const words = written.split(/\s+/);
    return words.length > 1 && !exists(written) && words.every(exists) ? words : [written];
  }
}

/** As a diagnostic at the place that declares it. Only a required name is an error. */
export function unresolvedAt(path: string, line: number, { kind, isRequired, error }: Unresolved): Diagnostic {
  const { message, hint } = error;
  const code = `${kind}-${error.code === 'AMBIGUOUS' ? 'ambiguous' : 'missing'}` as const;
  return (isRequired ? errorAt : warningAt)(path, { code, message, hint, line });
}
