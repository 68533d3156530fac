import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { followingCommand, openSourcesFor } from '../sources-command.js';

export default defineCommand({
  args: [],
  flags: USER_FLAG,
  about: 'Resolve registry.yaml first. Each source keeps the pin of the branch that changed it.',
  examples: ['merge-lock'],
  async run(invocation) {
    const result = await (await openSourcesFor(invocation)).mergeLock();
    const { taken, disputed } = result;

    const lines = [
      `Merged the lock${taken.length > 0 ? `, with the other branch's pin for ${taken.join(', ')}` : ''}.`,
      disputed.length > 0 &&
        `Both branches changed ${disputed.join(', ')}, and one side's pin was dropped. \`${followingCommand(invocation, `sync ${disputed.join(' ')}`)}\` pins the latest.`,
      `Then run \`${followingCommand(invocation, 'install')}\`, and \`git add\` the lock.`,
    ];
    return { json: () => result, text: () => lines.filter(Boolean).join('\n') };
  },
});
