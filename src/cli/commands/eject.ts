import { checkKind } from '../../items/kinds.js';
import { plural } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { openSourcesFor } from '../sources-command.js';
import { displayPath } from '../terminal.js';

export default defineCommand({
  args: ['NAME'],
  flags: {
    kind: { value: 'KIND', help: 'skill, agent, template or workflow, where the name alone does not say' },
    ...USER_FLAG,
  },
  about: 'The copy takes your edits with it and wins over the source, which can then be synced again.',
  examples: ['eject team:lint', 'eject pr-template --kind template'],
  async run(invocation) {
    const { args, flags } = invocation;
    const kind = flags.kind === undefined ? undefined : checkKind(flags.kind);
    const result = await (await openSourcesFor(invocation)).eject(args[0], { kind });
    const edits = result.edits > 0 ? `, with your edits to ${plural(result.edits, 'file')}` : '';
    const reach =
      result.kind === 'skill' || result.kind === 'workflow'
        ? `${result.id} now means the copy`
        : `Its bare name now means the copy, while ${result.id} stays with the source's`;
    const merging = flags.user
      ? "`skillfold sync --merge --user` merges upstream's later changes into it."
      : "`skillfold sync --merge` merges upstream's later changes into it, and needs .skills/ejected, so commit that too.";
    return {
      json: () => result,
      text: () =>
        `Copied ${result.id} to ${displayPath(result.path)}${edits}.\n${reach}. ${merging} Delete the copy to follow the source again.`,
    };
  },
});
