import { type Entry, isTier } from '../items/item.js';
import { groupBy, unique } from '../util/collections.js';

export type Lookup =
  | { readonly outcome: 'found'; readonly entry: Entry }
  | { readonly outcome: 'ambiguous'; readonly candidates: readonly Entry[] }
  | { readonly outcome: 'missing' };

/** The rules of names, over the items of one kind in order of precedence. A look-up never scans them. */
export class NameIndex {
  /** The items whose name an earlier one has too. Only these can be shadowed. */
  readonly contested: readonly Entry[];
  // Most names have one item, and a list for each would cost a large library milliseconds.
  private readonly firstByName = new Map<string, Entry>();
  private readonly laterByName: ReadonlyMap<string, readonly Entry[]>;
  private byAlias: ReadonlyMap<string | null, readonly Entry[]> | undefined;

  constructor(readonly entries: readonly Entry[]) {
    const { firstByName } = this;
    this.contested = entries.filter((entry) => firstByName.has(entry.name) || !firstByName.set(entry.name, entry));
    this.laterByName = groupBy(this.contested, ({ name }) => name);
  }

  /** `ownPlugin` is the plugin of the agent or template that asks, and is tried first for a bare name. */
  lookUp(address: string, ownPlugin: string | null = null): Lookup {
    const qualifiers = address.normalize('NFC').split(':');
    const name = qualifiers.pop() ?? '';
    const tier = isTier(qualifiers[0] ?? '') ? qualifiers.shift() : undefined;
    if (qualifiers.length > 1) return { outcome: 'missing' };

    for (const find of [this.named, this.aliased]) {
      const named = find.call(this, name).filter((entry) => tier === undefined || entry.tier === tier);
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
    const first = this.firstByName.get(name);
    return first ? [first, ...(this.laterByName.get(name) ?? [])] : [];
  }

  /** The item that holds this one's id: itself, unless it is shadowed. */
  winnerOver(entry: Entry): Entry {
    if (!this.laterByName.has(entry.name)) return entry;
    return this.named(entry.name).find(({ id }) => id === entry.id) ?? entry;
  }

  /** The id; or where that would lead to another item, the id with its tier, or the alias. */
  addressOf(entry: Entry): string {
    if (!this.laterByName.has(entry.name)) return entry.id;
    const addresses = [entry.id, `${entry.tier}:${entry.id}`, entry.alias ?? entry.id];
    return addresses.find((address) => this.leadsTo(address, entry)) ?? entry.id;
  }

  shortestAddressOf(entry: Entry): string {
    return this.leadsTo(entry.name, entry) ? entry.name : this.addressOf(entry);
  }

  knownNames(): string[] {
    return unique(this.entries.map((entry) => this.shortestAddressOf(this.winnerOver(entry))));
  }

  private aliased(alias: string): readonly Entry[] {
    this.byAlias ??= groupBy(this.entries, (entry) => entry.alias);
    return this.byAlias.get(alias) ?? [];
  }

  private leadsTo(address: string, entry: Entry): boolean {
    if (!this.laterByName.has(entry.name)) return true;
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
