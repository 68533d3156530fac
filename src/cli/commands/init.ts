import { initScope } from '../../authoring/init.js';
import { openWorkspace, writableScope } from '../../project/workspace.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { displayPath } from '../warnings.js';

export default defineCommand({
  args: [],
  flags: USER_FLAG,
  about: 'It goes in the project root. An existing one is left as it is.',
  examples: ['init', 'init --user'],
  async run({ flags, options }) {
    const result = initScope(writableScope(await openWorkspace(options), flags.user));
    const path = displayPath(result.path);
    return {
      json: () => result,
      text: () =>
        result.created ? `Created ${path}. Next: \`skillfold new skill NAME\`.` : `${path} is already there.`,
    };
  },
});
