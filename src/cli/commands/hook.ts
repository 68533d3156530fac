import { answerHook } from '../../hosts/claude/hook.js';
import { usageError } from '../arguments.js';
import { defineCommand } from '../command.js';
import { readStdin } from '../stdin.js';

export default defineCommand({
  args: ['HOST'],
  flags: {},
  about: "Reads Claude Code's SessionStart or SubagentStart event from stdin. It always exits with 0.",
  examples: ['hook claude < event.json'],
  async run({ args: [host], options, terminal }) {
    if (host !== 'claude') throw usageError(`there are hooks only for claude, not for "${host}"`, 'hook');
    const answer = await answerHook(await readStdin(), options);
    if (answer !== '') terminal.out.write(`${answer}\n`);
    return undefined;
  },
});
