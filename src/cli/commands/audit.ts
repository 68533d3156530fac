import { audit } from '../../sync/commands/audit.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { auditAsMarkdown, auditAsSarif, describeAudit } from '../audit-output.js';
import { defineCommand } from '../command.js';
import { withProgress } from '../progress.js';
import { printSomeWarnings } from '../warnings.js';

export default defineCommand({
  args: ['[SOURCE|PATH|NAME]'],
  flags: {
    format: {
      value: 'FORMAT',
      choices: ['text', 'markdown', 'sarif'],
      help: 'markdown is for a pull request, and sarif for code scanning',
    },
    'allow-http': { help: 'Allow an unencrypted connection beyond this machine' },
  },
  about:
    "It takes any address that add does, and installs and runs nothing. With no argument, it covers all that this project's agents can load.",
  examples: ['audit obra/superpowers', 'audit team:deploy', 'audit --format markdown'],
  async run({ args: [subject], flags, options, terminal }) {
    const workspace = await openWorkspace(options);
    const result = await withProgress(terminal.err, (show) =>
      audit(workspace, subject, {
        ...options,
        allowHttp: flags['allow-http'],
        onProgress: (done, total) => show(done, total, 'Auditing'),
      }),
    );
    printSomeWarnings(terminal, result.diagnostics);
    const formats = {
      text: () => describeAudit(terminal, result.items),
      markdown: () => auditAsMarkdown(result.items),
      sarif: () => auditAsSarif(result.items),
    };
    return { json: () => result, text: formats[flags.format ?? 'text'] };
  },
});
