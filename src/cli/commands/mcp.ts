import { serve } from '../../mcp/server.js';
import { defineCommand } from '../command.js';
import { open } from '../open.js';

export default defineCommand({
  args: [],
  flags: {},
  about: 'Hosts start it themselves, after `skillfold connect`. It keeps the items that it found on starting.',
  examples: ['mcp', 'mcp --dir ../team-plugins'],
  async run({ options, terminal }) {
    await serve(await open({ options, terminal }), (message) => terminal.warn(message));
    return undefined;
  },
});
