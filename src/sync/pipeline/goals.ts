import { didYouMean, nearNames } from '../../errors/near-names.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { namesIn } from '../../fs/paths.js';
import { type SourceConfig, sourcesIn, specOf } from '../../sources/config.js';
import { BUNDLED_SOURCE, isSameSpec, type Lock, type LockedSource } from '../../sources/lock.js';
import { unique } from '../../util/collections.js';
import { plural } from '../../util/wording.js';
import { type SettingsFile, sourceNameProblem } from '../../workspace/settings-file.js';
import type { RemoteSpec } from '../backends/table.js';
import { obtainLatest } from './obtain.js';
import type { Goal } from './reconcile.js';
import type { SyncRun } from './sync-run.js';

/** The sources that are installed and locked. One that cannot be parsed counts, so that it fails and is not removed. */
export function remoteSources(run: SyncRun, settings: SettingsFile): SourceConfig[] {
  return sourcesIn(settings).filter((config) => {
    try {
      return specOf(config.from, run.scope.folder, run.workspace).type !== 'folder';
    } catch {
      return true;
    }
  });
}

export function remoteSpec(run: SyncRun, config: SourceConfig): RemoteSpec {
  return specOf(config.from, run.scope.folder, run.workspace) as RemoteSpec;
}

/** The sources that Skillfold once locked or installed here, and registry.yaml no longer has. */
export function abandonedSources(run: SyncRun, settings: SettingsFile, lock: Lock): string[] {
  const { receipts, guard } = run.layout;
  const installed = (guard.mayRead(receipts) ? namesIn(receipts) : []).flatMap(
    (file) => /^(.+)\.json$/.exec(file)?.[1] ?? [],
  );
  const wanted = remoteSources(run, settings).map(({ name }) => name);
  return unique([...lock.keys(), ...installed]).filter(
    (name) => name !== BUNDLED_SOURCE && !sourceNameProblem(name) && !wanted.includes(name),
  );
}

export function updateGoal(run: SyncRun, config: SourceConfig, lock: Lock, force: boolean | undefined): Goal {
  return {
    name: config.name,
    async obtain() {
      const target = await obtainLatest(run, config, remoteSpec(run, config), lock, force);
      if (!force) refuseEmpty(config, target, lock.get(config.name));
      return target;
    },
    stillApplies: (settings) => sourcesIn(settings).some((now) => now.name === config.name && isSameSpec(now, config)),
  };
}

export function removalGoal(run: SyncRun, name: string): Goal {
  return {
    name,
    obtain: async () => undefined,
    stillApplies: (settings) => !remoteSources(run, settings).some((config) => config.name === name),
  };
}

export function unknownSource(name: string, known: readonly string[]): SkillfoldError {
  const candidates = nearNames(name, known);
  const listing =
    known.length > 0 ? `The sources are ${known.join(', ')}.` : "There are none here; --user is for the user tier's.";
  return new SkillfoldError('NOT_FOUND', `no source is named "${name}"`, {
    hint: didYouMean(candidates, listing),
    candidates,
  });
}

/** A source that is suddenly empty is more often a broken deployment than a decision. */
function refuseEmpty(config: SourceConfig, target: LockedSource, locked: LockedSource | undefined): void {
  if (target.items.length > 0 || locked?.items.length === 0) return;
  const filtered = config.only?.length || config.exclude?.length ? ' that its filters let through' : '';
  throw new SkillfoldError(
    'EMPTY_SOURCE',
    `the source is empty: it has no skill, agent, template or workflow${filtered}`,
    {
      hint: locked
        ? `Nothing was removed. If that is right, --force removes its ${plural(locked.items.length, 'item')}.`
        : 'Check the address, its path and any only or exclude. Plugins in other repositories are asked for with --only.',
    },
  );
}
