import { refreshGenerated } from '../../hosts/refresh.js';
import { checkKind } from '../../items/kinds.js';
import { scaffoldItem } from '../../items/scaffold.js';
import { openWorkspace, writableScope } from '../../workspace/workspace.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { displayPath } from '../terminal.js';

export default defineCommand({
  args: ['KIND', 'NAME'],
  flags: USER_FLAG,
  about:
    'KIND is skill, agent, template or workflow. It goes under .skills in the project root. Nothing is ever overwritten.',
  examples: ['new skill release-notes', 'new agent tester', 'new template bug-report --user'],
  async run({ args: [written, name], flags, options }) {
    const kind = checkKind(written);
    const workspace = await openWorkspace(options);
    const scope = writableScope(workspace, flags.user);
    const path = scaffoldItem(scope, kind, name);
    // Hosts read their agents before any hook runs.
    if (kind === 'agent') await refreshGenerated(workspace, scope);
    return { json: () => ({ kind, name, path }), text: () => `Created ${displayPath(path)}` };
  },
});
