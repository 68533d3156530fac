import { type Entry, type Item, toItem } from '../items/item.js';
import { checkKind, type Kind } from '../items/kinds.js';
import { compareText } from '../util/collections.js';
import { disablerOf } from './disabled.js';
import type { Snapshot } from './snapshot.js';

export interface ListOptions {
  /** Defaults to `skill`. */
  readonly kind?: Kind;
  /** Adds the shadowed items, each after its winner, and then the disabled ones. */
  readonly all?: boolean;
}

export function listEntries(snapshot: Snapshot, { kind, all }: ListOptions = {}): Entry[] {
  const view = snapshot.viewFor(checkKind(kind));
  const winners = view.winners(checkKind(kind)).sort((a, b) => compareText(a.id, b.id));
  if (!all) return winners;
  const disabled = view.withheld(checkKind(kind)).filter((entry) => disablerOf(entry, view.workspace));
  return [...winners.flatMap((entry) => [entry, ...view.shadowedBy(entry)]), ...disabled];
}

export function listedItem({ workspace }: Snapshot, entry: Entry): Item {
  return disablerOf(entry, workspace) ? { ...toItem(entry), disabled: true } : toItem(entry);
}

export interface Resolution<Found extends Item = Item> {
  readonly item: Found;
  /** The items of the same id that it hides, in order of precedence. */
  readonly shadowed: readonly Found[];
}

export function resolveItem(snapshot: Snapshot, name: string, { kind }: Pick<ListOptions, 'kind'> = {}): Resolution {
  const view = snapshot.viewFor(checkKind(kind));
  const entry = view.resolve(checkKind(kind), name);
  return { item: toItem(entry), shadowed: view.shadowedBy(entry).map(toItem) };
}
