import { join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { decodeText } from '../../fs/decode.js';
import { readBytes } from '../../fs/read-file.js';
import type { Entry } from '../../items/item.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Content, LockedSource } from '../../sources/lock.js';
import { type FileRecord, isSameContent, type Lock } from '../../sources/lock.js';
import { readReceipt } from '../../sources/receipt.js';
import { addressAt, remoteSources, remoteSpec } from '../pipeline/goals.js';
import { isInPlace } from '../pipeline/installed.js';
import { filesOfItem, ownedFolder } from '../pipeline/item-files.js';
import type { EjectedItem } from '../pipeline/merge/ejected.js';
import { differingFiles, findEjected, ownSide, upstreamSide } from '../pipeline/merge/ejected.js';
import type { Side } from '../pipeline/merge/merge-files.js';
import { obtainLatest, obtainLocked } from '../pipeline/obtain.js';
import { pathsOf, planSource } from '../pipeline/plan.js';
import type { SourceMove } from '../pipeline/report.js';
import { describeFailure, moveOf, type SourceFailure } from '../pipeline/report.js';
import { type RunOptions, SyncRun, type SyncTarget } from '../pipeline/sync-run.js';
import { findInstalledItem } from './find-installed.js';
import { Preview } from './preview.js';

export interface DiffOptions extends RunOptions {
  /** Only local edits, with no request. */
  readonly offline?: boolean;
  /** Compare with this tag, commit or release, instead of what a sync would take. */
  readonly to?: string;
}

export interface FileDiff {
  readonly source: string;
  /** `local`: your edit of the installed version. `upstream`: what a sync would bring. */
  readonly side: 'local' | 'upstream';
  /** Within the source. */
  readonly path: string;
  /** The id of the item that it belongs to. */
  readonly item: string | null;
  readonly change: 'added' | 'modified' | 'removed';
  /** A unified diff, or one line where there can be none. */
  readonly patch: string;
}

export interface Diff {
  readonly files: readonly FileDiff[];
  readonly failed: readonly SourceFailure[];
  /** The commits or versions that were compared. */
  readonly moves: readonly SourceMove[];
  /** The skills whose example requests upstream's would take. Absent when there are none. */
  readonly diagnostics?: readonly Diagnostic[];
}

const MAX_EDIT_LINES = 5000;

/** `name` is a source, or one item of one. Changes nothing in the project. */
export function diff(target: SyncTarget, name: string | undefined, options: DiffOptions = {}): Promise<Diff> {
  const preview = new Preview();
  return SyncRun.with({ ...target, onPreview: preview.onPreview }, options, async (run) => {
    const { settings, lock } = run.readFiles();
    const remotes = remoteSources(run, settings);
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

    const result = { files: [] as FileDiff[], failed: [] as SourceFailure[], moves: [] as SourceMove[] };
    for (const config of found ? [found.config] : named) {
      const locked = lock.get(config.name);
      const add = (files: readonly FileDiff[]): unknown =>
        result.files.push(...files.filter(({ path }) => !found || filesOfItem(found.item, [path]).includes(path)));
      try {
        // Without the original, an edit can still be named, so failing to get it is no reason to stop.
        if (locked) await obtainLocked(run, config, remoteSpec(run, config), lock, options.offline).catch(() => {});
        const installed = readReceipt(run.layout.receipt(config.name), run.layout.guard)?.installed ?? locked;
        add(localEdits(run, config.name, installed, locked));
        if (found && ejected) add(diffEjected(found.item, ejected, 'local', ownSide(ejected, run)));
        const latest = options.offline ? locked : await latestOf(run, config, lock, options.to);
        result.moves.push(...[moveOf(config.name, locked, latest) ?? []].flat());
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

async function latestOf(run: SyncRun, config: SourceConfig, lock: Lock, to: string | undefined): Promise<LockedSource> {
  if (to !== undefined) addressAt(run, config, to);
  const latest = await obtainLatest(run, config, remoteSpec(run, config), lock, { force: true, to });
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
    file.sha256 === ''
      ? undefined
      : readBytes(join(layout.readable(name), path), layout.guard.withLimits(workspace.settings.limits), 'fileBytes');
  return copy.exists ? diffContents(run, name, installed, { items: [], files: copy.files }, 'local', onDisk) : [];
}

export function diffContents(
  { store }: SyncRun,
  source: string,
  before: Content | undefined,
  after: Content,
  side: FileDiff['side'] = 'upstream',
  read = (file: FileRecord, _: string) => store.get(file.sha256),
): FileDiff[] {
  const paths = pathsOf(before?.files, after.files)
    .filter((path) => !isInPlace(before?.files.get(path), after.files.get(path)))
    .sort();
  // An item within another's folder comes later, and so has the file.
  const items = [...(before?.items ?? []), ...after.items].sort((a, b) => a.path.length - b.path.length);
  const owners = new Map(items.flatMap((item) => filesOfItem(item, paths).map((path) => [path, item.id])));
  return paths.map((path) => {
    const [old, now] = [before?.files.get(path), after.files.get(path)];
    return fileDiff(
      { source, side, path, item: owners.get(path) ?? null },
      old ? store.get(old.sha256) : null,
      now ? read(now, path) : null,
    );
  });
}

/** Both sides are compared with the version that the copy was made from. */
function diffEjected(item: Entry, { source, id, base }: EjectedItem, side: FileDiff['side'], after: Side): FileDiff[] {
  const folder = ownedFolder(item);
  return differingFiles(base, after).map((file) => {
    const [old, now] = [base, after].map((files) => (files.has(file) ? files.get(file)?.bytes : null));
    return fileDiff({ source, side, path: folder === undefined ? item.path : folder + file, item: id }, old, now);
  });
}

function fileDiff(
  file: Omit<FileDiff, 'change' | 'patch'>,
  before: Buffer | null | undefined,
  after: Buffer | null | undefined,
): FileDiff {
  const change = before === null ? 'added' : after === null ? 'removed' : 'modified';
  return { ...file, change, patch: patchOf(`${file.source}/${file.path}`, before, after) };
}

/** `null` is a file that does not exist on that side; `undefined` is one whose content is not at hand. */
function patchOf(path: string, before: Buffer | null | undefined, after: Buffer | null | undefined): string {
  const [old, now] = [before, after].map((bytes) => (bytes === null ? '' : bytes && decodeText(bytes)?.text));
  if (old === undefined || now === undefined) return `${path} differs (binary, or not at hand)\n`;
  if (old === now && before && after)
    return `${path} differs only in its ${before.equals(after) ? 'executable bit' : 'encoding or line ends'}\n`;
  const [oldName, newName] = [before ? `a/${path}` : '/dev/null', after ? `b/${path}` : '/dev/null'];
  const settings = { context: 3, maxEditLength: MAX_EDIT_LINES, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(oldName, newName, old, now, undefined, undefined, settings) ?? `${path} differs throughout\n`
  );
}
