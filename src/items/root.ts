import type { Diagnostic } from '../errors/diagnostics.js';
import type { ItemFilter } from './filter.js';
import type { Tier } from './item.js';
import type { Kind } from './kinds.js';

/** A folder that is searched for items. */
export interface Root {
  readonly path: string;
  readonly tier: Tier;
  /** The kind that it is the folder for. A `bundle` is a plugin, a marketplace or any folder of skills. */
  readonly holds: Kind | 'bundle';
  /** The plugin of its items, where no manifest names one. */
  readonly plugin?: string;
  readonly source?: string;
  /** The package of a monorepo that it belongs to. Without `plugin`, that only gives its items a second id. */
  readonly packageName?: string;
  /** For a source that is read in place. */
  readonly filter?: ItemFilter;
  /** For a remote source: its installed copy, and the receipt for that. */
  readonly installed?: { readonly folder: string; readonly receipt: string };
  /** It is the top of a repository, although it has no `.git` to show that. */
  readonly isRepository?: boolean;
  /** Look only in these of its folders, as if it had no others. */
  readonly folders?: readonly string[];
  /** Paths of the items to take where there are several copies. */
  readonly prefer?: readonly string[];
  /** For a plugin that a host has installed: its entry in the marketplace. Only that entry's items count. */
  readonly listing?: ListedPaths & { readonly isPartial: boolean };
}

/** What a manifest lists, as it writes the paths. A part that it does not mention is absent. */
export type ListedPaths = { readonly [Part in 'skills' | 'agents' | 'commands']?: readonly string[] };

export interface FoundRoots {
  readonly roots: readonly Root[];
  readonly diagnostics: readonly Diagnostic[];
  /** The main files of items that are still installed, although the lock no longer holds them. */
  readonly withdrawn?: readonly string[];
}
