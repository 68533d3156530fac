import type { Fact } from '../audit/fact.js';
import type { Catalog } from '../disclosure/fit-catalog.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import type { Item } from '../items/item.js';
import type { SkillUse } from '../usage/read-usage.js';

/** Estimated tokens at each level of disclosure. */
export interface Levels {
  readonly l1: number;
  readonly l2: number;
  readonly l3: number;
}

/** `l1` is its line in a full catalog, `l2` what `load` gives, and `l3` all the text files in its folder. */
export interface SkillStats extends Item, Levels {
  /** What to type for it. That is its id, unless the id alone means another skill. */
  readonly address: string;
  /** The ids of the agents that declare it. */
  readonly requiredBy: readonly string[];
  readonly optionalFor: readonly string[];
  /** With `audit`. */
  readonly license?: string | null;
  readonly facts?: readonly Fact[];
}

export interface PluginStats extends Levels {
  /** Null stands for all the skills that have no plugin. */
  readonly name: string | null;
  readonly skills: number;
}

/** `l1` is its catalog and `l2` its loaded skills. `l3` is those skills' files, which are no part of the activation. */
export interface AgentStats extends Item, Levels {
  /** Its own text, with any notes and its list of templates. */
  readonly instructions: number;
  /** `instructions`, `l1` and `l2` together: what `activate` gives. */
  readonly activation: number;
  /** For comparison: the tokens of its instructions plus the L2 of every skill. */
  readonly everything: number;
  readonly loaded: readonly string[];
  readonly deferred: readonly string[];
  readonly missing: readonly string[];
  /** The ids of the skills that it declares. */
  readonly required: readonly string[];
  readonly optional: readonly string[];
  /** Why `activate` refuses it. Empty if it does not. */
  readonly problems: readonly string[];
}

/** A run loads one step at a time, so its peak cost is `largestStep` rather than `whole`. */
export interface WorkflowStats extends Item {
  readonly steps: number;
  /** The ids of the skills that its steps require. */
  readonly required: readonly string[];
  readonly largestStep: number;
  /** Its instructions and all its steps. */
  readonly whole: number;
}

export interface FileStats {
  /** The id of its skill. */
  readonly skill: string;
  /** The path within the skill, as `read` accepts it. */
  readonly file: string;
  readonly tokens: number;
}

/** What the budget leaves of the catalog. The counts are of skills. */
export interface CatalogFit extends Pick<Catalog, 'shortened' | 'omitted' | 'hidden'> {
  readonly budget: number;
  /** With their whole description. */
  readonly whole: number;
}

export interface HostStats {
  readonly host: string;
  /** What the host's own listing of all these skills would add to each request. */
  readonly ownListing: number;
  /** Whether that listing would have to cut descriptions, or leave skills out. */
  readonly isCut: boolean;
  /** What they add to each request now, with Skillfold's tools. Null where the host is not connected. */
  readonly connected: number | null;
  /** What the descriptions of our agents add to that. */
  readonly agents: number;
  readonly catalogFit: CatalogFit | null;
}

/** Skills that say the same, or nearly. */
export interface Duplicates {
  readonly ids: readonly string[];
  /** Whether their descriptions and instructions are the same, word for word. */
  readonly isExact: boolean;
}

export interface SkillUsage extends SkillUse {
  readonly id: string;
}

export interface UsageStats {
  /** Every skill, the most loaded first. */
  readonly usage: readonly SkillUsage[];
  /** The ids of the skills that were neither loaded nor read. */
  readonly unused: readonly string[];
  /** Those of them that were suggested three times or more, the most suggested first. */
  readonly passedOver: readonly string[];
  /** The time of the first use in the period. Null if there was none. */
  readonly usageFrom: string | null;
  readonly isRecording: boolean;
}

export interface StatsOptions {
  /** Adds what was used in this project. */
  readonly usage?: boolean;
  /** Counts only the usage of this last period, such as `30d`. It implies `usage`. */
  readonly since?: string;
  /** Adds each skill's licence and audit facts. */
  readonly audit?: boolean;
}

/** Token costs of the whole library. Each list is sorted largest first. */
export interface Stats extends Partial<UsageStats> {
  /** Over all skills. */
  readonly totals: Levels;
  /** The tokens of the catalog within its budget, which is what L1 really costs. */
  readonly catalog: number;
  readonly catalogFit: CatalogFit;
  readonly hosts: readonly HostStats[];
  /** By `l2`. */
  readonly skills: readonly SkillStats[];
  /** By `l2`. */
  readonly plugins: readonly PluginStats[];
  /** By `activation`. */
  readonly agents: readonly AgentStats[];
  /** By `whole`. */
  readonly workflows: readonly WorkflowStats[];
  /** The text files of L3. */
  readonly files: readonly FileStats[];
  readonly duplicates: readonly Duplicates[];
  /** Skills that lose to another of the same id. They are in no figure, and nor are the disabled ones. */
  readonly shadowed: readonly Item[];
  readonly disabled: readonly Item[];
  /** Files that could not be measured, and are left out of every figure. */
  readonly diagnostics: readonly Diagnostic[];
}
