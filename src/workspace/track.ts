import { checkChoice } from '../errors/skillfold-error.js';

export const TRACKS = ['quick', 'standard', 'comprehensive'] as const;
export type Track = (typeof TRACKS)[number];

/** How much a track puts in the context. No track loads L3. */
export interface Loading {
  /** A names-only catalog, and project context as lists. */
  readonly listsOnly: boolean;
  readonly loadsOptional: boolean;
}

export function loadingOf(track: Track = 'standard'): Loading {
  return { listsOnly: checkChoice(track, TRACKS, 'track') === 'quick', loadsOptional: track === 'comprehensive' };
}
