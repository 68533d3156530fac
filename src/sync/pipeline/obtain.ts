import { join } from 'node:path';
import type { DiagnosticCode } from '../../errors/diagnostic-codes.js';
import { didYouMean, nearNames } from '../../errors/near-names.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { readBytes } from '../../fs/read-file.js';
import { compileFilter, matchesItem } from '../../items/filter.js';
import type { Scan } from '../../items/scan.js';
import type { SourceConfig } from '../../sources/config.js';
import { type Content, isSamePin, isSameSpec, type Lock, type LockedSource, type Pin } from '../../sources/lock.js';
import { sha256 } from '../../util/sha256.js';
import { listSome, plural } from '../../util/wording.js';
import type { Backend, BackendOptions } from '../backends/backend.js';
import { backendFor, type RemoteSpec } from '../backends/table.js';
import type { Tree } from '../store/store.js';
import { scanTree } from './scan-tree.js';
import { checkPaths, choosePaths } from './select.js';
import type { SyncRun } from './sync-run.js';

// Both ways to obtain a source end alike: with its lock entry, and all its content verified and in the store.

export function obtainLatest(
  run: SyncRun,
  config: SourceConfig,
  spec: RemoteSpec,
  lock: Lock,
  force = false,
): Promise<LockedSource> {
  return run.forSource(config, lock, async (options) => {
    const { locked } = options;
    const source = backendFor(spec).open(spec, options);
    const pin = await source.latest();
    const missing = locked ? restockStore(run, config.name, locked) : [];
    if (locked && isSameSpec(locked, config) && isSamePin(locked, pin)) {
      if (missing.length > 0) await fetchPinned(source, locked, options);
      return locked;
    }
    const { from, only, exclude } = config;
    return { from, only, exclude, ...pin, ...chooseContent(await source.fetch(pin), pin, spec, options, force) };
  });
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
      hint: 'Run `skillfold install` once without --offline.',
    });
  }
  await run.forSource(config, lock, (options) => fetchPinned(backendFor(spec).open(spec, options), locked, options));
  return locked;
}

/** Takes what the store lacks from the installed copy, where that verifies. Gives the paths still missing. */
function restockStore({ store, layout, workspace }: SyncRun, name: string, { files }: Content): string[] {
  const isRestocked = (path: string, digest: string): boolean => {
    let bytes: Buffer;
    try {
      bytes = readBytes(join(layout.readable(name), path), workspace.settings.limits, 'fileBytes');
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
async function fetchPinned(source: Backend, locked: LockedSource, { store, config }: BackendOptions): Promise<void> {
  const gone = (reason: string): SkillfoldError =>
    new SkillfoldError('INTEGRITY', `the locked version is neither in the store nor on the server: ${reason}`, {
      hint: `To move to what the server has now, run \`skillfold sync ${config.name}\` and review the lock's diff.`,
    });
  try {
    await source.fetch(locked);
  } catch (error) {
    throw error instanceof SkillfoldError && ['NOT_FOUND', 'INTEGRITY'].includes(error.code)
      ? gone(error.message)
      : error;
  }
  const [path] = [...locked.files].find(([, file]) => !store.has(file.sha256)) ?? [];
  if (path !== undefined) throw gone(`${path} has another SHA-256 than the lock says`);
}

function chooseContent(tree: Tree, pin: Pin, spec: RemoteSpec, options: BackendOptions, force: boolean): Content {
  const { config, store, limits } = options;
  const scan = scanTree(tree, config, spec, store, limits);
  // A site's downloads were filtered by its index, and each is wanted whole.
  const wanted = pin.artifacts ? scan.entries : scan.entries.filter(compileFilter(config));
  const paths = pin.artifacts
    ? [...tree.files.keys(), ...tree.refused.keys()]
    : choosePaths(tree, scan.entries, wanted, store);
  const files = checkPaths(tree, paths, config.name, limits);
  const hollow = pin.artifacts?.find(
    ({ type, path }) => type === 'archive' && path.startsWith('skills/') && !holdsSkill(path, tree),
  );
  if (hollow) {
    throw new SkillfoldError('INVALID_SOURCE', `the archive of ${hollow.path} has no SKILL.md at its root`, {
      hint: 'Tell the owner of the site.',
    });
  }
  if (!force) refuseBrokenItems(scan, tree, options);
  warnOfScan(scan, tree, options);
  return { items: wanted.map(({ id, kind, path }) => ({ id, kind, path })), files };
}

/** An item that upstream still has, but in a file that cannot be read, was broken rather than withdrawn. */
function refuseBrokenItems({ diagnostics }: Scan, tree: Tree, { locked, store }: BackendOptions): void {
  const faults = new Map(
    diagnostics.filter(({ severity }) => severity === 'error').map(({ path, message }) => [path, message]),
  );
  for (const { id, path } of locked?.items ?? []) {
    const isEmptied =
      tree.files.get(path)?.size === 0 && store.get(locked?.files.get(path)?.sha256 ?? '')?.length !== 0;
    const fault = tree.refused.has(path) ? 'is too large, or not a file' : isEmptied ? 'is empty' : faults.get(path);
    if (fault === undefined) continue;
    throw new SkillfoldError('INVALID_SOURCE', `upstream's ${path} cannot be read: ${fault}`, {
      hint: `${id} was kept as it is. Tell the owner of the source, or accept that with --force.`,
    });
  }
}

function holdsSkill(folder: string, { files }: Tree): boolean {
  return ['SKILL.md', 'skill.md', 'Skill.md', 'SKILL.MD'].some((name) => files.has(`${folder}/${name}`));
}

function warnOfScan({ entries, diagnostics, elsewhere }: Scan, tree: Tree, { config, warn }: BackendOptions): void {
  const say = (code: DiagnosticCode, message: string, hint?: string): void =>
    warn({ severity: 'warning', code, message: `${config.name}: ${message}`, hint });
  for (const { severity, code, path, message } of diagnostics)
    if (severity === 'error') say(code, `${path} was skipped: ${message}`);
  for (const path of tree.refused.keys()) {
    if (/(?:^|\/)skill\.md$/i.test(path))
      say('invalid-file', `${path} was skipped: it is too large, or a link that leads outside`);
  }
  for (const pattern of config.only ?? []) {
    if (entries.some((entry) => matchesItem(pattern, entry))) continue;
    const near = entries.some(({ plugin }) => plugin === pattern)
      ? [`"${pattern}:*"`]
      : nearNames(
          pattern,
          entries.map(({ name }) => name),
        );
    say(
      'unmatched-filter',
      `nothing matches "${pattern}"`,
      didYouMean(near, 'Correct the "only" list in registry.yaml.'),
    );
  }
  if (elsewhere.length > 0) {
    const message = `its marketplace lists ${plural(elsewhere.length, 'plugin')} in other repositories, not fetched: ${listSome(elsewhere, 8)}`;
    say('external-plugins', message, 'Add each one that you want as a source of its own.');
  }
}
