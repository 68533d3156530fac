import { defineCommand } from '../command.js';
import { ACCEPT_FLAG, CHANGE_FLAGS, MERGE_FLAG, runChange } from '../sources-command.js';

export default defineCommand({
  args: ['[SOURCE...]'],
  flags: {
    check: { help: 'Like --dry-run, and exit with 1 when anything is out of date' },
    refresh: { help: 'Ignore ETags' },
    to: { value: 'REF', help: 'Move one source to exactly this tag, commit or release' },
    ...MERGE_FLAG,
    ...ACCEPT_FLAG,
    ...CHANGE_FLAGS,
  },
  about: 'Each source succeeds or fails alone, and as a whole. Local edits are never overwritten.',
  examples: ['sync', 'sync team --dry-run', 'sync team --to v1.2.0 --merge', 'sync --check'],
  run(invocation) {
    const { args, flags } = invocation;
    return runChange(
      invocation,
      (sources, options) =>
        sources.sync({
          ...options,
          sources: args[0],
          refresh: flags.refresh,
          to: flags.to,
          merge: flags.merge,
          accept: flags.accept,
        }),
      flags,
    );
  },
});
