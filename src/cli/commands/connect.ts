import { connect } from '../../hosts/connect.js';
import { AGENTS_MD, EXPORT_NAMES, HOST_NAMES } from '../../workspace/host-table.js';
import { defineCommand } from '../command.js';
import { CONNECT_FLAGS, runConnection } from '../connect-command.js';

export default defineCommand({
  args: ['[HOST...]'],
  flags: {
    export: { help: "Copy the skills into the host's own folder, instead of adding the server" },
    agent: { value: 'AGENT', help: 'Export only the skills that this agent declares' },
    'keep-native': { help: "Leave the host's own listing of skills on, whatever it costs" },
    ...CONNECT_FLAGS,
  },
  about: `HOST is one of ${[...HOST_NAMES, AGENTS_MD].join(', ')}; without one, those in use. All else in their files is kept. With --export, also ${EXPORT_NAMES.slice(HOST_NAMES.length).join(', ')}.`,
  examples: ['connect claude', 'connect --user --dry-run', 'connect gemini --export --agent reviewer'],
  run(invocation) {
    const { args, flags } = invocation;
    return runConnection(
      invocation,
      (options) =>
        connect(args[0], { ...options, export: flags.export, agent: flags.agent, keepNative: flags['keep-native'] }),
      (hosts) => `Connected ${hosts}. It takes effect in the agent's next session.`,
    );
  },
});
