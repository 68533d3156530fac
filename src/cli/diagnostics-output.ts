import type { Diagnostic } from '../errors/diagnostics.js';
import { pathWithin } from '../fs/paths.js';
import { paragraphs, plural } from '../util/wording.js';
import type { Flags, FlagValues, Outcome } from './command.js';
import { formatSarif } from './sarif.js';
import type { Output, Terminal } from './terminal.js';
import { displayPath } from './terminal.js';

export const REPORT_FLAGS = {
  strict: { help: 'Fail on warnings too' },
  format: {
    value: 'FORMAT',
    choices: ['text', 'github', 'sarif'],
    help: 'github (the default in GitHub Actions) annotates, and sarif is for code scanning',
  },
} as const satisfies Flags;

/** For `lint` and `check`. `where` ends the last line. */
export function diagnosticsOutcome(
  result: { readonly diagnostics: readonly Diagnostic[] },
  where: string,
  flags: FlagValues<typeof REPORT_FLAGS>,
  { out }: Terminal,
): Outcome {
  const { diagnostics } = result;
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const format = flags.format ?? (process.env.GITHUB_ACTIONS === 'true' ? 'github' : 'text');
  const counts = `${plural(errors, 'error')} and ${plural(diagnostics.length - errors, 'warning')}`;
  return {
    json: () => result,
    text: () =>
      format === 'sarif'
        ? formatSarif(
            diagnostics.map(({ code, severity, message, hint, path = '', line = 1 }) => ({
              rule: code,
              level: severity,
              message: hint ? `${message}. ${hint}` : message,
              path,
              line,
            })),
          )
        : paragraphs([
            diagnostics.map((found) => (format === 'github' ? annotation(found) : describe(found, out))).join('\n'),
            `${diagnostics.length > 0 ? counts : 'No problems'}${where}.`,
          ]),
    failed: (flags.strict ? diagnostics.length : errors) > 0,
  };
}

function describe({ severity, code, message, path = '', line = 1, hint }: Diagnostic, output: Output): string {
  const label = output.paint(severity === 'error' ? 'red' : 'yellow', `${severity} ${code}:`);
  return `${displayPath(path)}:${line}: ${label} ${message}${hint ? `\n  ${output.paint('dim', hint)}` : ''}`;
}

/** A workflow command of GitHub Actions. Its escapes keep a file's text from starting another. */
function annotation({ severity, code, message, path = '', line = 1, hint }: Diagnostic): string {
  const encode = (text: string, marks: RegExp): string => text.replace(marks, encodeURIComponent);
  const file = encode(pathWithin(process.env.GITHUB_WORKSPACE ?? process.cwd(), path) ?? path, /[%\r\n:,]/g);
  return `::${severity} file=${file},line=${line},title=${code}::${encode(`${message}. ${hint ?? ''}`.trim(), /[%\r\n]/g)}`;
}
