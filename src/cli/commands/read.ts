import { read } from '../../disclosure/read.js';
import { defineCommand, textOutcome } from '../command.js';
import { open } from '../open.js';

export default defineCommand({
  args: ['NAME', 'FILE'],
  flags: {
    section: { value: 'HEADING', help: 'Only the section under this heading' },
    outline: { help: 'Only the headings, each with its tokens' },
  },
  about: 'FILE lies inside the skill, or its plugin or source. A folder gives its list of files.',
  examples: [
    'read writing-skills references/descriptions.md',
    'read writing-skills SKILL.md --outline',
    'read writing-skills .',
  ],
  async run({ args: [name, file], flags, options, terminal }) {
    return textOutcome(await read(await open({ options, terminal }, [name]), name, file, flags));
  },
});
