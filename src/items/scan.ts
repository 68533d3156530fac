import type { StampRecorder } from '../cache/stamps.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import type { Guard } from '../fs/guard.js';
import { readBytes } from '../fs/read-file.js';
import { groupBy } from '../util/collections.js';
import { guardOf } from './access.js';
import { chooseCopies } from './copies.js';
import { withDeclared } from './declared-items.js';
import { DiskTree } from './file-tree.js';
import { compileFilter } from './filter.js';
import { type FoundItem, findItems, type Recall } from './find.js';
import type { Entry } from './item.js';
import { idOf } from './item.js';
import type { ExternalPlugin } from './plugins.js';
import type { Root } from './root.js';

export interface Scan {
  /** The winner of an id comes before the items that it shadows. */
  readonly entries: readonly Entry[];
  readonly diagnostics: readonly Diagnostic[];
  /** Plugins that a marketplace lists, but that live in another repository. */
  readonly elsewhere: readonly ExternalPlugin[];
}

/** Finds and describes the items below a root on the disk. Files unchanged since the `earlier` scan are not read again. */
export function scanRoot(root: Root, guard: Guard, recorder: StampRecorder, earlier?: Scan): Scan {
  const earlierEntries = new Map(earlier?.entries.map((entry) => [entry.path, entry]));
  const earlierDiagnostics = groupBy(earlier?.diagnostics ?? [], ({ path }) => path);
  const recall: Recall = (path, kind) => {
    const item = recorder.observe(path).unchanged ? earlierEntries.get(path) : undefined;
    // Aliases and hiding may have come from other files, which this stamp says nothing about.
    const isOwnWork = item?.kind === kind && item.aliases.length === 0 && !item.hidden;
    return isOwnWork ? { item, diagnostics: earlierDiagnostics.get(path) ?? [] } : undefined;
  };

  const tree = new DiskTree(root.path, guard, recorder, root.folders);
  const { items, diagnostics, elsewhere } = findItems(tree, root, guard.limits, recall);
  const [matchesFilter, mayTake] = [compileFilter(root.filter ?? {}), compileFilter({ exclude: root.filter?.exclude })];
  const found = chooseCopies(items, tree, root).filter(({ entry }) => mayTake(entry));
  const all = found.map(({ entry }) => entry);
  const wanted = new Set(
    withDeclared(all.filter(matchesFilter), all, (entry) => readBytes(entry.path, guardOf(entry, guard)), guard.limits),
  );
  const entries = found
    .filter(({ entry }) => wanted.has(entry))
    .flatMap(({ entry, copies }) =>
      copies.length === 0 ? entry : [entry, ...copies.flatMap((copy) => shadowOf(entry, copy))],
    );
  const withPackageId = (entry: Entry): Entry =>
    entry.plugin === null && root.packageName
      ? { ...entry, isInPackage: true, aliases: [...entry.aliases, idOf(root.packageName, entry.name)] }
      : entry;
  return { entries: entries.map(withPackageId), diagnostics, elsewhere };
}

/** A copy takes the winner's id, and so shows as shadowed by it. */
function shadowOf({ id, name, plugin, formerPlugin }: Entry, { entry, file, realFile }: FoundItem): Entry[] {
  return file === realFile ? [{ ...entry, id, name, plugin, formerPlugin }] : [];
}
