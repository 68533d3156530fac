import { type Entry, isTier } from '../items/item.js';
import { append, groupBy, narrow, unique } from '../util/collections.js';

export type Lookup =
  | { readonly outcome: 'found'; readonly entry: Entry }
  | { readonly outcome: 'ambiguous'; readonly candidates: readonly Entry[] }
  | { readonly outcome: 'missing' };

const MISSING: Lookup = { outcome: 'missing' };

/** The items that answer to one name, in order of precedence. Each grouping is made when it is first needed. */
class Namesakes {
  private readonly groupings = new Map<string, ReadonlyMap<string | null, readonly Entry[]>>();

  constructor(readonly all: readonly Entry[]) {}

  where(key: 'id' | 'plugin' | 'formerPlugin' | 'source', value: string | null): readonly Entry[] {
    const grouping = this.groupings.get(key) ?? groupBy(this.all, (entry) => entry[key]);
    this.groupings.set(key, grouping);
    return grouping.get(value) ?? [];
  }
}

/** The rules of names, over the items of one kind in order of precedence. A look-up never scans them all. */
export class NameIndex {
  /** The items whose name an earlier one has too. Only these can be shadowed. */
  readonly contested: readonly Entry[];
  // Most names have one item, and a list for each would cost a large library milliseconds.
  private readonly firstByName = new Map<string, Entry>();
  private readonly contestedByName: ReadonlyMap<string, Namesakes>;
  private byAlias: ReadonlyMap<string, Namesakes> | undefined;
  private readonly exactLookups = new Map<string, Lookup>();

  constructor(readonly entries: readonly Entry[]) {
    const { firstByName } = this;
    this.contested = entries.filter((entry) => firstByName.has(entry.name) || !firstByName.set(entry.name, entry));
    const groups = [...groupBy(this.contested, ({ name }) => name)];
    this.contestedByName = new Map(
      groups.map(([name, later]) => [name, new Namesakes([firstByName.get(name) as Entry, ...later])]),
    );
  }

  /** `ownPlugin` is the plugin of the agent or template that asks, and is tried first for a bare name. */
  lookUp(address: string, ownPlugin: string | null = null): Lookup {
    const lookup = this.lookUpExactly(address, ownPlugin);
    if (lookup.outcome !== 'ambiguous') return lookup;
    // An id whose item was merged with its copies means the one that it was merged into.
    const heirs = address.includes(':') ? lookup.candidates.filter(({ aliases }) => aliases.includes(address)) : [];
    if (heirs[0]) return { outcome: 'found', entry: heirs[0] };
    // Items that only other hosts' manifests tell apart have shared one id, which meant the first of them.
    const [first] = lookup.candidates;
    const wereOne = lookup.candidates.every(
      ({ formerPlugin, name }) => formerPlugin === first?.formerPlugin && name === first.name,
    );
    return first && wereOne ? { outcome: 'found', entry: first } : lookup;
  }

  /** Every item of this name, whatever its id. */
  named(name: string): readonly Entry[] {
    return this.namesakes(name)?.all ?? [];
  }

  /** Every item of this one's id, the winner first. */
  rivalsOf(entry: Entry): readonly Entry[] {
    return this.contestedByName.get(entry.name)?.where('id', entry.id) ?? [entry];
  }

  /** The item that holds this one's id: itself, unless it is shadowed. */
  winnerOver(entry: Entry): Entry {
    return this.rivalsOf(entry)[0] ?? entry;
  }

  /** The id; or where that would lead to another item, the id with its tier, or an alias. */
  addressOf(entry: Entry): string {
    if (!this.contestedByName.has(entry.name)) return entry.id;
    return (
      [entry.id, `${entry.tier}:${entry.id}`, ...entry.aliases].find((address) => this.leadsTo(address, entry)) ??
      entry.id
    );
  }

  shortestAddressOf(entry: Entry): string {
    return this.leadsTo(entry.name, entry) ? entry.name : this.addressOf(entry);
  }

  knownNames(): string[] {
    return unique(this.entries.map((entry) => this.shortestAddressOf(this.winnerOver(entry))));
  }

  private lookUpExactly(address: string, ownPlugin: string | null): Lookup {
    const parts = address.normalize('NFC').split(':');
    const tier = parts.length > 1 && isTier(parts[0] ?? '') ? parts.shift() : undefined;
    const [qualifier, ...rest] = parts.length > 1 ? parts : [undefined, ...parts];
    const name = rest.join(':');

    // A command never takes a name from a skill, not even one that is only the skill's alias.
    for (const isCommand of [false, true]) {
      const counts = (entry: Entry): boolean =>
        entry.isCommand === isCommand && (tier === undefined || entry.tier === tier);
      const match = (namesakes: Namesakes | undefined, within: string | undefined): readonly Entry[] | undefined => {
        if (!namesakes) return undefined;
        const found =
          within === undefined ? matchBare(namesakes, ownPlugin, counts) : matchQualified(namesakes, within, counts);
        return found.length > 0 ? found : undefined;
      };
      const matches =
        match(this.namesakes(name), qualifier) ??
        match(this.aliased(name), qualifier) ??
        (qualifier === undefined
          ? undefined
          : match(this.aliased(parts.join(':')), undefined)?.map((entry) => this.withOverride(entry)));
      if (!matches) continue;
      const candidates = [...groupBy(matches, ({ id }) => id).values()].map(([first]) => first as Entry);
      return candidates.length === 1
        ? { outcome: 'found', entry: candidates[0] as Entry }
        : { outcome: 'ambiguous', candidates };
    }
    return MISSING;
  }

  private namesakes(name: string): Namesakes | undefined {
    const first = this.firstByName.get(name);
    return first && (this.contestedByName.get(name) ?? new Namesakes([first]));
  }

  private aliased(alias: string): Namesakes | undefined {
    if (!this.byAlias) {
      const groups = new Map<string, Entry[]>();
      for (const entry of this.entries) for (const other of entry.aliases) append(groups, other, entry);
      this.byAlias = new Map([...groups].map(([other, entries]) => [other, new Namesakes(entries)]));
    }
    return this.byAlias.get(alias);
  }

  private withOverride(entry: Entry): Entry {
    return overrideAmong(this.rivalsOf(entry), entry);
  }

  private leadsTo(address: string, entry: Entry): boolean {
    // Another item's alias could still come before a command's name.
    if (!this.contestedByName.has(entry.name) && !entry.isCommand) return true;
    const lookup = this.exactLookups.get(address) ?? this.lookUpExactly(address, null);
    this.exactLookups.set(address, lookup);
    return lookup.outcome === 'found' && lookup.entry === entry;
  }
}

type Test = (entry: Entry) => boolean;

function matchBare(namesakes: Namesakes, ownPlugin: string | null, counts: Test): readonly Entry[] {
  const own = ownPlugin === null ? [] : namesakes.where('plugin', ownPlugin).filter(counts);
  if (own.length > 0) return own;
  const named = namesakes.all.filter(counts);
  const highest = named.filter(({ tier }) => tier === named[0]?.tier);
  return narrow(highest, [({ plugin }) => plugin === null, ({ formerPlugin }) => formerPlugin === null]);
}

function matchQualified(namesakes: Namesakes, qualifier: string, counts: Test): readonly Entry[] {
  for (const key of ['plugin', 'formerPlugin', 'source'] as const) {
    const found = namesakes.where(key, qualifier).filter(counts);
    if (found.length > 0)
      return found.map((entry) => overrideAmong(namesakes.where('id', entry.id).filter(counts), entry));
  }
  return [];
}

/** A local copy overrides a source's item under every name that the item has. */
function overrideAmong(rivals: readonly Entry[], entry: Entry): Entry {
  return rivals.find((other) => other === entry || other.source === null) ?? entry;
}
