import { connect } from '../../hosts/connect.js';
import { TARGETS } from '../../workspace/host-table.js';
import { defineCommand } from '../command.js';
import { CONNECT_FLAGS, runConnection } from '../connect-output.js';

export default defineCommand({
  args: ['[HOST...]'],
  flags: {
    export: { help: "Copy the skills into the host's own folder, instead of adding the server" },
    agent: { value: 'AGENT', help: 'Export only the skills that this agent declares' },
    ...CONNECT_FLAGS,
  },
  about: `HOST is one of ${TARGETS.join(', ')}; without one, those in use. All else in their files is kept.`,
  examples: ['connect claude', 'connect --user --dry-run', 'connect gemini --export --agent reviewer'],
  run(invocation) {
    const { args, flags } = invocation;
    return runConnection(
      invocation,
      (options) => connect(args[0], { ...options, export: flags.export, agent: flags.agent }),
      (hosts) => `Connected ${hosts}. It takes effect in the agent's next session.`,
    );
  },
});
