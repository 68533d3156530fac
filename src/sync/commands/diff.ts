import { join } from 'node:path';
import type { Gain } from '../../audit/gains.js';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { readBytes } from '../../fs/read-file.js';
import type { SourceConfig } from '../../sources/config.js';
import { sourcesIn } from '../../sources/config.js';
import type { Content, LockedSource } from '../../sources/lock.js';
import { BUNDLED_SOURCE, type FileRecord, isSameContent, isSameSource, type Lock } from '../../sources/lock.js';
import { installedContent } from '../../sources/receipt.js';
import { unique } from '../../util/collections.js';
import { gainsOf } from '../pipeline/audit-content.js';
import { hasRange, remoteSources, remoteSpec, unknownSource } from '../pipeline/configured-sources.js';
import { addressAt } from '../pipeline/goals.js';
import { NOT_A_FILE } from '../pipeline/installed.js';
import { filesOfItem } from '../pipeline/item-files.js';
import { findEjected, ownSide, upstreamSide } from '../pipeline/merge/ejected.js';
import { obtainEarlier, obtainLatest, obtainLocked } from '../pipeline/obtain.js';
import { planSource } from '../pipeline/plan.js';
import type { SourceMove } from '../pipeline/report.js';
import { describeFailure, moveOf, type SourceFailure } from '../pipeline/report.js';
import { SyncRun, type SyncRunOptions, type SyncTarget } from '../pipeline/sync-run.js';
import type { FileDiff } from './file-diffs.js';
import { diffContents, diffEjected, fileDiff } from './file-diffs.js';
import { findInstalledItem } from './find-installed.js';
import { lockAt } from './lock-in-git.js';
import { Preview } from './preview.js';

export interface DiffOptions extends SyncRunOptions {
  /** Only local edits, with no request. */
  readonly offline?: boolean;
  /** Compare with this tag, commit or release, instead of what a sync would take. */
  readonly to?: string;
  /** Compare the lock with the one in this git commit, instead of with upstream. */
  readonly base?: string;
}

export interface Diff {
  readonly files: readonly FileDiff[];
  readonly failed: readonly SourceFailure[];
  /** The commits or versions that were compared. */
  readonly moves: readonly SourceMove[];
  readonly gains: readonly Gain[];
  /** The skills whose example requests upstream's would take. Absent when there are none. */
  readonly diagnostics?: readonly Diagnostic[];
}

/** `name` is a source, or one item of one. Changes nothing in the project. */
export function diff(target: SyncTarget, name: string | undefined, options: DiffOptions = {}): Promise<Diff> {
  const preview = new Preview();
  return SyncRun.with({ ...target, onPreview: preview.onPreview }, options, async (run) => {
    const { settings, lock } = run.readFiles();
    const remotes = remoteSources(run, settings);
    if (options.base !== undefined && options.to !== undefined)
      throw new SkillfoldError('USAGE', 'a base is compared with the lock, and not with another version', {
        hint: 'Give --base or --to.',
      });
    if (options.base !== undefined) return diffLocks(run, await lockAt(target, options.base), name, options.offline);
    const named = remotes.filter((config) => name === undefined || config.name === name);
    const copies = findEjected(run, lock);
    const found =
      name !== undefined && named.length === 0
        ? findInstalledItem(run, remotes, lock, name, undefined, copies)
        : undefined;
    const ejected = copies.find(({ id, kind }) => id === found?.item.id && kind === found.item.kind);
    if (options.to !== undefined && (name === undefined || options.offline))
      throw new SkillfoldError('USAGE', 'another version needs the name of a source, and the network', {
        hint: 'Run `skillfold diff NAME --to REF`.',
      });

    const result = {
      files: [] as FileDiff[],
      failed: [] as SourceFailure[],
      moves: [] as SourceMove[],
      gains: [] as Gain[],
    };
    for (const config of found ? [found.config] : named) {
      const locked = lock.get(config.name);
      const add = (files: readonly FileDiff[]): unknown =>
        result.files.push(...files.filter(({ path }) => !found || filesOfItem(found.item, [path]).includes(path)));
      try {
        await obtainEarlier(run, config, lock, options.offline);
        const installed = installedContent(run.layout, config.name) ?? locked;
        add(localEdits(run, config.name, installed, locked));
        if (found && ejected) add(diffEjected(found.item, ejected, 'local', ownSide(ejected, run)));
        const latest = options.offline ? locked : await latestOf(run, config, lock, options.to);
        result.moves.push(...[moveOf(config.name, locked, latest) ?? []].flat());
        result.gains.push(...gainsOf(run, locked, latest).filter(({ id }) => !found || id === found.item.id));
        if (found && ejected)
          add(
            diffEjected(
              found.item,
              ejected,
              'upstream',
              (latest && upstreamSide(ejected, latest, run.store)) ?? new Map(),
            ),
          );
        else if (latest && !options.offline) add(diffContents(run, config.name, installed, latest));
      } catch (error) {
        result.failed.push(describeFailure(config.name, error));
      }
    }
    await run.downloader.saveEtags();
    const diagnostics = await preview.warnings(target.workspace);
    return { ...result, ...(diagnostics.length > 0 && { diagnostics }) };
  });
}

/** What a change to the lock means, as in a pull request. `name` is a source or an item's id. */
async function diffLocks(run: SyncRun, before: Lock, name: string | undefined, offline?: boolean): Promise<Diff> {
  const { settings, lock: after } = run.readFiles();
  const names = unique([...before.keys(), ...after.keys()]).filter((one) => one !== BUNDLED_SOURCE);
  const isSource = name === undefined || names.includes(name);
  const isWanted = (id: string | null): boolean => isSource || id === name || id?.endsWith(`:${name}`) === true;
  const ids = [...before.values(), ...after.values()].flatMap(({ items }) => items.map(({ id }) => id));
  if (!isSource && !ids.some(isWanted)) throw unknownSource(name, names);
  const result = {
    files: [] as FileDiff[],
    failed: [] as SourceFailure[],
    moves: [] as SourceMove[],
    gains: [] as Gain[],
  };
  for (const source of names.filter(
    (one) => (one === name || !isSource || name === undefined) && !isSameSource(before.get(one), after.get(one)),
  )) {
    const [old, now] = [before.get(source), after.get(source)];
    const config = {
      ...sourcesIn(settings).find((one) => one.name === source),
      name: source,
      from: (now ?? old)?.from ?? '',
    };
    try {
      await obtainEarlier(run, config, before, offline);
      if (now) await obtainLocked(run, config, remoteSpec(run, config), after, offline);
      const texts = [old, now].map((side) => (side?.settings === undefined ? null : Buffer.from(side.settings)));
      if (old?.settings !== now?.settings)
        result.files.push(
          fileDiff({ source, side: 'upstream', path: 'registry.yaml', item: null }, texts[0], texts[1]),
        );
      result.files.push(
        ...diffContents(run, source, old, now ?? { items: [], files: new Map() }).filter(({ item }) => isWanted(item)),
      );
      result.moves.push(...[moveOf(source, old, now) ?? []].flat());
      result.gains.push(...gainsOf(run, old, now).filter(({ id }) => isWanted(id)));
    } catch (error) {
      result.failed.push(describeFailure(source, error));
    }
  }
  return result;
}

async function latestOf(run: SyncRun, config: SourceConfig, lock: Lock, to: string | undefined): Promise<LockedSource> {
  if (to !== undefined) addressAt(run, config, to);
  const latest = await obtainLatest(run, config, remoteSpec(run, config), lock, {
    force: true,
    to,
    checksMinimumAge: to === undefined && hasRange(run, config),
  });
  if (!isSameContent(latest, lock.get(config.name)))
    run.target.onPreview?.(config.name, { content: latest, store: run.store });
  return latest;
}

function localEdits(
  run: SyncRun,
  name: string,
  installed: Content | undefined,
  locked: LockedSource | undefined,
): FileDiff[] {
  const { layout, workspace } = run;
  const { copy } = planSource(layout, name, locked, locked);
  const onDisk = (file: FileRecord, path: string): Buffer | undefined =>
    file.sha256 === NOT_A_FILE
      ? undefined
      : readBytes(join(layout.readable(name), path), layout.guard.withLimits(workspace.settings.limits), 'fileBytes');
  return copy.exists ? diffContents(run, name, installed, { items: [], files: copy.files }, 'local', onDisk) : [];
}
