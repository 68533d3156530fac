import { didYouMean, nearNames } from '../../errors/near-names.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { type Entry, KINDS, type Kind } from '../../items/item.js';
import { NameIndex } from '../../registry/names.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Lock, LockedItem } from '../../sources/lock.js';
import { readReceipt } from '../../sources/receipt.js';
import type { SyncRun } from '../pipeline/sync-run.js';

export interface InstalledItem {
  readonly config: SourceConfig;
  readonly item: LockedItem;
}

/** An item of a synced source by any of its names, whether or not another shadows it. Skills come first. */
export function findInstalledItem(
  run: SyncRun,
  remotes: readonly SourceConfig[],
  lock: Lock,
  address: string,
  kind?: Kind,
): InstalledItem {
  const all = remotes.flatMap((config) => {
    const content = readReceipt(run.layout.receipt(config.name))?.installed ?? lock.get(config.name);
    return (content?.items ?? []).map((item) => ({ config, item, ...toEntry(item, config.name, run) }));
  });
  for (const candidate of kind ? [kind] : KINDS) {
    const lookup = new NameIndex(all.filter((entry) => entry.kind === candidate)).lookUp(address);
    if (lookup.outcome === 'found') return lookup.entry as Entry & InstalledItem;
    if (lookup.outcome === 'missing') continue;
    const candidates = lookup.candidates.map(({ id }) => id);
    throw new SkillfoldError('AMBIGUOUS', `"${address}" could mean ${candidates.length} ${candidate}s`, {
      hint: `Name one in full: ${candidates.join(', ')}.`,
      candidates,
    });
  }
  const candidates = nearNames(
    address,
    all.map(({ id }) => id),
  );
  throw new SkillfoldError('NOT_FOUND', `no synced source has an item named "${address}"`, {
    hint: didYouMean(
      candidates,
      "Items of a folder source are edited in place; --user is for the user tier's sources.",
    ),
    candidates,
  });
}

function toEntry({ id, kind, path }: LockedItem, source: string, { scope }: SyncRun): Entry {
  const [plugin = source, name = id] = id.split(':');
  const alias = kind === 'skill' ? (path.split('/').at(-2) ?? null) : null;
  return {
    id,
    name,
    alias,
    plugin,
    source,
    path,
    kind: kind as Kind,
    tier: scope.tier,
    description: '',
    hidden: false,
    bundleFolder: null,
  };
}
