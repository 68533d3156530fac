import type { Entry, Item } from '../items/item.js';
import { frontmatterOptionsOf } from '../items/item.js';
import { isMarkdown } from '../items/kinds.js';
import type { Snapshot } from '../registry/snapshot.js';
import { readDocument } from '../text/frontmatter/read.js';
import { once } from '../util/collections.js';

/** An item as a registry gives it. */
export interface RegistryItem extends Item {
  /** All of it, as written. It is read on first use, and so is not among the keys that a copy or JSON has. */
  readonly frontmatter: Readonly<Record<string, unknown>>;
}

export function withFrontmatter<Plain extends Item>(snapshot: Snapshot, item: Plain): Plain & RegistryItem {
  const get = once(() => {
    const view = snapshot.viewFor(item.kind);
    const entry = [...view.names(item.kind).named(item.name), ...view.withheld(item.kind)].find(
      ({ path }) => path === item.path,
    );
    return entry ? frontmatterOf(snapshot, entry) : {};
  });
  return Object.defineProperty(item, 'frontmatter', { get }) as Plain & RegistryItem;
}

/** A workflow in YAML has none. */
function frontmatterOf(snapshot: Snapshot, entry: Entry): Record<string, unknown> {
  return isMarkdown(entry.path)
    ? readDocument(entry.path, snapshot.guardOf(entry), frontmatterOptionsOf(entry)).data
    : {};
}
