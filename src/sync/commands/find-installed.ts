import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { StampRecorder } from '../../cache/stamps.js';
import { didYouMean, nearNames } from '../../errors/near-names.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { pathWithin } from '../../fs/paths.js';
import { bareEntry, type Entry } from '../../items/item.js';
import { KINDS, type Kind, mainFileFor } from '../../items/kinds.js';
import { NameIndex } from '../../registry/names.js';
import { scanWithReceipt } from '../../registry/scan-with-receipt.js';
import { rootsOfSource } from '../../registry/source-roots.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Lock } from '../../sources/lock.js';
import { installedContent } from '../../sources/receipt.js';
import { isFolderSource, remoteSpec } from '../pipeline/configured-sources.js';
import type { EjectedItem } from '../pipeline/merge/ejected.js';
import type { SyncRun } from '../pipeline/sync-run.js';
import { scanFolder } from './folder-source.js';

export interface InstalledItem {
  readonly config: SourceConfig;
  /** Its path is within the source. */
  readonly item: Entry;
}

/** An item of a synced source by any of its names, whether or not another shadows it. Skills come first. */
export function findInstalledItem(
  run: SyncRun,
  remotes: readonly SourceConfig[],
  lock: Lock,
  address: string,
  kind?: Kind,
  /** These count too, where their source no longer has them. */
  ejected: readonly EjectedItem[] = [],
): InstalledItem {
  const all = remotes.flatMap((config) =>
    [
      ...installedItems(run, config, lock),
      ...ejected.filter(({ source }) => source === config.name).flatMap(asEntry),
    ].map((entry) => ({ ...entry, config, item: entry })),
  );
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
      'A source that you added with --user needs --user. Items of a folder source are edited in place.',
    ),
    candidates,
  });
}

/** As the registry sees them, with paths within the source. Those whose files are gone come from the lock. */
function installedItems(run: SyncRun, config: SourceConfig, lock: Lock): Entry[] {
  const { layout, scope, workspace } = run;
  const folder = layout.readable(config.name);
  const scanned = rootsOfSource(scope, config, remoteSpec(run, config))
    .filter(({ path }) => existsSync(path))
    .flatMap((root) => scanWithReceipt(root, workspace.guard, new StampRecorder()).entries)
    .map((entry) => ({ ...entry, path: pathWithin(folder, entry.path) ?? '' }));
  const found = new Set(scanned.map(({ path }) => path));
  const locked = (installedContent(layout, config.name) ?? lock.get(config.name))?.items ?? [];
  const others = locked
    .filter(({ path }) => !found.has(path))
    .flatMap(({ id, path, ...item }) => {
      const [kind, [plugin, name = id]] = [KINDS.find((known) => known === item.kind), id.split(':')];
      return kind ? bareEntry({ kind, name, plugin, path, tier: scope.tier, source: config.name }) : [];
    });
  return [...scanned, ...others];
}

function asEntry({ id, path, source, ...copy }: EjectedItem): Entry[] {
  const [kind, [plugin, name = id]] = [KINDS.find((known) => known === copy.kind), id.split(':')];
  return kind ? [bareEntry({ kind, name, plugin, source, path: mainFileFor(kind, name, extname(path) || '.md') })] : [];
}

export function itemsIn(run: SyncRun, config: SourceConfig, lock: Lock): Entry[] {
  if (!isFolderSource(run, config)) return installedItems(run, config, lock);
  return scanFolder(run, config, run.specOf(config)).flatMap(({ entries }) => entries);
}
