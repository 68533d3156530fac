import type { Entry } from '../items/item.js';
import { compareText, groupBy, once, sum, unique } from '../util/collections.js';
import { formatCount, plural, shorten } from '../util/wording.js';
import type { Budget } from './budget.js';
import { type CatalogFormat, RENDERERS } from './catalog-formats.js';
import { byCatalogPriority, chooseLayout, MIN_LENGTH, type PageLayout } from './catalog-layout.js';
import type { DisclosureContext } from './context.js';
import { type Disclosure, disclose } from './disclosure.js';
import { keywordsOf } from './keywords.js';
import { isOffered } from './offered.js';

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
  /** Given in full before any other, once every skill has its name. */
  readonly favoured?: readonly Entry[];
  /** Skills that the reader has already. */
  readonly without?: readonly Entry[];
  /** Nothing but names, however much room there is. */
  readonly namesOnly?: boolean;
}

/** The first turn deals this many keywords, since a line costs about as much as two. */
const FIRST_KEYWORDS = 2;
const MAX_KEYWORDS = 24;
/** A description with no keywords is given as prose from this turn on. */
const FIRST_PROSE_TURN = 4;
const OPENER =
  /^(?:(?:use|invoke) (?:this )?(?:skill )?|this skill (?:should|must) be used )(?:when(?:ever)?|for|to|if) (?:(?:the |a )?users? (?:asks?|wants?|needs?) (?:to |for )?|you need to |asked to )?/i;

/** Shortens descriptions, then keeps only names, then leaves skills out. A note says what was cut. */
export function fitCatalog({ snapshot, hints }: DisclosureContext, request: CatalogRequest): Catalog {
  const { budget, format = 'markdown', featured = [], favoured = [], without = [], namesOnly = false } = request;
  const placed = new Set([...featured, ...without]);
  const others = snapshot.winners('skill').filter((entry) => !placed.has(entry));
  const offered = others.filter((entry) => isOffered(entry, snapshot));
  const skills = [...featured, ...offered];
  const total = featured.length + others.length;
  const hidden = total - skills.length;
  if (skills.length === 0) return { ...disclose(''), total, shortened: 0, omitted: 0, hidden };

  const names = snapshot.names('skill');
  const first = favoured.filter((entry) => offered.includes(entry));
  const byClaim = unique([...featured, ...first, ...byCatalogPriority(offered)]);
  const places = new Map(skills.map((entry, index) => [entry, index]));
  const keywords = once(() => keywordsOf(skills));
  const groups = new Groups(byClaim);
  const describe = (entry: Entry, rank: number, { whole, length, turns }: PageLayout): string | undefined => {
    if (rank < whole) return entry.description;
    if (length > 0) return cut(entry.description, length);
    const dealt = Math.floor(turns / skills.length) + Number(rank < turns % skills.length);
    const own = dealt > 0 ? (keywords().get(entry) ?? []) : [];
    if (own.length > 0) return own.slice(0, FIRST_KEYWORDS + dealt - 1).join(' ');
    return dealt >= FIRST_PROSE_TURN ? cut(entry.description, MIN_LENGTH) : undefined;
  };
  const render = (layout: PageLayout): Omit<Catalog, 'tokens'> => {
    const lines = byClaim
      .slice(0, layout.named)
      .map((entry, rank) => ({
        entry,
        address: rank < layout.whole ? names.addressOf(entry) : names.shortestAddressOf(entry),
        description: describe(entry, rank, layout),
      }))
      .sort((a, b) => (places.get(a.entry) ?? 0) - (places.get(b.entry) ?? 0));
    const described = lines.flatMap(({ description, ...line }) =>
      description === undefined ? [] : { ...line, description },
    );
    const named = lines.filter(({ description }) => description === undefined);
    const shortened = described.filter(({ entry, description }) => description !== entry.description).length;
    const omitted = skills.length - layout.named;
    const asKeywords = layout.turns > 0 && described.some(({ entry }) => keywords().get(entry)?.length);
    const notes = [
      shortened > 0 && `${plural(shortened, 'description')} shortened${asKeywords ? ' to keywords' : ''}.`,
      named.length > 0 && `${plural(named.length, 'skill')} shown by name only.`,
      omitted > 0 && `${plural(omitted, 'skill')} omitted${groups.summary(layout.named, layout.groups)}.`,
      (named.length + omitted > 0 || asKeywords) && `Find skills with ${hints.search}.`,
      hidden > 0 && `${plural(hidden, 'hidden skill')} not offered.`,
    ].filter((note) => note !== false);
    const introduction = layout.named > 0 ? `When one fits the task, load it with ${hints.load()}.` : '';
    const text = RENDERERS[format]({ introduction, described, named, notes });
    return { text, total, shortened: shortened + named.length, omitted, hidden };
  };

  // Each name costs a token or more, so a layout with too many can be turned down without rendering it.
  const fits = (layout: PageLayout): boolean =>
    layout.named <= budget.tokens && layout.named <= budget.size && budget.fits(render(layout).text);
  const most = (): { turns: number; length: number; hasKeywords: boolean } => ({
    hasKeywords: skills.filter((skill) => keywords().get(skill)?.length).length > skills.length / 2,
    turns: skills.length * MAX_KEYWORDS,
    length: skills.reduce((longest, skill) => Math.max(longest, skill.description.length), 0),
  });
  const layout = chooseLayout({
    count: skills.length,
    featured: featured.length,
    favoured: first.length,
    namesOnly,
    most,
    fits,
  });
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

/** Where there is no room for all of it, an opening such as "Use when asked to" goes first. */
function cut(description: string, length: number): string {
  return description.length <= length ? description : shorten(description.replace(OPENER, ''), length);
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
