import type { Diagnostic } from '../../errors/diagnostics.js';
import { pathWithin } from '../../fs/paths.js';
import { lintItems } from '../../lint/lint.js';
import { paragraphs, plural } from '../../util/wording.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { defineCommand } from '../command.js';
import type { Output } from '../terminal.js';
import { displayPath } from '../warnings.js';

export default defineCommand({
  args: ['[PATH...]'],
  flags: {
    strict: { help: 'Fail on warnings too' },
    format: { value: 'FORMAT', choices: ['text', 'github'], help: 'github (the default in GitHub Actions) annotates' },
  },
  about: "Without a path it checks the project's own items. It exits with 1 on an error.",
  examples: ['lint', 'lint .skills/skills/release-notes', 'lint --strict --format github'],
  async run({ args: [paths], flags, options, terminal }) {
    const { diagnostics, checked } = await lintItems(await openWorkspace(options), { ...options, paths });
    const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
    const format = flags.format ?? (process.env.GITHUB_ACTIONS === 'true' ? 'github' : 'text');
    const counts = `${plural(errors, 'error')} and ${plural(diagnostics.length - errors, 'warning')}`;
    return {
      json: () => ({ diagnostics }),
      text: () =>
        paragraphs([
          diagnostics
            .map((found) => (format === 'github' ? annotation(found) : describe(found, terminal.out)))
            .join('\n'),
          `${diagnostics.length > 0 ? counts : 'No problems'} in ${plural(checked, 'item')}.`,
        ]),
      failed: (flags.strict ? diagnostics.length : errors) > 0,
    };
  },
});

function describe({ severity, code, message, path = '', line, hint }: Diagnostic, output: Output): string {
  const label = output.paint(severity === 'error' ? 'red' : 'yellow', `${severity} ${code}:`);
  return `${displayPath(path)}:${line}: ${label} ${message}${hint ? `\n  ${output.paint('dim', hint)}` : ''}`;
}

/** A workflow command of GitHub Actions. Its escapes keep a file's text from starting another. */
function annotation({ severity, code, message, path = '', line, hint }: Diagnostic): string {
  const encode = (text: string, marks: RegExp): string => text.replace(marks, encodeURIComponent);
  const file = encode(pathWithin(process.env.GITHUB_WORKSPACE ?? process.cwd(), path) ?? path, /[%\r\n:,]/g);
  return `::${severity} file=${file},line=${line},title=${code}::${encode(`${message}. ${hint ?? ''}`.trim(), /[%\r\n]/g)}`;
}
