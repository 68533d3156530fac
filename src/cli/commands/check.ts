import { check } from '../../api/trust.js';
import { defineCommand } from '../command.js';
import { diagnosticsOutcome, REPORT_FLAGS } from '../diagnostics-output.js';

export default defineCommand({
  args: [],
  flags: REPORT_FLAGS,
  about:
    'It checks that the lock matches the settings and the files, that policy holds, that manifests resolve, that lint passes, and that exports and AGENTS.md are fresh. It makes no request, and exits with 1 on an error.',
  examples: ['check', 'check --strict --format sarif'],
  run: async ({ flags, options, terminal }) => diagnosticsOutcome(await check(options), '', flags, terminal),
});
