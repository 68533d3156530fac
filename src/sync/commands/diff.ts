import { join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { decodeText } from '../../fs/decode.js';
import { readBytes } from '../../fs/read-file.js';
import type { SourceConfig } from '../../sources/config.js';
import { type FileRecord, type Files, isSameContent, type Lock } from '../../sources/lock.js';
import { readReceipt } from '../../sources/receipt.js';
import { remoteSources, remoteSpec } from '../pipeline/goals.js';
import { isInPlace } from '../pipeline/installed.js';
import { ownedFolder } from '../pipeline/item-files.js';
import { obtainLatest, obtainLocked } from '../pipeline/obtain.js';
import { pathsOf, planSource } from '../pipeline/plan.js';
import { describeFailure, type SourceFailure } from '../pipeline/report.js';
import { type RunOptions, SyncRun, type SyncTarget } from '../pipeline/sync-run.js';
import { findInstalledItem } from './find-installed.js';
import { Preview } from './preview.js';

export interface DiffOptions extends RunOptions {
  /** Only local edits, with no request. */
  readonly offline?: boolean;
}

export interface FileDiff {
  readonly source: string;
  /** `local`: your edit of the installed version. `upstream`: what a sync would bring. */
  readonly side: 'local' | 'upstream';
  /** Within the source. */
  readonly path: string;
  readonly change: 'added' | 'modified' | 'removed';
  /** A unified diff, or one line where there can be none. */
  readonly patch: string;
}

export interface Diff {
  readonly files: readonly FileDiff[];
  readonly failed: readonly SourceFailure[];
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
    const found = name !== undefined && named.length === 0 ? findInstalledItem(run, remotes, lock, name) : undefined;
    const folder = found && ownedFolder(found.item);
    const isAskedFor = (path: string): boolean =>
      !found || (folder === undefined ? path === found.item.path : path.startsWith(folder));

    const files: FileDiff[] = [];
    const failed: SourceFailure[] = [];
    for (const config of found ? [found.config] : named) {
      try {
        for await (const file of diffSource(run, config, lock, options.offline))
          if (isAskedFor(file.path)) files.push(file);
      } catch (error) {
        failed.push(describeFailure(config.name, error));
      }
    }
    await run.downloader.saveEtags();
    const diagnostics = await preview.warnings(target.workspace);
    return { files, failed, ...(diagnostics.length > 0 && { diagnostics }) };
  });
}

async function* diffSource(run: SyncRun, config: SourceConfig, lock: Lock, offline = false): AsyncGenerator<FileDiff> {
  const { layout, store, workspace } = run;
  const { name } = config;
  const locked = lock.get(name);
  const base: Files = (readReceipt(layout.receipt(name), layout.guard)?.installed ?? locked)?.files ?? new Map();
  // Without the original, an edit can still be named, so failing to get it is no reason to stop.
  if (locked) await obtainLocked(run, config, remoteSpec(run, config), lock, offline).catch(() => {});

  const stored = (file: FileRecord): Buffer | undefined => store.get(file.sha256);
  const compare = (
    side: FileDiff['side'],
    after: Files,
    read: (file: FileRecord, path: string) => Buffer | undefined,
  ): FileDiff[] =>
    pathsOf(base, after)
      .sort()
      .filter((path) => !isInPlace(base.get(path), after.get(path)))
      .map((path) => {
        const [old, now] = [base.get(path), after.get(path)];
        const patch = patchOf(`${name}/${path}`, old ? stored(old) : null, now ? read(now, path) : null);
        return { source: name, side, path, change: old ? (now ? 'modified' : 'removed') : 'added', patch };
      });

  const { copy } = planSource(layout, name, locked, locked);
  const onDisk = (file: FileRecord, path: string): Buffer | undefined =>
    file.sha256 === ''
      ? undefined
      : readBytes(join(layout.readable(name), path), layout.guard.withLimits(workspace.settings.limits), 'fileBytes');
  if (copy.exists) yield* compare('local', copy.files, onDisk);
  if (offline) return;
  const latest = await obtainLatest(run, config, remoteSpec(run, config), lock, true);
  if (!isSameContent(latest, locked)) run.target.onPreview?.(name, { content: latest, store });
  yield* compare('upstream', latest.files, stored);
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
