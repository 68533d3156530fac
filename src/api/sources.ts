import type { LocationOptions } from '../project/environment.js';
import { openWorkspace, writableScope } from '../project/workspace.js';
import type { Kind } from '../registry/item.js';
import type { AddOptions } from '../sync/add.js';
import type { CacheInfo, PruneOptions } from '../sync/cache.js';
import type { Diff, DiffOptions } from '../sync/diff.js';
import type { Ejection } from '../sync/eject.js';
import type { LockMerge } from '../sync/merge-lock.js';
import type { Publication, PublishOptions } from '../sync/publish/publish.js';
import type { ChangeOptions } from '../sync/reconcile.js';
import type { SyncReport } from '../sync/report.js';
import type { Place } from '../sync/run.js';
import type { InstallOptions, SyncOptions } from '../sync/sync.js';
import type { Verification } from '../sync/verify.js';

export interface SourcesOptions extends LocationOptions {
  /** Defaults to `project`. */
  readonly tier?: 'project' | 'user';
}

/** The sources of one tier. A source that fails is reported in `failed`; trouble with the set-up is thrown. */
export interface Sources {
  /** Fetches a source, then writes it to registry.yaml and the lock. */
  add(source: string, options?: AddOptions): Promise<SyncReport>;
  remove(name: string, options?: ChangeOptions): Promise<SyncReport>;
  /** Updates from the sources, and rewrites the lock. */
  sync(options?: SyncOptions): Promise<SyncReport>;
  /** Reproduces the lock exactly, and never writes it. */
  install(options?: InstallOptions): Promise<SyncReport>;
  /** Resolves a git merge conflict in the lock, source by source. */
  mergeLock(): Promise<LockMerge>;
  /** Compares the installed files with the lock. */
  verify(): Promise<Verification>;
  /** Local edits and upstream changes: of all sources, of one, or of one item. */
  diff(name?: string, options?: DiffOptions): Promise<Diff>;
  /** Copies an item out of its source, to be edited. */
  eject(name: string, options?: { readonly kind?: Kind }): Promise<Ejection>;
}

export async function openSources(options: SourcesOptions = {}): Promise<Sources> {
  const workspace = await openWorkspace({ ...options, project: options.tier !== 'user' });
  return createSources({ workspace, scope: writableScope(workspace, options.tier === 'user') });
}

export function createSources(place: Place): Sources {
  /** Says what follows from a change, and has the copies that hosts were given follow it. */
  const passOn = async (report: SyncReport, options?: ChangeOptions): Promise<SyncReport> => {
    if (options?.dryRun) return report;
    // An edit that has just been refused must not reach a host's folder.
    const mayRefresh = report.failed.every(({ code }) => code !== 'LOCAL_EDITS');
    const copies = mayRefresh
      ? await (await import('../hosts/refresh.js')).refreshCopies(place.workspace, place.scope.tier)
      : undefined;
    const consequences =
      report.changedSources.length > 0
        ? await (await import('../inspect/after-sync.js')).consequencesOf(report, place)
        : [];
    return {
      ...report,
      refreshed: copies?.paths ?? [],
      diagnostics: [...report.diagnostics, ...consequences, ...(copies?.diagnostics ?? [])],
    };
  };
  return {
    add: async (source, options) => passOn(await (await import('../sync/add.js')).add(place, source, options), options),
    remove: async (name, options) =>
      passOn(await (await import('../sync/add.js')).remove(place, name, options), options),
    sync: async (options) => passOn(await (await import('../sync/sync.js')).sync(place, options), options),
    install: async (options) => passOn(await (await import('../sync/sync.js')).install(place, options), options),
    mergeLock: async () => (await import('../sync/merge-lock.js')).mergeLock(place),
    verify: async () => (await import('../sync/verify.js')).verify(place),
    diff: async (name, options) => (await import('../sync/diff.js')).diff(place, name, options),
    eject: async (name, options) => (await import('../sync/eject.js')).eject(place, name, options),
  };
}

/** Writes a static site, which any web server can serve as a source, for the items in a folder. */
export async function publish(folder: string, options: PublishOptions): Promise<Publication> {
  return (await import('../sync/publish/publish.js')).publish(folder, options);
}

export async function cacheInfo(options?: LocationOptions): Promise<CacheInfo> {
  return (await import('../sync/cache.js')).cacheInfo(options);
}

/** Removes old entries, except content that a lock on this machine still pins. Gives what went. */
export async function pruneCache(options?: PruneOptions): Promise<Pick<CacheInfo, 'files' | 'bytes'>> {
  return (await import('../sync/cache.js')).pruneCache(options);
}
