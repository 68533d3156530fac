import type { SourceConfig } from '../../sources/config.js';
import type { Content, Lock, LockedSource, Pin } from '../../sources/lock.js';
import { isSamePin } from '../../sources/lock.js';
import { shortCommit } from '../../util/wording.js';
import { backendFor } from '../backends/table.js';
import { isFixed, newestOf, refOf, versionsOf } from '../backends/versions.js';
import { hasRange, remoteSources, remoteSpec } from '../pipeline/configured-sources.js';
import type { EjectedItem } from '../pipeline/merge/ejected.js';
import { differingFiles, findEjected, ownSide, upstreamSide } from '../pipeline/merge/ejected.js';
import { obtainLatest } from '../pipeline/obtain.js';
import { changesBetween } from '../pipeline/plan.js';
import type { SourceFailure } from '../pipeline/report.js';
import { describeFailure } from '../pipeline/report.js';
import type { SyncRunOptions, SyncTarget } from '../pipeline/sync-run.js';
import { SyncRun } from '../pipeline/sync-run.js';

export interface SourceVersions {
  readonly source: string;
  /** A tag or a release; else the start of a commit's id. Null where there is none of these. */
  readonly current: string | null;
  /** What a sync would take. */
  readonly wanted: string | null;
  /** The highest version, whatever the source asks for. */
  readonly latest: string | null;
  /** How many items differ between the current version and the wanted one, and the latest. */
  readonly changed: number;
  readonly changedInLatest: number;
}

export interface EjectedState {
  readonly id: string;
  readonly source: string;
  readonly path: string;
  /** How many of its files you have changed, and upstream has, since it was ejected or merged. */
  readonly edits: number;
  readonly upstreamChanges: number;
  /** The wanted version no longer has it. */
  readonly isWithdrawn: boolean;
}

export interface Outdated {
  readonly sources: readonly SourceVersions[];
  readonly ejected: readonly EjectedState[];
  readonly failed: readonly SourceFailure[];
}

/** A site's lock names no release unless it asked for one, so this many are compared with it. */
const MAX_COMPARED_RELEASES = 10;

/** Changes nothing in the project. */
export function outdated(target: SyncTarget, options: SyncRunOptions = {}): Promise<Outdated> {
  return SyncRun.with(target, options, async (run) => {
    const { settings, lock } = run.readFiles();
    const copies = findEjected(run, lock);
    const results = await Promise.all(
      remoteSources(run, settings).map(async (config): Promise<Outdated> => {
        try {
          const { versions, wanted } = await versionsOfSource(run, config, lock);
          return {
            sources: [versions],
            ejected: copies.filter(({ source }) => source === config.name).map((item) => stateOf(run, item, wanted)),
            failed: [],
          };
        } catch (error) {
          return { sources: [], ejected: [], failed: [describeFailure(config.name, error)] };
        }
      }),
    );
    await run.downloader.saveEtags();
    return {
      sources: results.flatMap(({ sources }) => sources),
      ejected: results.flatMap(({ ejected }) => ejected),
      failed: results.flatMap(({ failed }) => failed),
    };
  });
}

async function versionsOfSource(
  run: SyncRun,
  config: SourceConfig,
  lock: Lock,
): Promise<{ versions: SourceVersions; wanted: LockedSource }> {
  const [spec, locked] = [remoteSpec(run, config), lock.get(config.name)];
  const wanted = await obtainLatest(run, config, spec, lock, { force: true, checksMinimumAge: hasRange(run, config) });
  const differing = (content: Content): number => {
    const { added, updated, removed } = changesBetween(locked, content);
    return added.length + updated.length + removed.length;
  };
  return run.forSource(config, lock, async (options) => {
    const backend = backendFor(spec).open(spec, options);
    const all = await versionsOf(backend, spec, config);
    const nameOf = async (pin: Pin | undefined): Promise<string | null> => {
      if (!pin || pin.version) return pin?.version ?? null;
      if (pin.commit) return all.find(({ commit }) => commit === pin.commit)?.name ?? shortCommit(pin.commit);
      for (const { name } of all.slice(0, MAX_COMPARED_RELEASES))
        if (isSamePin({ ...(await backend.latest(name)), version: undefined }, pin)) return name;
      return null;
    };
    const [current, wantedName, newest] = [await nameOf(locked), await nameOf(wanted), newestOf(all)?.name];
    // A source that follows a branch is at or past the latest tag.
    const isFollowing = !wanted.version && !isFixed(refOf(spec) ?? '');
    const latest =
      isFollowing || !newest || newest === wantedName
        ? wanted
        : await obtainLatest(run, config, spec, lock, { force: true, to: newest });
    return {
      wanted,
      versions: {
        source: config.name,
        current,
        wanted: wantedName,
        latest: newest ?? wantedName,
        changed: differing(wanted),
        changedInLatest: differing(latest),
      },
    };
  });
}

function stateOf(run: SyncRun, item: EjectedItem, wanted: Content): EjectedState {
  const { id, source, path, base } = item;
  const theirs = upstreamSide(item, wanted, run.store);
  return {
    id,
    source,
    path,
    edits: differingFiles(base, ownSide(item, run)).length,
    upstreamChanges: differingFiles(base, theirs ?? base).length,
    isWithdrawn: !theirs,
  };
}
