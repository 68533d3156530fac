import { itemKey } from '../items/item.js';
import { groupBy } from '../util/collections.js';
import { listSome, plural } from '../util/wording.js';
import type { FactKind } from '../workspace/fact-kinds.js';
import { FACTS } from '../workspace/fact-kinds.js';
import type { AuditedItem, Fact } from './fact.js';

/** What a new version of an item can do that the earlier one could not. */
export interface Gain {
  readonly id: string;
  /** The item itself is new. */
  readonly isNew: boolean;
  readonly facts: readonly Fact[];
  /** Absent unless it has changed. */
  readonly license?: string | null;
}

/** A fact that has only moved is not new. */
export function factKey({ kind, value }: Fact): string {
  return `${kind} ${value}`;
}

export function gainsBetween(before: readonly AuditedItem[], after: readonly AuditedItem[]): Gain[] {
  const earlier = new Map(before.map((item) => [itemKey(item), item]));
  return after.flatMap(({ id, kind, license, facts }) => {
    const old = earlier.get(itemKey({ kind, id }));
    const known = new Set(old?.facts.map(factKey));
    const gained = facts.filter((fact) => !known.has(factKey(fact)) && known.add(factKey(fact)));
    const isRelicensed = old !== undefined && old.license !== license;
    return gained.length > 0 || isRelicensed
      ? { id, isNew: !old, facts: gained, ...(isRelicensed && { license }) }
      : [];
  });
}

/** Values that say enough by themselves. Other facts are counted. */
const NAMED: Partial<Record<FactKind, string>> = {
  'allowed-tools': '',
  host: 'host ',
  'credential-file': 'a mention of ',
  'secret-variable': 'a mention of ',
};

/** `acme:fmt gains Bash(*), 1 script, and host example.net`. `others` are items with the very same gain. */
export function describeGain({ id, isNew, facts, license }: Gain, others: readonly string[] = []): string {
  const parts = [...groupBy(facts, ({ kind }) => kind)].map(([kind, group]) => {
    const [name, title] = FACTS[kind];
    const values = group.map(({ value }) => value);
    if (NAMED[kind] !== undefined)
      return `${kind === 'host' && values.length > 1 ? 'hosts ' : NAMED[kind]}${listSome(values, 3)}`;
    return plural(
      group.length,
      name,
      title.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase()),
    );
  });
  if (license !== undefined) parts.push(license === null ? 'no licence' : `the licence ${license}`);
  const list =
    parts.length > 1
      ? `${parts.slice(0, -1).join(', ')}${parts.length > 2 ? ',' : ''} and ${parts.at(-1)}`
      : parts.join();
  const verb = isNew ? 'bring' : 'gain';
  return others.length > 0 ? `${listSome([id, ...others], 2)} ${verb} the same ${list}` : `${id} ${verb}s ${list}`;
}
