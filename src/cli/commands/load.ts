import { load } from '../../disclosure/load.js';
import { defineCommand, textOutcome } from '../command.js';
import { inSession, open, SESSION_FLAGS } from '../open.js';

export default defineCommand({
  args: ['NAME...'],
  flags: SESSION_FLAGS,
  about: 'Gives the body of SKILL.md, and the names and sizes of its files.',
  examples: ['load writing-skills', 'load writing-skills splitting-skills --session task-42'],
  async run({ args: [names], flags, options, terminal }) {
    const context = await inSession(await open({ options, terminal }, names), flags.session);
    return textOutcome(await load(context, names, flags));
  },
});
