import type { Diagnostic } from '../errors/diagnostics.js';
import type { Item } from '../items/item.js';

/** Estimated tokens at each level of disclosure. */
export interface Levels {
  readonly l1: number;
  readonly l2: number;
  readonly l3: number;
}

/** `l1` is its line in a full catalog, `l2` what `load` gives, and `l3` all the text files in its folder. */
export interface SkillStats extends Item, Levels {}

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
}

/** A run loads one step at a time, so its peak cost is `largestStep` rather than `whole`. */
export interface WorkflowStats extends Item {
  readonly steps: number;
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

/** Token costs of the whole library. Each list is sorted largest first. */
export interface Stats {
  /** Over all skills. */
  readonly totals: Levels;
  /** The tokens of the catalog within its budget, which is what L1 really costs. */
  readonly catalog: number;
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
  /** Files that could not be measured, and are left out of every figure. */
  readonly diagnostics: readonly Diagnostic[];
}
