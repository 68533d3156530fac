import { hashText } from '../cache/memo.js';
import { type Entry, TIERS } from '../items/item.js';
import { groupBy } from '../util/collections.js';

/** One way to fill the page. It counts skills in the order in which they deserve room. */
export interface PageLayout {
  /** How many have their whole description. */
  readonly whole: number;
  /** The others' descriptions are cut to this many characters; at 0 they have keywords instead. */
  readonly length: number;
  /** How many times a skill is given more keywords. The skills take turns. */
  readonly turns: number;
  /** How many are named, the described ones included. */
  readonly named: number;
  /** How many groups of omitted skills are counted. */
  readonly groups: number;
}

/** Cut shorter than this, most descriptions have not come to the point, and their keywords tell more. */
const MIN_PROSE_LENGTH = 160;
/** The same, where all keywords fit and leave room to spare. */
const MIN_SPARE_LENGTH = 100;
/** The least that is worth giving of a description that has no keywords. */
export const MIN_LENGTH = 35;
const MAX_GROUPS = 60;

interface LayoutRequest {
  readonly count: number;
  readonly featured: number;
  readonly favoured: number;
  readonly namesOnly: boolean;
  /** The most turns of keywords that can be used, and the length of the longest description. */
  readonly most: () => { readonly turns: number; readonly length: number; readonly hasKeywords: boolean };
  readonly fits: (layout: PageLayout) => boolean;
}

/** The richest layout that fits. Undefined when there is room for none. */
export function chooseLayout({
  count,
  featured,
  favoured,
  namesOnly,
  most,
  fits,
}: LayoutRequest): PageLayout | undefined {
  const bare: PageLayout = { whole: 0, length: 0, turns: 0, named: 0, groups: 0 };
  /** The layout with as much of one measure as fits. */
  const grow = (layout: PageLayout, measure: keyof PageLayout, highest: number): PageLayout => ({
    ...layout,
    [measure]: largest(layout[measure], highest, (value) => fits({ ...layout, [measure]: value })),
  });

  const kept = namesOnly ? 0 : largest(0, featured, (whole) => fits({ ...bare, whole, named: whole }));
  const least = { ...bare, whole: kept, named: kept };
  const allNamed = { ...least, named: count };
  const complete = { ...allNamed, whole: count };
  if (!namesOnly && fits(complete)) return complete;
  if (!fits(allNamed)) return fits(least) ? grow(grow(least, 'groups', MAX_GROUPS), 'named', count - 1) : undefined;
  if (namesOnly) return allNamed;

  const start = favoured > 0 ? grow(allNamed, 'whole', featured + favoured) : allNamed;
  const { turns, length, hasKeywords } = most();
  const inProse = (shortest: number): PageLayout | undefined =>
    fits({ ...start, length: shortest }) ? grow({ ...start, length: shortest }, 'length', length) : undefined;
  const prose =
    inProse(MIN_PROSE_LENGTH) ??
    (fits({ ...start, turns }) ? inProse(hasKeywords ? MIN_SPARE_LENGTH : MIN_LENGTH) : undefined);
  return prose ?? grow(start, 'turns', turns);
}

/** The largest number in a range that passes, given that the lowest does. Doubles first, as small tries are cheap. */
function largest(lowest: number, highest: number, passes: (value: number) => boolean): number {
  let [low, high] = [lowest, highest];
  while (low < high) {
    const middle = Math.min(Math.ceil((low + high) / 2), 2 * low + 64);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * The order in which skills get room: tier by tier, and within one, a skill of each plugin in turn. Those whose names
 * say least come first, and ties go by a hash, so that no letter of the alphabet is favoured.
 */
export function byCatalogPriority(skills: readonly Entry[]): Entry[] {
  const keyed = skills.map((entry) => ({
    entry,
    hash: Math.imul(hashText(entry.id), 0x9e3779b1) >>> 8,
    parts: entry.name.split('-').length,
  }));
  const groups = groupBy(
    keyed.sort((a, b) => a.parts - b.parts || a.hash - b.hash),
    ({ entry }) => `${entry.tier} ${entry.plugin}`,
  );
  return [...groups.values()]
    .flatMap((group) => group.map(({ entry, hash }, turn) => ({ entry, hash, turn, tier: TIERS.indexOf(entry.tier) })))
    .sort((a, b) => a.tier - b.tier || a.turn - b.turn || a.hash - b.hash)
    .map(({ entry }) => entry);
}
