import { SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { withMutex } from '../../fs/mutex.js';
import { sourcesIn } from '../../sources/config.js';
import { formatLock, isSameSource, isSameSpec, type LockedSource } from '../../sources/lock.js';
import { unique } from '../../util/collections.js';
import { BASELINE, readSettingsWithBaseline } from '../../workspace/baseline.js';
import type { SyncTarget } from '../pipeline/sync-run.js';
import { lockInGit } from './lock-in-git.js';

export interface LockMerge {
  /** The sources whose pin is the other branch's. */
  readonly taken: readonly string[];
  /** Those that both branches changed. Each has one side's pin, which a sync of it will replace. */
  readonly disputed: readonly string[];
}

/** Merges a conflicted lock source by source, from the three versions that git keeps. No source is asked anything. */
export function mergeLock(target: SyncTarget): Promise<LockMerge> {
  const { lockFile, guard } = target.scope;
  return withMutex(lockFile, guard, async () => {
    const [base = new Map(), ours, theirs] = await Promise.all(
      [1, 2, 3].map((stage) => lockInGit(target, `:${stage}`)),
    );
    if (!ours || !theirs) {
      throw new SkillfoldError('NOT_FOUND', `git has no merge conflict in ${lockFile}`, {
        hint: 'Run this during the merge or rebase, before `git add`. Otherwise restore the lock from a commit.',
      });
    }
    const baseline =
      [theirs, ours].map((lock) => lock.get(BASELINE)).find((side) => !isSameSource(side, base.get(BASELINE))) ??
      ours.get(BASELINE);
    const { settings } = readSettingsWithBaseline(target.scope, { pinned: baseline });
    const configured = [
      ...sourcesIn(settings),
      ...(settings.extends ? [{ name: BASELINE, from: settings.extends.from }] : []),
    ];
    const merged = new Map<string, LockedSource>();
    const result = { taken: [] as string[], disputed: [] as string[] };
    for (const name of unique([...ours.keys(), ...theirs.keys()])) {
      const [old, mine, other] = [base, ours, theirs].map((lock) => lock.get(name));
      const changed = [mine, other].filter((side) => !isSameSource(side, old));
      const config = configured.find((source) => source.name === name);
      // registry.yaml has been resolved, and so has the last word on what is wanted.
      const chosen =
        config && ([...changed, mine, other].find((side) => side && isSameSpec(side, config)) ?? mine ?? other);
      if (!chosen) continue;
      merged.set(name, chosen);
      if (!isSameSource(chosen, mine)) result.taken.push(name);
      if (!isSameSpec(chosen, config) || (changed.length === 2 && !isSameSource(mine, other)))
        result.disputed.push(name);
    }
    writeAtomically(lockFile, formatLock(merged), guard);
    return result;
  });
}
