import { type DiagnosticCode, toDiagnosticCode } from './diagnostic-codes.js';
import { problemIn, toSkillfoldError } from './skillfold-error.js';

/** `error`: something was skipped, or breaks a rule. `warning`: it was used, but needs a look. */
export type Severity = 'error' | 'warning';

export interface Diagnostic {
  readonly severity: Severity;
  /** A stable name for the kind of problem, such as `frontmatter-value`. */
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly path?: string;
  readonly line?: number;
  /** How to fix it. */
  readonly hint?: string;
}

/** A diagnostic that does not have its file and severity yet. */
export interface Problem {
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly hint: string;
  readonly line?: number;
}

export function warningAt(path: string, problem: Problem): Diagnostic {
  return { severity: 'warning', ...problem, path };
}

export function errorAt(path: string, problem: Problem): Diagnostic {
  return { severity: 'error', ...problem, path };
}

/** Turns the failure to read one file into a diagnostic, so that it costs only that file. */
export function skippedFile(path: string, failure: unknown): Diagnostic {
  const error = toSkillfoldError(failure, path);
  const code = toDiagnosticCode(error.code);
  return { severity: 'error', code, message: problemIn(path, error), path, line: error.line, hint: error.hint };
}

/** The same, for a file that the command can do without. */
export function skippedFileWarning(path: string, failure: unknown): Diagnostic {
  return { ...skippedFile(path, failure), severity: 'warning' };
}
