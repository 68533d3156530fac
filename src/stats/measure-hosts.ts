import type { Catalog } from '../disclosure/fit-catalog.js';
import { agentTokens, deliveryOf } from '../hosts/delivery.js';
import { catalogLimit, catalogTokens, hintsFor, hostCatalog } from '../hosts/host-catalog.js';
import { listingTokens, uncutTokens } from '../hosts/listing-cost.js';
import { type HostView, openView } from '../hosts/view.js';
import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { HOST_NAMES } from '../workspace/host-table.js';
import type { CatalogFit, HostStats } from './shapes.js';

/** For each host whose listing is known: what that listing would cost, and what a connection costs instead. */
export async function measureHosts(snapshot: Snapshot): Promise<HostStats[]> {
  const views = await Promise.all(HOST_NAMES.map((host) => openView(host, snapshot)));
  // Only the hosts with hooks have had their listings measured, so the others are named only when connected.
  return Promise.all(views.filter(({ row, connection }) => row.hooks || connection.tiers.length > 0).map(measureHost));
}

export function fitOf({ total, shortened, omitted, hidden }: Catalog, budget: number): CatalogFit {
  return { budget, whole: total - shortened - omitted - hidden, shortened, omitted, hidden };
}

async function measureHost(view: HostView): Promise<HostStats> {
  const { name: host, row, snapshot, connection } = view;
  const { listing } = row;
  const isCut = (some: readonly Entry[]): boolean =>
    uncutTokens(listing, some) > (listing.maxTokens ?? Number.POSITIVE_INFINITY);
  const skills = snapshot.winners('skill').filter(({ hidden }) => !hidden || !listing.hidesHidden);
  const own = { host, ownListing: listingTokens(view.with({ isListingOff: false }), skills), isCut: isCut(skills) };
  if (connection.tiers.length === 0) return { ...own, connected: null, agents: 0, catalogFit: null };

  const agents = agentTokens(view);
  const fit = fitOf(
    await hostCatalog({ snapshot, hints: hintsFor(view) }, view, catalogLimit(row)),
    catalogTokens(view),
  );
  const listed = skills.filter((skill) => view.lists(skill));
  const part = connection.isListingOff || isCut(listed) ? 'shortened' : 'whole';
  const catalogFit = { ...fit, [part]: fit[part] + listed.length };
  return { ...own, connected: (await deliveryOf(view)).tokensAfter - agents, agents, catalogFit };
}
