import { memoryBank } from '../../providers/specsmd-memory-bank/load.js';
import type { BankRole } from '../../providers/specsmd-memory-bank/role.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { defineCommand, textOutcome } from '../command.js';
import { printSomeWarnings } from '../warnings.js';

export default defineCommand({
  args: ['master|inception|construction|operations'],
  flags: {
    intent: { value: 'INTENT', help: "The current intent (default: an active bolt's)" },
    unit: { value: 'UNIT', help: "The current unit (default: an active bolt's)" },
    'list-only': { help: 'Name the files with their tokens, and print none' },
  },
  about: 'It reads a specs.md memory bank, and writes the default config where there is none.',
  examples: ['memory-bank master', 'memory-bank construction --unit auth-service'],
  async run({ args: [role], flags, options, terminal }) {
    const bank = await memoryBank(await openWorkspace(options), role as BankRole, {
      ...flags,
      listOnly: flags['list-only'],
      createConfig: true,
    });
    printSomeWarnings(terminal, bank.diagnostics);
    return textOutcome(bank);
  },
});
