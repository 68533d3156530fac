import { existsSync } from 'node:fs';
import { fileError, SkillfoldError } from '../../errors/skillfold-error.js';
import type { SourceConfig } from '../../sources/config.js';
import { sourcesIn } from '../../sources/config.js';
import { unlockedSources } from '../../sources/drift.js';
import type { LockedSource } from '../../sources/lock.js';
import { isSameSource } from '../../sources/lock.js';
import { readSettingsFile } from '../../workspace/settings-file.js';
import {
  abandonedSources,
  isFolderSource,
  remoteSources,
  remoteSpec,
  unknownSource,
} from '../pipeline/configured-sources.js';
import { contentViolations, pinViolations, refuseViolations, unreviewed } from '../pipeline/enforce.js';
import { fetchBaseline, requireBaseline } from '../pipeline/fetch-baseline.js';
import { moveGoal, removalGoal, updateGoal } from '../pipeline/goals.js';
import { obtainLocked } from '../pipeline/obtain.js';
import { type ChangeOptions, type Goal, reconcile } from '../pipeline/reconcile.js';
import type { SyncReport } from '../pipeline/report.js';
import { SyncRun, type SyncRunOptions, type SyncTarget } from '../pipeline/sync-run.js';

export interface SyncOptions extends ChangeOptions, SyncRunOptions {
  /** Only these sources. Defaults to all. */
  readonly sources?: readonly string[];
  /** Move the one source that is named to exactly this tag, commit or release. */
  readonly to?: string;
  /** Record in the lock that what the updates gain was reviewed. */
  readonly accept?: boolean;
}

export interface InstallOptions extends ChangeOptions, Pick<SyncRunOptions, 'onProgress'> {
  /** Use only the store. */
  readonly offline?: boolean;
}

/** Asks each source what changed, installs that, and rewrites the lock. */
export function sync(target: SyncTarget, options: SyncOptions = {}): Promise<SyncReport> {
  return SyncRun.with(target, options, async (run) => {
    await fetchBaseline(run, !options.sources?.length);
    const { settings, lock } = run.readFiles();
    const abandoned = abandonedSources(run, settings, lock);
    if (!options.force && !options.sources?.length) refuseUnintendedRemoval(run, abandoned);
    const { sources = [], to, force, accept } = options;
    const remotes = remoteSources(run, settings);
    if (
      to !== undefined &&
      (sources.length !== 1 ||
        sourcesIn(settings).some((config) => config.name === sources[0] && isFolderSource(run, config)))
    )
      throw new SkillfoldError('USAGE', 'a move needs the name of one remote source', {
        hint: 'Run `skillfold sync NAME --to REF`.',
      });
    const goalOf = (config: SourceConfig): Goal =>
      to !== undefined && config.name === sources[0]
        ? moveGoal(run, config, lock, { force, accept, to })
        : updateGoal(run, config, lock, { force, accept });
    const goals = [...remotes.map(goalOf), ...abandoned.map((name) => removalGoal(run, name))];
    const known = [...new Set([...sourcesIn(settings), ...goals].map(({ name }) => name))];

    for (const name of sources) if (!known.includes(name)) throw unknownSource(name, known);
    return reconcile(run, sources.length > 0 ? goals.filter(({ name }) => sources.includes(name)) : goals, options);
  });
}

/** Reproduces the lock exactly, and never writes it. */
export function install(target: SyncTarget, options: InstallOptions = {}): Promise<SyncReport> {
  return SyncRun.with(target, options, (run) => {
    const { settings, lock } = run.readFiles();
    requireBaseline(settings, run.scope);
    const remotes = remoteSources(run, settings);
    const abandoned = abandonedSources(run, settings, lock);
    const disputed = [...unlockedSources(remotes, lock), ...abandoned.filter((name) => lock.has(name))];
    if (disputed.length > 0) {
      throw new SkillfoldError(
        'LOCK_MISMATCH',
        `${run.scope.lockFile} does not match registry.yaml for ${disputed.join(', ')}`,
        {
          hint: `Run ${run.command(`sync ${disputed.join(' ')}`)}, which leaves the other sources as they are pinned. To roll back instead, restore registry.yaml from the same commit as the lock.`,
          candidates: disputed,
        },
      );
    }

    const goals = [
      ...remotes.map((config) => ({
        name: config.name,
        async obtain() {
          refuseViolations(pinViolations(run, config, lock.get(config.name) as LockedSource));
          const locked = await obtainLocked(run, config, remoteSpec(run, config), lock, options.offline);
          refuseViolations([...contentViolations(run, locked), ...unreviewed(run, locked)]);
          return locked;
        },
      })),
      ...abandoned.map((name) => removalGoal(run, name)),
    ].map(
      (goal): Goal => ({ ...goal, stillApplies: (_, now) => isSameSource(now.get(goal.name), lock.get(goal.name)) }),
    );
    return reconcile(run, goals, options);
  });
}

/** A registry.yaml that is gone, or has a mistyped key, has not asked for its sources to be removed. */
function refuseUnintendedRemoval({ scope }: SyncRun, abandoned: readonly string[]): void {
  if (abandoned.length === 0) return;
  const doubt = existsSync(scope.settingsFile) ? readSettingsFile(scope).diagnostics[0]?.message : 'it is missing';
  if (doubt === undefined) return;
  throw fileError('LOCK_MISMATCH', `${doubt}, and a sync would remove ${abandoned.join(', ')}`, {
    path: scope.settingsFile,
    hint: 'Mend the file. If they are meant to go, use --force.',
  });
}
