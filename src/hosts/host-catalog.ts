import { Budget } from '../disclosure/budget.js';
import { buildCatalog } from '../disclosure/catalog.js';
import { type CommandHints, shellHints, toolHints } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import type { Catalog } from '../disclosure/fit-catalog.js';
import { offeredSkills } from '../disclosure/offered.js';
import type { Entry } from '../items/item.js';
import { isRecording } from '../usage/log.js';
import { readUsage } from '../usage/read-usage.js';
import { compareText } from '../util/collections.js';
import type { Host } from '../workspace/host.js';
import { findLauncher } from './launcher.js';
import { listingTokens } from './listing-cost.js';
import type { HostView } from './view.js';

// The part of L1 that is in every request of a connected host.

/** What a connection aims to add to a first request at most, with the tools and a suggestion. */
export const TARGET_TOKENS = 3000;
export const SUGGESTION_TOKENS = 620;
const MAX_FAVOURED = 10;
const RECENT = '30d';

/** Hints that name what the host's model really has: our tools where a server is set up, else the shell. */
export function hintsFor(
  { row, connection, snapshot }: HostView,
  shell: { session?: string; repeatsDirs?: boolean } = {},
): CommandHints {
  const program = findLauncher(snapshot.workspace, 'private').words;
  const hints = shellHints({ program, ...shell });
  return connection.tiers.length > 0 ? toolHints(hints, row.toolPrefix) : hints;
}

/** What the catalog may spend on more than names. The user's own `catalogBudget` comes before the target. */
export function catalogTokens({ row, snapshot }: HostView): number {
  const { project, user } = snapshot.workspace;
  return (
    project?.settings.catalogBudget ??
    user?.settings.catalogBudget ??
    TARGET_TOKENS - SUGGESTION_TOKENS - row.toolTokens
  );
}

/** The skills that the host does not list itself. Names may go past the target, since each skill must have its own. */
export async function hostCatalog(
  context: DisclosureContext,
  view: HostView,
  limit: Budget,
  favoured?: readonly Entry[],
): Promise<Catalog> {
  const skills = offeredSkills(context.snapshot);
  const without = skills.filter((skill) => view.lists(skill));
  // Beside a library that the host lists whole, the bundled skills' descriptions would be most of what we cost.
  const namesOnly = without.length > 0 && skills.every((skill) => skill.tier === 'bundled' || view.lists(skill));
  const budget = limit.within(catalogTokens(view) - listingTokens(view, without));
  const catalog = await buildCatalog(context, { budget, without, namesOnly, favoured });
  if (catalog.omitted === 0) return catalog;
  return buildCatalog(context, {
    budget: limit.within(context.snapshot.workspace.settings.catalogBudget),
    without,
    favoured,
    namesOnly: true,
  });
}

/** The catalog with which a session starts. Usage counts only here, so that no text changes under a prompt cache. */
export function openingCatalog(context: DisclosureContext, view: HostView, limit: Budget): Promise<Catalog> {
  const { snapshot } = context;
  const skills = isRecording(snapshot.workspace) ? readUsage(snapshot.workspace, RECENT).skills : undefined;
  const loadsOf = ({ id }: Entry): number => skills?.get(id)?.loads ?? 0;
  const mostLoaded = offeredSkills(snapshot)
    .filter((skill) => loadsOf(skill) > 0 && !view.lists(skill))
    .sort((a, b) => loadsOf(b) - loadsOf(a) || compareText(a.id, b.id));
  return hostCatalog(context, view, limit, mostLoaded.slice(0, MAX_FAVOURED));
}

/** Hosts that cut a server's instructions do so at 2 KB. With the tools, they must stay under 1,500 tokens. */
export const CUT_INSTRUCTIONS = new Budget(560, 2000, 'bytes');

/** The room that a host gives a catalog. */
export function catalogLimit({ catalogBy, hooks, cutsInstructions }: Host): Budget {
  if (catalogBy === 'hook') return new Budget(undefined, hooks?.maxCharacters);
  return cutsInstructions ? CUT_INSTRUCTIONS : new Budget();
}
