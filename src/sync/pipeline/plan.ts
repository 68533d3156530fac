import { itemKey } from '../../items/item.js';
import type { InstallLayout } from '../../sources/install-layout.js';
import {
  type Content,
  type Files,
  isSameContent,
  isSameSource,
  type LockedItem,
  type LockedSource,
} from '../../sources/lock.js';
import { type Receipt, readReceipt } from '../../sources/receipt.js';
import { unique } from '../../util/collections.js';
import { editsIn, type InstalledCopy, isInPlace, readInstalled } from './installed.js';
import { filesOfItem } from './item-files.js';

/** Ids of items. */
export interface ItemChanges {
  readonly added: readonly string[];
  readonly updated: readonly string[];
  readonly removed: readonly string[];
  readonly unchanged: readonly string[];
}

/** The way from what is on disk to what one source should be. */
export interface Plan {
  readonly name: string;
  readonly locked: LockedSource | undefined;
  /** Undefined when the source is to go. */
  readonly target: LockedSource | undefined;
  /** What the folder is to hold: the target's files, with any merged edits over them. */
  readonly files: Files;
  readonly copy: InstalledCopy;
  /** What Skillfold put in the folder, as far as it is still there. */
  readonly previous: Content;
  /** Files that no version which Skillfold knows of accounts for. */
  readonly edits: readonly string[];
  readonly changes: ItemChanges;
  readonly needsSwap: boolean;
  readonly isUpToDate: boolean;
}

const NOTHING: Content = { items: [], files: new Map() };

export function planSource(
  layout: InstallLayout,
  name: string,
  locked: LockedSource | undefined,
  target: LockedSource | undefined,
  merged?: Files,
): Plan {
  const receipt = readReceipt(layout.receipt(name), layout.guard);
  const versions = [receipt?.installed, receipt?.incoming, locked, target].flatMap((version) => version?.files ?? []);
  const copy = readInstalled(layout.readable(name), versions, layout.guard);
  const edits = new Set(editsIn(copy, versions));
  const previous: Content = {
    items: copy.exists ? (receipt?.installed ?? locked ?? NOTHING).items : [],
    files: new Map([...copy.files].filter(([path]) => !edits.has(path))),
  };

  const wanted = { items: target?.items ?? [], files: merged ?? target?.files ?? NOTHING.files };
  const differing = pathsOf(copy.files, wanted.files).filter(
    (path) => !isInPlace(copy.files.get(path), wanted.files.get(path)),
  );
  const needsSwap = differing.length > 0 || copy.exists !== (target !== undefined);
  // After a kill, or where a teammate's lock is older, the files may be right while the lock is not.
  const relocked = pathsOf(locked?.files, target?.files).filter(
    (path) => locked && !isInPlace(locked.files.get(path), target?.files.get(path)),
  );
  return {
    name,
    locked,
    target,
    files: wanted.files,
    copy,
    previous,
    edits: [...edits],
    changes: compareItems(
      target ? previous.items : (locked ?? previous).items,
      wanted,
      unique([...differing, ...relocked]).sort(),
    ),
    needsSwap,
    isUpToDate: !needsSwap && isSameSource(locked, target) && isSettled(receipt, target),
  };
}

function isSettled(receipt: Receipt | undefined, target: LockedSource | undefined): boolean {
  return !receipt?.incoming && isSameContent(receipt?.installed, target);
}

export function pathsOf(...lists: readonly (Files | undefined)[]): string[] {
  return unique(lists.flatMap((files) => [...(files?.keys() ?? [])]));
}

export function changesBetween(before: Content | undefined, after: Content): ItemChanges {
  const paths = pathsOf(before?.files, after.files).filter(
    (path) => !isInPlace(before?.files.get(path), after.files.get(path)),
  );
  return compareItems(before?.items ?? [], after, paths.sort());
}

function compareItems(before: readonly LockedItem[], after: Content, changedPaths: readonly string[]): ItemChanges {
  const [had, has] = [new Set(before.map(itemKey)), new Set(after.items.map(itemKey))];
  const changed = new Set(changedPaths);
  const touched = new Set(
    after.items.filter((item) => filesOfItem(item, changedPaths).some((path) => changed.has(path))).map(itemKey),
  );
  const ids = (items: readonly LockedItem[], test: (key: string) => boolean): string[] =>
    [...new Map(items.map((item) => [itemKey(item), item.id]))].flatMap(([key, id]) => (test(key) ? id : [])).sort();
  return {
    added: ids(after.items, (key) => !had.has(key)),
    updated: ids(after.items, (key) => had.has(key) && touched.has(key)),
    removed: ids(before, (key) => !has.has(key)),
    unchanged: ids(after.items, (key) => had.has(key) && !touched.has(key)),
  };
}
