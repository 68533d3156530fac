import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { areSimilar, sketchOf, slotsOf } from '../search/near-copies.js';
import { skillTextOnDisk } from '../search/skill-text.js';
import { wordsOf } from '../text/words.js';
import { sha256 } from '../util/sha256.js';
import type { Duplicates } from './shapes.js';

interface Group {
  readonly slots: Uint32Array;
  readonly digests: Set<string>;
  readonly ids: string[];
}

/** Groups the skills that search would take for copies of each other. Names do not count. */
export function findDuplicates(snapshot: Snapshot, skills: readonly Entry[]): Duplicates[] {
  const groups: Group[] = [];
  for (const skill of skills) {
    const words = wordsOf(`${skill.description}\n${skillTextOnDisk(snapshot, skill).body() ?? ''}`);
    const slots = slotsOf(sketchOf(words));
    let group = groups.find((other) => areSimilar(other.slots, slots));
    if (!group) {
      group = { slots, digests: new Set(), ids: [] };
      groups.push(group);
    }
    group.ids.push(skill.id);
    group.digests.add(sha256(words.join(' ')));
  }
  return groups.filter(({ ids }) => ids.length > 1).map(({ ids, digests }) => ({ ids, isExact: digests.size === 1 }));
}
