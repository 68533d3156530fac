import { cacheInfo, pruneCache } from '../../sync/commands/cache.js';
import { formatBytes, plural } from '../../util/wording.js';
import { usageError } from '../arguments.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  args: ['info|prune'],
  flags: { days: { value: 'N', numeric: true, help: 'Prune what is older than this (default 30)' } },
  about: 'Pruning keeps whatever a lock on this machine still pins. The whole folder is also safe to delete.',
  examples: ['cache info', 'cache prune --days 7'],
  async run({ args: [action], flags, options }) {
    const size = ({ files, bytes }: { files: number; bytes: number }): string =>
      `${plural(files, 'file')}, ${formatBytes(bytes)}`;
    if (action === 'prune') {
      const removed = await pruneCache({ ...options, days: flags.days });
      const note = removed.isStoreInUse ? ' A sync is running, so downloaded content was kept.' : '';
      return { json: () => removed, text: () => `Removed ${size(removed)}.${note}` };
    }
    if (action !== 'info') throw usageError(`cache cannot "${action}"`, 'cache', 'Use info or prune.');
    const info = await cacheInfo(options);
    const locks = info.locks.map(({ path, changedAt }) => `  ${path} (last change ${changedAt})`);
    return {
      json: () => info,
      text: () => [`${info.path}: ${size(info)}`, ...(locks.length > 0 ? ['Used by:', ...locks] : [])].join('\n'),
    };
  },
});
