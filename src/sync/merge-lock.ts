import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { writeAtomically } from '../core/atomic-write.js';
import { unique } from '../core/collections.js';
import { SkillfoldError } from '../core/errors.js';
import { gitEnvironment } from '../core/git-environment.js';
import { withMutex } from '../core/mutex.js';
import { formatLock, isSameSource, isSameSpec, type Lock, type LockedSource, parseLock } from '../project/lock.js';
import { readSettingsFile } from '../project/settings-file.js';
import { sourcesIn } from '../project/sources.js';
import type { Place } from './run.js';

export interface LockMerge {
  /** The sources whose pin is the other branch's. */
  readonly taken: readonly string[];
  /** Those that both branches changed. Each has one side's pin, which a sync of it will replace. */
  readonly disputed: readonly string[];
}

/** Merges a conflicted lock source by source, from the three versions that git keeps. No source is asked anything. */
export function mergeLock(place: Place): Promise<LockMerge> {
  const { lockFile, settingsFile } = place.scope;
  return withMutex(lockFile, () => {
    const [base = new Map(), ours, theirs] = [1, 2, 3].map((stage) => readStage(place, stage));
    if (!ours || !theirs) {
      throw new SkillfoldError('NOT_FOUND', `git has no merge conflict in ${lockFile}`, {
        hint: 'Run this during the merge or rebase, before `git add`. Otherwise restore the lock from a commit.',
      });
    }
    const configured = sourcesIn(readSettingsFile(settingsFile).settings);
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
    writeAtomically(lockFile, formatLock(merged));
    return result;
  });
}

function readStage({ scope, workspace }: Place, stage: number): Lock | undefined {
  const { status, stdout } = spawnSync('git', ['cat-file', 'blob', `:${stage}:./${basename(scope.lockFile)}`], {
    cwd: scope.folder,
    env: gitEnvironment(workspace.variables),
    encoding: 'utf8',
    maxBuffer: workspace.settings.limits.sourceBytes,
  });
  return status === 0 ? parseLock(() => stdout, scope.lockFile) : undefined;
}
