// What a host's own list of skills costs.

import type { Entry } from '../items/item.js';
import { countTokens } from '../text/tokens/count.js';
import type { Listing } from '../workspace/host.js';
import type { HostView } from './view.js';

/** An estimate of what the host's own listing of these skills costs, as it is set up. */
export function listingTokens({ row, connection }: HostView, skills: readonly Entry[]): number {
  const names = uncutTokens({ ...row.listing, givesDescriptions: false }, skills);
  if (connection.isListingOff) return names;
  const { maxTokens = Number.POSITIVE_INFINITY, drops } = row.listing;
  return Math.max(drops ? 0 : names, Math.min(maxTokens, uncutTokens(row.listing, skills)));
}

export function uncutTokens(
  { givesDescriptions, tokensPerSkill }: Pick<Listing, 'givesDescriptions' | 'tokensPerSkill'>,
  skills: readonly Entry[],
): number {
  const lines = skills.map(({ name, description }) => (givesDescriptions ? `${name}: ${description}` : name));
  return countTokens(lines.join('\n')) + tokensPerSkill * skills.length;
}

/** Whether the host would leave some of these skills out. */
export function dropsSome(
  { drops, maxTokens = Number.POSITIVE_INFINITY, tokensPerSkill }: Listing,
  skills: readonly Entry[],
): boolean {
  return (
    drops === true &&
    uncutTokens({ givesDescriptions: false, tokensPerSkill: tokensPerSkill / 2 }, skills) > maxTokens * 0.8
  );
}
