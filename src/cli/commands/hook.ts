import { answerHook } from '../../hosts/hook/answer.js';
import { HOOKED_HOSTS } from '../../workspace/host-table.js';
import { usageError } from '../arguments.js';
import { defineCommand } from '../command.js';
import { readStdin } from '../stdin.js';

export default defineCommand({
  args: ['HOST'],
  flags: { user: { help: "The hook is in your own settings, so a project's stays silent" } },
  about: `Hosts run it themselves, after \`skillfold connect\`. It reads an event from stdin, and always exits with 0. HOST is one of ${HOOKED_HOSTS.join(', ')}.`,
  examples: ['hook claude < event.json'],
  async run({ args: [name], flags, options, terminal }) {
    const host = HOOKED_HOSTS.find((known) => known === name);
    if (!host) throw usageError(`there are hooks only for ${HOOKED_HOSTS.join(', ')}, not for "${name}"`, 'hook');
    const answer = await answerHook(host, await readStdin(), { ...options, isUsers: flags.user });
    if (answer !== '') terminal.out.write(`${answer}\n`);
    return undefined;
  },
});
