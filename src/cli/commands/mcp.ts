import { serve } from '../../mcp/server.js';
import { CLIENTS, type ClientName } from '../../workspace/host-table.js';
import { defineCommand } from '../command.js';
import { open } from '../open.js';

export default defineCommand({
  args: [],
  flags: {
    host: {
      value: 'HOST',
      choices: Object.keys(CLIENTS) as ClientName[],
      help: "Keep to this host's limits, and keep hidden skills from its model",
    },
    'no-skills': { help: 'Serve only agents and workflows' },
    'owns-listing': { help: "A note by connect, that it switched off the host's own listing" },
  },
  about:
    'Hosts start it themselves, after `skillfold connect`. Without --host, it keeps the items that it found on starting.',
  examples: ['mcp', 'mcp --host claude', 'mcp --dir ../team-plugins'],
  async run({ flags: { host, 'no-skills': noSkills }, options, terminal }) {
    const variable = host && CLIENTS[host].projectVariable;
    const cwd = options.cwd ?? ((variable && process.env[variable]) || undefined);
    await serve(await open({ options: { ...options, cwd }, terminal }), { host, skills: !noSkills }, (message) =>
      terminal.warn(message),
    );
    return undefined;
  },
});
