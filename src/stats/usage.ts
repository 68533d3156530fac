import type { Item } from '../items/item.js';
import type { SkillUse, UsageRecord } from '../usage/read-usage.js';
import { append, compareText } from '../util/collections.js';
import type { SkillStats, Stats, UsageStats } from './shapes.js';

const OFTEN = 3;
const NEVER: SkillUse = { suggested: 0, loads: 0, reads: 0, lastUsed: null };

export function summariseUsage({ isOn, from, skills: used }: UsageRecord, skills: readonly SkillStats[]): UsageStats {
  // Among equals, the one whose description costs most comes first, as the first to prune.
  const usage = skills
    .toSorted((a, b) => b.l1 - a.l1 || compareText(a.id, b.id))
    .map(({ id }) => ({ id, ...(used.get(id) ?? NEVER) }))
    .sort((a, b) => b.loads - a.loads || b.suggested - a.suggested);
  const unused = usage.filter(({ lastUsed }) => lastUsed === null);
  return {
    usage,
    unused: unused.map(({ id }) => id),
    passedOver: unused.filter(({ suggested }) => suggested >= OFTEN).map(({ id }) => id),
    usageFrom: from,
    isRecording: isOn,
  };
}

/** The agents and workflows that require each skill. Disabling that skill would break them. */
export function dependentsOf({ agents, workflows }: Stats): Map<string, Item[]> {
  const bySkill = new Map<string, Item[]>();
  for (const item of [...agents, ...workflows]) for (const id of item.required) append(bySkill, id, item);
  return bySkill;
}
