import { groupBy, unique } from '../core/collections.js';
import { type Entry, isTier } from './item.js';

export type Lookup =
  | { readonly outcome: 'found'; readonly entry: Entry }
  | { readonly outcome: 'ambiguous'; readonly candidates: readonly Entry[] }
  | { readonly outcome: 'missing' };

/** The rules of names, over the items of one kind in order of precedence. A look-up never scans them. */
export class NameIndex {
  private readonly byName: ReadonlyMap<string, readonly Entry[]>;
  private readonly byAlias: ReadonlyMap<string | null, readonly Entry[]>;

  constructor(readonly entries: readonly Entry[]) {
    this.byName = groupBy(entries, ({ name }) => name);
    this.byAlias = groupBy(
      entries.filter(({ alias }) => alias !== null),
      ({ alias }) => alias,
    );
  }

  /** `ownPlugin` is the plugin of the agent or template that asks, and is tried first for a bare name. */
  lookUp(address: string, ownPlugin: string | null = null): Lookup {
    const qualifiers = address.normalize('NFC').split(':');
    const name = qualifiers.pop() ?? '';
    const tier = isTier(qualifiers[0] ?? '') ? qualifiers.shift() : undefined;
    if (qualifiers.length > 1) return { outcome: 'missing' };

    for (const index of [this.byName, this.byAlias]) {
      const named = (index.get(name) ?? []).filter((entry) => tier === undefined || entry.tier === tier);
      const [qualifier] = qualifiers;
      const matches = qualifier === undefined ? matchBare(named, ownPlugin) : matchQualified(named, qualifier);
      const candidates = matches.filter((entry, at) => matches.findIndex(({ id }) => id === entry.id) === at);
      const [entry] = candidates;
      if (entry) return candidates.length === 1 ? { outcome: 'found', entry } : { outcome: 'ambiguous', candidates };
    }
    return { outcome: 'missing' };
  }

  /** Every item of this name, whatever its id. */
  named(name: string): readonly Entry[] {
    return this.byName.get(name) ?? [];
  }

  /** The item that holds this one's id: itself, unless it is shadowed. */
  winnerOver(entry: Entry): Entry {
    return this.named(entry.name).find(({ id }) => id === entry.id) ?? entry;
  }

  /** The id; or where that would lead to another item, the id with its tier, or the alias. */
  addressOf(entry: Entry): string {
    if (this.named(entry.name).length === 1) return entry.id;
    const addresses = [entry.id, `${entry.tier}:${entry.id}`, entry.alias ?? entry.id];
    return addresses.find((address) => this.leadsTo(address, entry)) ?? entry.id;
  }

  shortestAddressOf(entry: Entry): string {
    return this.leadsTo(entry.name, entry) ? entry.name : this.addressOf(entry);
  }

  knownNames(): string[] {
    return unique(this.entries.map((entry) => this.shortestAddressOf(this.winnerOver(entry))));
  }

  private leadsTo(address: string, entry: Entry): boolean {
    if (this.named(entry.name).length === 1) return true;
    const lookup = this.lookUp(address);
    return lookup.outcome === 'found' && lookup.entry === entry;
  }
}

function matchBare(named: readonly Entry[], ownPlugin: string | null): readonly Entry[] {
  const own = ownPlugin === null ? [] : named.filter(({ plugin }) => plugin === ownPlugin);
  if (own.length > 0) return own;
  const highest = named.filter(({ tier }) => tier === named[0]?.tier);
  const loose = highest.filter(({ plugin }) => plugin === null);
  return loose.length > 0 ? loose : highest;
}

function matchQualified(named: readonly Entry[], qualifier: string): readonly Entry[] {
  const inPlugin = named.filter(({ plugin }) => plugin === qualifier);
  if (inPlugin.length > 0) return inPlugin;
  // A local copy overrides a source's item under every name that the item has.
  const withOverride = (entry: Entry): Entry =>
    named.find((other) => other === entry || isOverride(other, entry)) ?? entry;
  return named.filter(({ source }) => source === qualifier).map(withOverride);
}

function isOverride(other: Entry, entry: Entry): boolean {
  return other.id === entry.id && other.source === null;
}
