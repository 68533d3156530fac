import { memoize } from '../cache/memo.js';
import { checkChoice, SkillfoldError } from '../errors/skillfold-error.js';
import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { compareText, groupBy, sum } from '../util/collections.js';
import { formatCount, plural, shorten } from '../util/wording.js';
import { Budget, checkBudget } from './budget.js';
import { CATALOG_FORMATS, type CatalogFormat, RENDERERS } from './catalog-formats.js';
import type { DisclosureContext } from './context.js';
import { type Disclosure, disclose } from './disclosure.js';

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
  readonly budget: Budget;
  readonly format?: CatalogFormat;
  /** Shown first and in full, while there is room for that. */
  readonly featured?: readonly Entry[];
  /** Skills that the reader has already. */
  readonly without?: readonly Entry[];
  /** Nothing but names, however much room there is. */
  readonly namesOnly?: boolean;
}

/** One way to fill the page. Skills are in order of precedence, so the project's are the last to go. */
interface PageLayout {
  readonly whole: number;
  /** How many have a description, the whole ones included. */
  readonly described: number;
  readonly descriptionLength: number;
  /** How many are named, the described ones included. */
  readonly named: number;
  readonly groups: number;
}

/** Shorter than this, a description says less than the name does. */
const MIN_DESCRIPTION_LENGTH = 32;
const MAX_GROUPS = 60;

export async function catalog(
  context: DisclosureContext,
  { budget, full, format }: CatalogOptions = {},
): Promise<Catalog> {
  if (full && budget !== undefined) {
    throw new SkillfoldError('USAGE', 'a full catalog has no budget', { hint: 'Give either a budget or full.' });
  }
  if (format !== undefined) checkChoice(format, CATALOG_FORMATS, 'format');
  const tokens = full ? undefined : (checkBudget(budget) ?? context.snapshot.workspace.settings.catalogBudget);
  return giveCatalog(context, { budget: new Budget(tokens), format });
}

/** Builds the catalog, and enters it in the session's ledger. */
export async function giveCatalog(context: DisclosureContext, request: CatalogRequest): Promise<Catalog> {
  const result = await buildCatalog(context, request);
  context.ledger?.record('catalog', 'catalog', result);
  return result;
}

export function isOffered(entry: Entry, { workspace }: Snapshot): boolean {
  return !entry.hidden || workspace.settings.showHidden === true;
}

export function offeredSkills(snapshot: Snapshot): Entry[] {
  return snapshot.winners('skill').filter((entry) => isOffered(entry, snapshot));
}

/** L1. Finding what fits takes dozens of tries, so the answer is kept for as long as the snapshot is the same. */
export async function buildCatalog(context: DisclosureContext, request: CatalogRequest): Promise<Catalog> {
  const { snapshot, hints } = context;
  const { cacheFolder, settings } = snapshot.workspace;
  if (request.budget.isUnlimited) return fitCatalog(context, request);
  const lists = [request.featured, request.without].map((entries) => entries?.map(({ id, path }) => [id, path]));
  // A session's id is part of this hint. Sessions share one cached catalog, and each puts its own id in.
  const load = hints.load();
  const inputs = [
    'catalog',
    snapshot.roots,
    { ...request, featured: lists[0], without: lists[1] },
    hints.search,
    settings.showHidden,
  ];
  const fit = async (): Promise<{ load: string; catalog: Catalog }> => ({
    load,
    catalog: fitCatalog(context, request),
  });
  const kept = await memoize(cacheFolder, [...inputs, load.length], fit, { revision: snapshot.revision });
  if (kept.load === load) return kept.catalog;
  const text = kept.catalog.text.replace(kept.load, () => load);
  return request.budget.fits(text) ? { ...kept.catalog, ...disclose(text) } : fitCatalog(context, request);
}

/** Gives way in stages until it fits, and always says how. */
function fitCatalog({ snapshot, hints }: DisclosureContext, request: CatalogRequest): Catalog {
  const { budget, format = 'markdown', featured = [], without = [], namesOnly } = request;
  const placed = new Set([...featured, ...without]);
  const others = snapshot.winners('skill').filter((entry) => !placed.has(entry));
  const skills = [...featured, ...others.filter((entry) => isOffered(entry, snapshot))];
  const total = featured.length + others.length;
  const hidden = total - skills.length;
  if (skills.length === 0) return { ...disclose(''), total, shortened: 0, omitted: 0, hidden };

  const names = snapshot.names('skill');
  const groups = new Groups(skills);
  const render = (layout: PageLayout): Omit<Catalog, 'tokens'> => {
    const isComplete = layout.whole === skills.length;
    const described = skills.slice(0, layout.described).map((entry, index) => ({
      entry,
      address: isComplete || index < layout.whole ? names.addressOf(entry) : names.shortestAddressOf(entry),
      description: index < layout.whole ? entry.description : shorten(entry.description, layout.descriptionLength),
    }));
    const named = skills
      .slice(layout.described, layout.named)
      .map((entry) => ({ entry, address: names.shortestAddressOf(entry) }));
    const cut = described.filter(({ entry, description }) => description !== entry.description).length;
    const omitted = skills.length - layout.named;
    const notes = [
      cut > 0 && `${plural(cut, 'description')} shortened.`,
      named.length > 0 && `${plural(named.length, 'skill')} shown by name only.`,
      omitted > 0 && `${plural(omitted, 'skill')} omitted${groups.summary(layout.named, layout.groups)}.`,
      named.length + omitted > 0 && `Find skills with ${hints.search}.`,
      hidden > 0 && `${plural(hidden, 'hidden skill')} not offered.`,
    ].filter((note) => note !== false);
    const introduction = layout.named > 0 ? `When one fits the task, load it with ${hints.load()}.` : '';
    const text = RENDERERS[format]({ introduction, described, named, notes });
    return { text, total, shortened: cut + named.length, omitted, hidden };
  };

  // Each name costs a token or more, so a layout with too many can be turned down without rendering it.
  const fits = (layout: PageLayout): boolean =>
    layout.named <= budget.tokens && layout.named <= budget.size && budget.fits(render(layout).text);
  const layout = chooseLayout(skills, featured.length, namesOnly === true, fits);
  const lastWord = RENDERERS[format]({
    introduction: '',
    described: [],
    named: [],
    notes: [`${plural(skills.length, 'skill')} omitted.`],
  });
  const page = layout
    ? render(layout)
    : { text: budget.fits(lastWord) ? lastWord : '', total, shortened: 0, omitted: skills.length, hidden };
  return { ...disclose(page.text), ...page };
}

/** The richest layout that fits. Undefined when there is room for none. */
function chooseLayout(
  skills: readonly Entry[],
  featured: number,
  namesOnly: boolean,
  fits: (layout: PageLayout) => boolean,
): PageLayout | undefined {
  const count = skills.length;
  const bare: PageLayout = { whole: 0, described: 0, descriptionLength: MIN_DESCRIPTION_LENGTH, named: 0, groups: 0 };
  /** The layout with as much of one measure as fits. */
  const grow = (layout: PageLayout, measure: keyof PageLayout, most: number): PageLayout => ({
    ...layout,
    [measure]: largest(layout[measure], most, (value) => fits({ ...layout, [measure]: value })),
  });

  const kept = namesOnly
    ? 0
    : largest(0, featured, (whole) => fits({ ...bare, whole, described: whole, named: whole }));
  const least = { ...bare, whole: kept, described: kept, named: kept };
  const allNamed = { ...least, named: count };
  if (!fits(allNamed)) {
    if (!fits(least)) return undefined;
    return grow(grow(least, 'groups', MAX_GROUPS), 'named', count - 1);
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
