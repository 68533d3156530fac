import { didYouMean, nearNames } from '../../errors/near-names.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { namesIn } from '../../fs/paths.js';
import type { SourceConfig } from '../../sources/config.js';
import { sourcesIn } from '../../sources/config.js';
import type { Lock } from '../../sources/lock.js';
import { BUNDLED_SOURCE } from '../../sources/lock.js';
import { isRange } from '../../sources/spec.js';
import { unique } from '../../util/collections.js';
import type { SettingsFile } from '../../workspace/settings-file.js';
import { sourceNameProblem } from '../../workspace/settings-file.js';
import type { RemoteSpec } from '../backends/table.js';
import { refOf } from '../backends/versions.js';
import type { SyncRun } from './sync-run.js';

/** An address that cannot be parsed counts as remote, so that its source fails and is not removed. */
export function isFolderSource(run: SyncRun, config: SourceConfig): boolean {
  try {
    return run.specOf(config).type === 'folder';
  } catch {
    return false;
  }
}

/** The sources that are installed and locked. */
export function remoteSources(run: SyncRun, settings: SettingsFile): SourceConfig[] {
  return sourcesIn(settings).filter((config) => !isFolderSource(run, config));
}

export function remoteSpec(run: SyncRun, config: SourceConfig): RemoteSpec {
  return run.specOf(config) as RemoteSpec;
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

export function unknownSource(name: string, known: readonly string[]): SkillfoldError {
  const candidates = nearNames(name, known);
  const listing =
    known.length > 0
      ? `The sources are ${known.join(', ')}.`
      : 'There are no sources here. A source that you added with --user needs --user.';
  return new SkillfoldError('NOT_FOUND', `no source is named "${name}"`, {
    hint: didYouMean(candidates, listing),
    candidates,
  });
}

export function hasRange(run: SyncRun, config: SourceConfig): boolean {
  return isRange(refOf(remoteSpec(run, config)) ?? '');
}
