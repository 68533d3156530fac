import { lintItems } from '../../lint/lint.js';
import { plural } from '../../util/wording.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { defineCommand } from '../command.js';
import { diagnosticsOutcome, REPORT_FLAGS } from '../diagnostics-output.js';

export default defineCommand({
  args: ['[PATH...]'],
  flags: REPORT_FLAGS,
  about:
    "Without a path it checks the project's own items. A skill's name will do for its path. It exits with 1 on an error.",
  examples: ['lint', 'lint .skills/skills/release-notes', 'lint --strict --format github'],
  async run({ args: [paths], flags, options, terminal }) {
    const { diagnostics, checked } = await lintItems(await openWorkspace(options), { ...options, paths });
    if (checked === 0 && paths.length === 0)
      terminal.warn('this project has no items of its own. To check a folder, name it: `skillfold lint ./skills`.');
    return diagnosticsOutcome({ diagnostics }, ` in ${plural(checked, 'item')}`, flags, terminal);
  },
});
