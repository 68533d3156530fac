import { createSources } from '../api/sources.js';
import { checkKind } from '../items/kinds.js';
import { listSome } from '../util/wording.js';
import { openWorkspace, writableScope } from '../workspace/workspace.js';
import type { Command } from './command.js';
import { defineCommand } from './command.js';
import { printSomeWarnings } from './warnings.js';

/** `disable` and `enable` differ only in their words. */
export function switchCommand(verb: 'disable' | 'enable', about: string, examples: readonly string[]): Command {
  return defineCommand({
    args: ['NAME...'],
    flags: {
      kind: { value: 'KIND', help: 'skill, agent, template or workflow, where the name alone does not say' },
      user: { help: 'In your own settings, for every project' },
    },
    about,
    examples,
    async run({ args: [names], flags, options, terminal }) {
      // The project's items can be named, whichever settings are changed.
      const workspace = await openWorkspace(options);
      const kind = flags.kind === undefined ? undefined : checkKind(flags.kind);
      const result = await createSources({ workspace, scope: writableScope(workspace, flags.user) })[verb](names, {
        ...options,
        kind,
      });
      printSomeWarnings(terminal, result.diagnostics);
      return {
        json: () => result,
        text: () =>
          result.items.length > 0
            ? `${verb === 'disable' ? 'Disabled' : 'Enabled'} ${listSome(result.items, 20)}.`
            : `No item was disabled. The settings no longer have ${listSome(names, 20)} under "disabled".`,
      };
    },
  });
}
