import { checkChoice } from '../core/choice.js';
import { compareText, groupBy, sum } from '../core/collections.js';
import { SkillfoldError } from '../core/errors.js';
import { memoize } from '../core/memo.js';
import { formatCount, plural, shorten } from '../core/wording.js';
import type { Entry } from '../registry/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { CATALOG_FORMATS, type CatalogFormat, RENDERERS } from './catalog-formats.js';
import type { DisclosureContext } from './context.js';
import { type Disclosure, disclose } from './disclosure.js';
import { checkBudget, Room } from './room.js';

export interface CatalogOptions {
  /** The most tokens to spend. Defaults to the `catalogBudget` setting, else 4,000. */
  readonly budget?: number;
  /** No budget: every description, whole. */
  readonly full?: boolean;
  readonly format?: CatalogFormat;
}

export interface Catalog extends Disclosure {
  /** All skills, hidden ones included. */
  readonly total: number;
  /** Named, but with less than their whole description. */
  readonly shortened: number;
  /** Not named, for lack of room. */
  readonly omitted: number;
  /** Not offered, being marked `disable-model-invocation`. */
  readonly hidden: number;
}

export interface CatalogRequest {
  readonly room: Room;
  readonly format?: CatalogFormat;
  /** Shown first and in full, while there is room for that. */
  readonly featured?: readonly Entry[];
  /** Skills that the reader has already. */
  readonly without?: readonly Entry[];
  /** Nothing but names, however much room there is. */
  readonly namesOnly?: boolean;
}

/** One way to fill the page. Skills are in order of precedence, so the project's are the last to go. */
interface Plan {
  readonly whole: number;
  /** How many have a description, the whole ones included. */
  readonly described: number;
  readonly descriptionLength: number;
  /** How many are named, the described ones included. */
  readonly named: number;
  readonly groups: number;
}

/** Shorter than this, a description says less than the name does. */
const SHORTEST_DESCRIPTION = 32;
const MOST_GROUPS = 60;

export async function catalog(
  context: DisclosureContext,
  { budget, full, format }: CatalogOptions = {},
): Promise<Catalog> {
  if (full && budget !== undefined) {
    throw new SkillfoldError('USAGE', 'a full catalog has no budget', { hint: 'Give either a budget or full.' });
  }
  if (format !== undefined) checkChoice(format, CATALOG_FORMATS, 'format');
  const tokens = full ? undefined : (checkBudget(budget) ?? context.snapshot.workspace.settings.catalogBudget);
  return buildCatalog(context, { room: new Room(tokens), format });
}

export function isOffered(entry: Entry, { workspace }: Snapshot): boolean {
  return !entry.hidden || workspace.settings.showHidden === true;
}

export function offeredSkills(snapshot: Snapshot): Entry[] {
  return snapshot.winners('skill').filter((entry) => isOffered(entry, snapshot));
}

/** L1. Finding what fits takes dozens of tries, so the answer is kept for as long as the snapshot is the same. */
export async function buildCatalog(context: DisclosureContext, request: CatalogRequest): Promise<Catalog> {
  const { snapshot, howTo } = context;
  const { cacheFolder, settings } = snapshot.workspace;
  if (request.room.isUnlimited) return fitCatalog(context, request);
  const lists = [request.featured, request.without].map((entries) => entries?.map(({ id, path }) => [id, path]));
  const wording = [howTo.load(), howTo.search, settings.showHidden];
  const inputs = ['catalog', snapshot.roots, { ...request, featured: lists[0], without: lists[1] }, wording];
  return memoize(cacheFolder, inputs, async () => fitCatalog(context, request), { revision: snapshot.revision });
}

/** Gives way in stages until it fits, and always says how. */
function fitCatalog({ snapshot, howTo }: DisclosureContext, request: CatalogRequest): Catalog {
  const { room, format = 'markdown', featured = [], without = [], namesOnly } = request;
  const placed = new Set([...featured, ...without]);
  const others = snapshot.winners('skill').filter((entry) => !placed.has(entry));
  const skills = [...featured, ...others.filter((entry) => isOffered(entry, snapshot))];
  const total = featured.length + others.length;
  const hidden = total - skills.length;
  if (skills.length === 0) return { ...disclose(''), total, shortened: 0, omitted: 0, hidden };

  const names = snapshot.names('skill');
  const groups = new Groups(skills);
  const render = (plan: Plan): Omit<Catalog, 'tokens'> => {
    const isComplete = plan.whole === skills.length;
    const described = skills.slice(0, plan.described).map((entry, index) => ({
      entry,
      address: isComplete || index < plan.whole ? names.addressOf(entry) : names.shortestAddressOf(entry),
      description: index < plan.whole ? entry.description : shorten(entry.description, plan.descriptionLength),
    }));
    const named = skills
      .slice(plan.described, plan.named)
      .map((entry) => ({ entry, address: names.shortestAddressOf(entry) }));
    const cut = described.filter(({ entry, description }) => description !== entry.description).length;
    const omitted = skills.length - plan.named;
    const notes = [
      cut > 0 && `${plural(cut, 'description')} shortened.`,
      named.length > 0 && `${plural(named.length, 'skill')} shown by name only.`,
      omitted > 0 && `${plural(omitted, 'skill')} omitted${groups.summary(plan.named, plan.groups)}.`,
      named.length + omitted > 0 && `Find skills with ${howTo.search}.`,
      hidden > 0 && `${plural(hidden, 'hidden skill')} not offered.`,
    ].filter((note) => note !== false);
    const introduction = plan.named > 0 ? `When one fits the task, load it with ${howTo.load()}.` : '';
    const text = RENDERERS[format]({ introduction, described, named, notes });
    return { text, total, shortened: cut + named.length, omitted, hidden };
  };

  // Each name costs a token or more, so a plan with too many can be turned down without rendering it.
  const fits = (plan: Plan): boolean =>
    plan.named <= room.tokens && plan.named <= room.size && room.fits(render(plan).text);
  const plan = choosePlan(skills, featured.length, namesOnly === true, fits);
  const lastWord = RENDERERS[format]({
    introduction: '',
    described: [],
    named: [],
    notes: [`${plural(skills.length, 'skill')} omitted.`],
  });
  const page = plan
    ? render(plan)
    : { text: room.fits(lastWord) ? lastWord : '', total, shortened: 0, omitted: skills.length, hidden };
  return { ...disclose(page.text), ...page };
}

/** The richest plan that fits. Undefined when there is room for none. */
function choosePlan(
  skills: readonly Entry[],
  featured: number,
  namesOnly: boolean,
  fits: (plan: Plan) => boolean,
): Plan | undefined {
  const count = skills.length;
  const bare: Plan = { whole: 0, described: 0, descriptionLength: SHORTEST_DESCRIPTION, named: 0, groups: 0 };
  /** The plan with as much of one measure as fits. */
  const grow = (plan: Plan, measure: keyof Plan, most: number): Plan => ({
    ...plan,
    [measure]: largest(plan[measure], most, (value) => fits({ ...plan, [measure]: value })),
  });

  const kept = namesOnly
    ? 0
    : largest(0, featured, (whole) => fits({ ...bare, whole, described: whole, named: whole }));
  const least = { ...bare, whole: kept, described: kept, named: kept };
  const allNamed = { ...least, named: count };
  if (!fits(allNamed)) {
    if (!fits(least)) return undefined;
    return grow(grow(least, 'groups', MOST_GROUPS), 'named', count - 1);
  }
  if (namesOnly) return allNamed;
  const allDescribed = { ...allNamed, described: count };
  if (!fits(allDescribed)) return grow(allNamed, 'described', count - 1);
  const complete = { ...allDescribed, whole: count };
  if (fits(complete)) return complete;
  return grow(
    allDescribed,
    'descriptionLength',
    skills.reduce((most, skill) => Math.max(most, skill.description.length), 0),
  );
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

/** Counts the omitted skills by plugin, or for loose ones by tier. */
class Groups {
  private positions: [label: string, positions: number[]][] | undefined;

  constructor(private readonly skills: readonly Entry[]) {}

  summary(firstOmitted: number, most: number): string {
    if (most === 0) return '';
    const labelAt = (index: number): string => this.skills[index]?.plugin ?? this.skills[index]?.tier ?? '';
    this.positions ??= [...groupBy(this.skills.keys(), labelAt)];
    const counts = this.positions
      .map(([label, positions]) => ({ label, count: countFrom(positions, firstOmitted) }))
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count || compareText(a.label, b.label));
    const shown = counts.slice(0, most).map(({ label, count }) => `${label} (${formatCount(count)})`);
    const rest = counts.slice(most).map(({ count }) => count);
    if (rest.length > 0) shown.push(`${plural(rest.length, 'more group')} (${formatCount(sum(rest))})`);
    return `: ${shown.join(', ')}`;
  }
}

function countFrom(ascending: readonly number[], first: number): number {
  const start = ascending.findIndex((position) => position >= first);
  return start < 0 ? 0 : ascending.length - start;
}
