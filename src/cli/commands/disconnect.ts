import { disconnect } from '../../hosts/connect.js';
import { defineCommand } from '../command.js';
import { CONNECT_FLAGS, runConnection } from '../connect-command.js';

export default defineCommand({
  args: ['[HOST...]'],
  flags: { export: { help: 'Remove only the exported copies' }, ...CONNECT_FLAGS },
  about: 'Takes back all that connect added or switched, and nothing else. Without a host, from all.',
  examples: ['disconnect claude', 'disconnect gemini --export', 'disconnect --user'],
  run(invocation) {
    return runConnection(
      invocation,
      (options) => disconnect(invocation.args[0], { ...options, export: invocation.flags.export }),
      (hosts) => `Disconnected ${hosts}.`,
    );
  },
});
