import { join } from 'node:path';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { readBytes } from '../../fs/read-file.js';
import type { SourceConfig } from '../../sources/config.js';
import { type Content, isSamePin, isSameSpec, type Lock, type LockedSource, type Pin } from '../../sources/lock.js';
import { sha256 } from '../../util/sha256.js';
import { listSome, plural } from '../../util/wording.js';
import { commandIn } from '../../workspace/scope-commands.js';
import type { BackendOptions } from '../backends/backend.js';
import { backendFor, type RemoteSpec } from '../backends/table.js';
import type { Version } from '../backends/versions.js';
import { refOf, resolveRef, versionsInRange } from '../backends/versions.js';
import { chooseContent } from './content.js';
import { openPlugin, withExternalPlugins } from './download.js';
import type { NewVersion } from './minimum-age.js';
import { oldEnough } from './minimum-age.js';
import { withSigner } from './signed.js';
import type { SyncRun } from './sync-run.js';

// Both ways to obtain a source end alike: with its lock entry, and all its content verified and in the store.

export interface ObtainOptions {
  /** Accept that an installed item has become unreadable. */
  readonly force?: boolean;
  /** This tag or commit, instead of what the source asks for. */
  readonly to?: string;
  /** Take only a version that is as old as the policy asks. */
  readonly checksMinimumAge?: boolean;
}

export function obtainLatest(
  run: SyncRun,
  config: SourceConfig,
  spec: RemoteSpec,
  lock: Lock,
  { force = false, to, checksMinimumAge }: ObtainOptions = {},
): Promise<LockedSource> {
  return run.forSource(config, lock, async (options) => {
    const { locked } = options;
    const backend = backendFor(spec).open(spec, options);
    const resolved = await resolveRef(backend, spec, config, to);
    const aged = async (candidate: NewVersion): Promise<Pin> =>
      checksMinimumAge ? oldEnough(run, candidate) : candidate.newest;
    const lower = async (): Promise<Version[]> => (await versionsInRange(backend, spec, config)).slice(1);
    const pin = await withSigner(
      backend,
      await aged({
        backend,
        newest: resolved,
        locked,
        name: config.name,
        alternatives: to === undefined ? lower : undefined,
      }),
      to ?? refOf(spec),
      options,
    );
    if (locked?.version && locked.version === pin.version && locked.commit !== pin.commit)
      run.warn({
        severity: 'warning',
        code: 'tag-moved',
        message: `${config.name}: the tag ${pin.version} has been moved to another commit`,
        hint: 'Review the change, as a released version should never change.',
      });
    const missing = locked ? restockStore(run, config.name, locked) : [];
    if (locked && isSameSpec(locked, config) && !options.refresh && (await isLatest(locked, pin, spec, options))) {
      if (missing.length > 0) await fetchPinned(spec, locked, options);
      return locked;
    }
    const download = await withExternalPlugins(await backend.fetch(pin), spec, options, aged);
    const { from, only, exclude, prefer } = config;
    return {
      from,
      only,
      exclude,
      prefer,
      ...pin,
      plugins: download.plugins,
      ...chooseContent({ ...download, unchosen: backend.unchosen }, spec, options, force),
    };
  });
}

/** A marketplace can stay as it is while a plugin that it lists elsewhere moves on. */
async function isLatest(locked: LockedSource, pin: Pin, spec: RemoteSpec, options: BackendOptions): Promise<boolean> {
  const { plugins = [] } = locked;
  if (!isSamePin(locked, { ...pin, plugins })) return false;
  const latest = await Promise.all(plugins.map((plugin) => openPlugin(plugin, spec, options).backend.latest()));
  return plugins.every(({ commit }, at) => latest[at]?.commit === commit);
}

export async function obtainLocked(
  run: SyncRun,
  config: SourceConfig,
  spec: RemoteSpec,
  lock: Lock,
  offline = false,
): Promise<LockedSource> {
  const locked = lock.get(config.name) as LockedSource;
  const missing = restockStore(run, config.name, locked);
  if (missing.length === 0) return locked;
  if (offline) {
    throw new SkillfoldError('OFFLINE', `the store lacks ${plural(missing.length, 'file')}: ${listSome(missing, 3)}`, {
      hint: `Run ${run.command('install')} once without --offline.`,
    });
  }
  await run.forSource(config, lock, (options) => fetchPinned(spec, locked, options));
  return locked;
}

/** Takes what the store lacks from the installed copy, where that verifies. Gives the paths still missing. */
function restockStore({ store, layout, workspace }: SyncRun, name: string, { files }: Content): string[] {
  const isRestocked = (path: string, digest: string): boolean => {
    let bytes: Buffer;
    try {
      bytes = readBytes(
        join(layout.readable(name), path),
        layout.guard.withLimits(workspace.settings.limits),
        'fileBytes',
      );
    } catch {
      return false;
    }
    return sha256(bytes) === digest && store.put(bytes) === digest;
  };
  return [...files]
    .filter(([path, file]) => !store.has(file.sha256) && !isRestocked(path, file.sha256))
    .map(([path]) => path);
}

/** Pinned content that cannot be had is an error, never a newer version. */
async function fetchPinned(spec: RemoteSpec, locked: LockedSource, options: BackendOptions): Promise<void> {
  const { store, config, scope, workspace } = options;
  const gone = (reason: string, flags = ''): SkillfoldError =>
    new SkillfoldError('INTEGRITY', `the locked version is neither in the store nor on the server: ${reason}`, {
      hint: `To move to what the server has now, run ${commandIn(scope, workspace, `sync ${config.name}${flags}`)} and review the lock's diff.`,
    });
  try {
    await backendFor(spec).open(spec, options).fetch(locked);
    for (const plugin of locked.plugins ?? []) await openPlugin(plugin, spec, options).backend.fetch(plugin);
  } catch (error) {
    throw hasCode(error, 'NOT_FOUND', 'INTEGRITY') ? gone(error.message) : error;
  }
  const [path] = [...locked.files].find(([, file]) => !store.has(file.sha256)) ?? [];
  if (path !== undefined) throw gone(`${path} has another SHA-256 than the lock says`, ' --refresh');
}

/** The locked version, to compare another with. Without it more counts as new, so failing to get it is no reason to stop. */
export async function obtainEarlier(run: SyncRun, config: SourceConfig, lock: Lock, offline?: boolean): Promise<void> {
  const locked = lock.get(config.name);
  try {
    const spec = locked && run.specOf(locked);
    if (spec && spec.type !== 'folder') await obtainLocked(run, { ...config, from: locked.from }, spec, lock, offline);
  } catch (error) {
    if (!(error instanceof SkillfoldError)) throw error;
  }
}
