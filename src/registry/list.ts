import { type Entry, type Item, toItem } from '../items/item.js';
import { checkKind, type Kind } from '../items/kinds.js';
import { compareText } from '../util/collections.js';
import type { Snapshot } from './snapshot.js';

export interface ListOptions {
  /** Defaults to `skill`. */
  readonly kind?: Kind;
  /** Adds the shadowed items, each after its winner. */
  readonly all?: boolean;
}

export function listEntries(snapshot: Snapshot, { kind, all }: ListOptions = {}): Entry[] {
  const view = snapshot.viewFor(checkKind(kind));
  const winners = view.winners(checkKind(kind)).sort((a, b) => compareText(a.id, b.id));
  return all ? winners.flatMap((entry) => [entry, ...view.shadowedBy(entry)]) : winners;
}

export interface Resolution {
  readonly item: Item;
  /** The items of the same id that it hides, in order of precedence. */
  readonly shadowed: readonly Item[];
}

export function resolveItem(snapshot: Snapshot, name: string, { kind }: Pick<ListOptions, 'kind'> = {}): Resolution {
  const view = snapshot.viewFor(checkKind(kind));
  const entry = view.resolve(checkKind(kind), name);
  return { item: toItem(entry), shadowed: view.shadowedBy(entry).map(toItem) };
}
