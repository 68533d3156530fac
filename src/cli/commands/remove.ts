import { defineCommand } from '../command.js';
import { CHANGE_FLAGS, runChange } from '../sources-command.js';

export default defineCommand({
  args: ['NAME'],
  flags: CHANGE_FLAGS,
  about:
    'NAME is a source, or SOURCE:ITEM for one of its items. It goes from registry.yaml, the lock and .skills/sources. A folder that was read in place is not touched.',
  examples: ['remove team', 'remove team:lint', 'remove superpowers --user'],
  run: (invocation) => runChange(invocation, (sources, options) => sources.remove(invocation.args[0], options)),
});
