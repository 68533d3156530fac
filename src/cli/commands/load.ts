import { defineCommand, textOutcome } from '../command.js';
import { discloserFor, open, SESSION_FLAGS } from '../open.js';

export default defineCommand({
  args: ['NAME...'],
  flags: SESSION_FLAGS,
  about: 'Gives the body of SKILL.md, and the names and sizes of its files.',
  examples: ['load writing-skills', 'load writing-skills splitting-skills --session task-42'],
  async run({ args: [names], flags, options, terminal }) {
    const discloser = await discloserFor(await open({ options, terminal }), flags.session);
    return textOutcome(await discloser.load(names, flags));
  },
});
