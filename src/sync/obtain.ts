import { join } from 'node:path';
import { SkillfoldError } from '../core/errors.js';
import { readBytes } from '../core/read-file.js';
import { sha256 } from '../core/sha256.js';
import { didYouMean, nearNames } from '../core/suggest.js';
import { listSome, plural } from '../core/wording.js';
import { type Content, isSamePin, isSameSpec, type Lock, type LockedSource, type Pin } from '../project/lock.js';
import type { SourceConfig } from '../project/sources.js';
import { compileFilter, matchesItem } from '../registry/item-filter.js';
import type { Scan } from '../registry/scan.js';
import type { Run } from './run.js';
import { checkPaths, choosePaths } from './select.js';
import { openSource, type RemoteSpec } from './sources/open-source.js';
import type { Source, SourceContext } from './sources/source.js';
import { surveyTree } from './survey.js';
import type { Tree } from './tree.js';

// Both ways to obtain a source end alike: with its lock entry, and all its content verified and in the store.

export function obtainLatest(
  run: Run,
  config: SourceConfig,
  spec: RemoteSpec,
  lock: Lock,
  force = false,
): Promise<LockedSource> {
  return run.forSource(config, lock, async (context) => {
    const { locked } = context;
    const source = openSource(spec, context);
    const pin = await source.latest();
    const missing = locked ? restockStore(run, config.name, locked) : [];
    if (locked && isSameSpec(locked, config) && isSamePin(locked, pin)) {
      if (missing.length > 0) await fetchPinned(source, locked, context);
      return locked;
    }
    const { from, only, exclude } = config;
    return { from, only, exclude, ...pin, ...chooseContent(await source.fetch(pin), pin, spec, context, force) };
  });
}

export async function obtainLocked(
  run: Run,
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
  await run.forSource(config, lock, (context) => fetchPinned(openSource(spec, context), locked, context));
  return locked;
}

/** Takes what the store lacks from the installed copy, where that verifies. Gives the paths still missing. */
function restockStore({ store, layout, workspace }: Run, name: string, { files }: Content): string[] {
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
async function fetchPinned(source: Source, locked: LockedSource, { store, config }: SourceContext): Promise<void> {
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

function chooseContent(tree: Tree, pin: Pin, spec: RemoteSpec, context: SourceContext, force: boolean): Content {
  const { config, store, limits } = context;
  const scan = surveyTree(tree, config, spec, store, limits);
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
  if (!force) refuseBrokenItems(scan, tree, context);
  warnOfScan(scan, tree, context);
  return { items: wanted.map(({ id, kind, path }) => ({ id, kind, path })), files };
}

/** An item that upstream still has, but in a file that cannot be read, was broken rather than withdrawn. */
function refuseBrokenItems({ diagnostics }: Scan, tree: Tree, { locked, store }: SourceContext): void {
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

function warnOfScan({ entries, diagnostics, elsewhere }: Scan, tree: Tree, { config, warn }: SourceContext): void {
  const say = (code: string, message: string, hint?: string): void =>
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
