import type { Diagnostic } from '../errors/diagnostics.js';
import type { ItemFilter } from './filter.js';
import type { Kind, Tier } from './item.js';

/** A folder that is searched for items. */
export interface Root {
  readonly path: string;
  readonly tier: Tier;
  /** The kind that it is the folder for. A `bundle` is a plugin, a marketplace or any folder of skills. */
  readonly holds: Kind | 'bundle';
  /** The plugin of its items, where no manifest names one. */
  readonly plugin?: string;
  readonly source?: string;
  /** For a source that is read in place. */
  readonly filter?: ItemFilter;
}

export interface FoundRoots {
  readonly roots: readonly Root[];
  readonly diagnostics: readonly Diagnostic[];
}
