import { join } from 'node:path';
import { unlockedSources } from '../../sources/drift.js';
import { abandonedSources, remoteSources } from '../pipeline/configured-sources.js';
import { isInPlace } from '../pipeline/installed.js';
import { pathsOf, planSource } from '../pipeline/plan.js';
import { SyncRun, type SyncTarget } from '../pipeline/sync-run.js';

export interface VerifyProblem {
  readonly source: string;
  /**
   * `modified` and `added` are local edits. `outdated` is a file of another version, or with the wrong
   * executable bit. `unlocked` is a source on which registry.yaml and the lock disagree.
   */
  readonly problem: 'modified' | 'added' | 'missing' | 'outdated' | 'unlocked';
  readonly path: string;
}

export interface Verification {
  readonly ok: boolean;
  /** How many files the lock pins. */
  readonly files: number;
  readonly problems: readonly VerifyProblem[];
}

/** Hashes every installed file and compares it with the lock. Needs no network, and changes nothing. */
export function verify(target: SyncTarget): Promise<Verification> {
  return SyncRun.with(target, {}, async (run) => {
    const { settings, lock } = run.readFiles();
    const remotes = remoteSources(run, settings);
    const unlocked = [...unlockedSources(remotes, lock), ...abandonedSources(run, settings, lock)];
    const problems = unlocked.map(
      (source): VerifyProblem => ({ source, problem: 'unlocked', path: run.scope.lockFile }),
    );
    let files = 0;
    for (const { name } of remotes) {
      const locked = lock.get(name);
      if (!locked) continue;
      files += locked.files.size;
      const { copy, previous } = planSource(run.layout, name, locked, locked);
      for (const path of pathsOf(locked.files, copy.files).sort()) {
        const [installed, wanted] = [copy.files.get(path), locked.files.get(path)];
        if (isInPlace(installed, wanted)) continue;
        const edit = wanted ? 'modified' : 'added';
        const problem = installed ? (previous.files.has(path) ? 'outdated' : edit) : 'missing';
        problems.push({ source: name, problem, path: join(run.layout.installed(name), path) });
      }
    }
    return { ok: problems.length === 0, files, problems };
  });
}
