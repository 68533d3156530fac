import { basename, dirname, join } from 'node:path';
import fastGlob from 'fast-glob';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { removeEntry } from '../../fs/entries.js';
import { Guard } from '../../fs/guard.js';
import { readLock } from '../../sources/lock.js';
import { sum } from '../../util/collections.js';
import { type Environment, type LocationOptions, readEnvironment } from '../../workspace/environment.js';
import { projectScopeAt, userScope } from '../../workspace/scopes.js';
import { SyncState } from '../store/state.js';
import { Store } from '../store/store.js';

export interface CacheInfo {
  readonly path: string;
  readonly files: number;
  readonly bytes: number;
  /** The locks that were synced or installed with this cache, and when each last changed anything. */
  readonly locks: readonly { readonly path: string; readonly changedAt: string }[];
}

export interface PruneOptions extends LocationOptions {
  /** Remove what is older than this. Defaults to 30. */
  readonly days?: number;
}

export interface Pruning {
  readonly files: number;
  readonly bytes: number;
  /** A sync was running, so the store was left as it is. */
  readonly isStoreInUse?: boolean;
}

const DEFAULT_DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;
/** Only what Skillfold writes: SKILLFOLD_CACHE may name a folder with other things in it. */
const AGEING = ['memo/*', 'rendered/*', 'sessions/*', 'search/*'];
const STORE = 'store-v1/*/**';

export async function cacheInfo(options: LocationOptions = {}): Promise<CacheInfo> {
  const { cacheFolder } = readEnvironment(options);
  const locks = await new SyncState(cacheFolder, () => {}).lockFiles();
  const files = listFiles(cacheFolder, [STORE, ...AGEING, '*.sqlite']);
  return { path: cacheFolder, files: files.length, bytes: sum(files.map(({ size }) => size)), locks };
}

/** Removes old entries, except content that a lock on this machine still pins. Gives what went. */
export async function pruneCache(options: PruneOptions = {}): Promise<Pruning> {
  const environment = readEnvironment(options);
  return new Store(environment.cacheFolder).prune(async (isStoreInUse) => {
    const { path, locks } = await cacheInfo(options);
    const pinned = new Set(locks.flatMap((lock) => pinnedBy(lock.path, environment)));
    const oldest = Date.now() - (options.days ?? DEFAULT_DAYS) * DAY_MS;
    const old = listFiles(path, isStoreInUse ? AGEING : [STORE, ...AGEING]).filter(
      (file) => file.modifiedMs <= oldest && !pinned.has(basename(file.path)),
    );
    for (const file of old) removeEntry(file.path, Guard.trusting());
    return { files: old.length, bytes: sum(old.map(({ size }) => size)), ...(isStoreInUse && { isStoreInUse }) };
  });
}

function pinnedBy(lockFile: string, environment: Environment): string[] {
  const user = userScope(environment);
  const { guard } = lockFile === user.lockFile ? user : projectScopeAt(dirname(lockFile), environment);
  if (!guard.mayRead(lockFile)) return [];
  try {
    return [...readLock(lockFile, guard).values()].flatMap(({ files }) =>
      [...files.values()].map(({ sha256 }) => sha256),
    );
  } catch (error) {
    if (!(error instanceof SkillfoldError)) throw error;
    throw new SkillfoldError(error.code, `nothing was pruned, since a lock cannot be read: ${error.message}`, error);
  }
}

function listFiles(folder: string, patterns: string[]): { path: string; size: number; modifiedMs: number }[] {
  return fastGlob
    .sync(patterns, { cwd: folder, dot: true, stats: true, followSymbolicLinks: false, suppressErrors: true })
    .map(({ path, stats }) => ({ path: join(folder, path), size: stats?.size ?? 0, modifiedMs: stats?.mtimeMs ?? 0 }));
}
