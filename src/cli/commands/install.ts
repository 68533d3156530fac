import { defineCommand } from '../command.js';
import { CHANGE_FLAGS, MERGE_FLAG, runChange } from '../sources-command.js';

export default defineCommand({
  args: [],
  flags: { offline: { help: 'Use only the store' }, ...MERGE_FLAG, ...CHANGE_FLAGS },
  about:
    'It never writes the lock. To roll back, check out an older registry.lock.json with its registry.yaml, and run this.',
  onExtraWord: 'To install a new source, use `skillfold add SOURCE`.',
  examples: ['install', 'install --offline'],
  run: (invocation) =>
    runChange(invocation, (sources, options) =>
      sources.install({ ...options, offline: invocation.flags.offline, merge: invocation.flags.merge }),
    ),
});
