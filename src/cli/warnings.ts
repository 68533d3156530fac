import type { Diagnostic } from '../errors/diagnostics.js';
import { unique } from '../util/collections.js';
import { plural } from '../util/wording.js';
import type { Terminal } from './terminal.js';
import { displayPath } from './terminal.js';

const MAX_WARNINGS = 8;

export function describeDiagnostic({ path, line, message }: Diagnostic): string {
  return path === undefined ? message : `${displayPath(path)}${line === undefined ? '' : `:${line}`}: ${message}`;
}

/** Prints each one, for the few that concern the command itself. */
export function printWarnings(terminal: Terminal, diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    terminal.warn(`${describeDiagnostic(diagnostic)}${diagnostic.hint ? `. ${diagnostic.hint}` : ''}`);
  }
}

/** Prints one line however many there are, unless all were asked for. */
export function summariseWarnings(terminal: Terminal, diagnostics: readonly Diagnostic[]): void {
  if (terminal.isVerbose || diagnostics.length <= 1) {
    printWarnings(terminal, diagnostics);
    return;
  }
  const files = (severity: Diagnostic['severity']): number =>
    unique(diagnostics.filter((diagnostic) => diagnostic.severity === severity).map(({ path }) => path)).length;
  const [skipped, flawed] = [files('error'), files('warning')];
  const counts = [
    skipped > 0 && `${plural(skipped, 'file')} skipped`,
    flawed > 0 && `${plural(flawed, 'file')} with problems`,
  ];
  terminal.warn(`${counts.filter(Boolean).join(', ')}; --verbose lists them.`);
}

/** Prints the first few, for warnings that are each worth reading. */
export function printSomeWarnings(terminal: Terminal, diagnostics: readonly Diagnostic[]): void {
  const shown = terminal.isVerbose ? diagnostics : diagnostics.slice(0, MAX_WARNINGS);
  printWarnings(terminal, shown);
  if (shown.length < diagnostics.length)
    terminal.warn(`${diagnostics.length - shown.length} more; --verbose lists them.`);
}
