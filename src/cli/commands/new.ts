import { checkKind } from '../../items/kinds.js';
import { scaffoldItem } from '../../items/scaffold.js';
import { openWorkspace, writableScope } from '../../workspace/workspace.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { displayPath } from '../warnings.js';

export default defineCommand({
  args: ['KIND', 'NAME'],
  flags: USER_FLAG,
  about: 'It goes under .skills in the project root. Nothing is ever overwritten.',
  examples: ['new skill release-notes', 'new agent tester', 'new template bug-report --user'],
  async run({ args: [written, name], flags, options }) {
    const kind = checkKind(written);
    const path = scaffoldItem(writableScope(await openWorkspace(options), flags.user), kind, name);
    return { json: () => ({ kind, name, path }), text: () => `Created ${displayPath(path)}` };
  },
});
