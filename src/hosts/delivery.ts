import { isOffered } from '../disclosure/offered.js';
import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { readDocument } from '../text/frontmatter/read.js';
import { flag } from '../text/schemas.js';
import { countTokens } from '../text/tokens/count.js';
import { sum } from '../util/collections.js';
import { catalogLimit, catalogTokens, hintsFor, hostCatalog } from './host-catalog.js';
import { dropsSome, listingTokens, uncutTokens } from './listing-cost.js';
import { hostedAgents } from './stubs/agents.js';
import type { HostView } from './view.js';

/** What a host's model gets in the first request of a session. The tokens are estimates. */
export interface Delivery {
  /** How many skills it is told of by the host itself, and by our catalog. */
  readonly listedByHost: number;
  readonly listedByUs: number;
  /** Skills that our catalog has no room to name. Search and suggestions still find them. */
  readonly omitted: number;
  /** Our agents that it can start. */
  readonly agents: number;
  /** Whether the host's own listing is switched off, or cut down to names. */
  readonly isListingOff: boolean;
  /** What skills cost with no connection. */
  readonly tokensBefore: number;
  /** What they cost with it, with our tools and agents. A suggestion adds to that. */
  readonly tokensAfter: number;
}

/** A listing that costs only this much more than ours is not worth a change to the user's settings. */
const MARGIN_TOKENS = 300;
const TOKENS_PER_AGENT = 12;

export async function deliveryOf(view: HostView): Promise<Delivery> {
  const { snapshot, row, connection } = view;
  const catalog = await hostCatalog({ snapshot, hints: hintsFor(view) }, view, catalogLimit(row));
  const [before, after] = [listedBy(unconnected(view)), listedBy(view)];

  return {
    listedByHost: after.length,
    listedByUs: catalog.total - catalog.hidden - catalog.omitted,
    omitted: catalog.omitted,
    agents: row.hooks ? hostedAgents(view).length : 0,
    isListingOff: connection.isListingOff || after.length < before.length,
    tokensBefore: listingTokens(unconnected(view), before),
    tokensAfter: listingTokens(view, after) + catalog.tokens + row.toolTokens + agentTokens(view),
  };
}

/** What the host spends in each request on describing our agents. */
export function agentTokens(view: HostView): number {
  const agents = view.row.hooks ? hostedAgents(view) : [];
  return sum(agents.map(({ name, description }) => countTokens(`${name} ${description}`) + TOKENS_PER_AGENT));
}

/** Why the host's own listing should be switched off. Undefined where it does well. */
export function faultOfListing(connected: HostView): string | undefined {
  const view = unconnected(connected);
  const { listing } = view.row;
  const skills = listedBy(view);
  if (dropsSome(listing, skills)) return 'it leaves skills out';
  const ours = Math.min(uncutTokens({ givesDescriptions: true, tokensPerSkill: 1 }, skills), catalogTokens(view));
  if (listingTokens(view, skills) > ours + MARGIN_TOKENS) return 'it costs more than ours';
  return skills.some((skill) => skill.hidden && isUserOnly(view.snapshot, skill))
    ? 'it offers skills that only you may start'
    : undefined;
}

export function unconnected(view: HostView): HostView {
  return view.with({ isListingOff: false, ignoredFolders: [] });
}

/** A host lists a skill in its own folders even when Skillfold has it disabled. */
export function listedBy(view: HostView): Entry[] {
  return [...view.snapshot.winners('skill'), ...view.snapshot.withheld('skill')].filter((skill) => view.lists(skill));
}

/** A skill may also be hidden by a host's own settings, which that host honours. */
function isUserOnly(snapshot: Snapshot, skill: Entry): boolean {
  try {
    return (
      !isOffered(skill, snapshot) &&
      flag.safeParse(readDocument(skill.path, snapshot.guardOf(skill)).data['disable-model-invocation']).data === true
    );
  } catch {
    return false;
  }
}
