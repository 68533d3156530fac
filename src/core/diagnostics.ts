import { toSkillfoldError } from './errors.js';

/** `error`: something was skipped, or breaks a rule. `warning`: it was used, but needs a look. */
export type Severity = 'error' | 'warning';

export interface Diagnostic {
  readonly severity: Severity;
  /** A stable name for the kind of problem, such as `frontmatter-value`. */
  readonly code: string;
  readonly message: string;
  readonly path?: string;
  readonly line?: number;
  /** How to fix it. */
  readonly hint?: string;
}

/** A problem that was worked around, before it is known which file it is in. */
export interface Repair {
  readonly code: string;
  readonly message: string;
  readonly hint: string;
  readonly line?: number;
}

export function warningAt(path: string, repair: Repair): Diagnostic {
  return { severity: 'warning', ...repair, path };
}

export function errorAt(path: string, problem: Repair): Diagnostic {
  return { severity: 'error', ...problem, path };
}

/** Turns the failure to read one file into a diagnostic, so that it costs only that file. */
export function skippedFile(path: string, failure: unknown): Diagnostic {
  const { code, message, hint, line } = toSkillfoldError(failure, path);
  const problem = message.startsWith(path) ? message.slice(path.length).replace(/^(:\d+)?: /, '') : message;
  return { severity: 'error', code: code.toLowerCase().replaceAll('_', '-'), message: problem, path, line, hint };
}
