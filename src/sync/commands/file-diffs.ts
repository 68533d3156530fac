import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { decodeText } from '../../fs/decode.js';
import type { Entry } from '../../items/item.js';
import type { Content, FileRecord } from '../../sources/lock.js';
import { maskKnownKeys } from '../../text/keys.js';
import { isInPlace } from '../pipeline/installed.js';
import { filesOfItem, ownedFolder } from '../pipeline/item-files.js';
import type { EjectedItem } from '../pipeline/merge/ejected.js';
import { differingFiles } from '../pipeline/merge/ejected.js';
import type { Side } from '../pipeline/merge/merge-files.js';
import { pathsOf } from '../pipeline/plan.js';
import type { SyncRun } from '../pipeline/sync-run.js';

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

const MAX_EDIT_LINES = 5000;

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
export function diffEjected(
  item: Entry,
  { source, id, base }: EjectedItem,
  side: FileDiff['side'],
  after: Side,
): FileDiff[] {
  const folder = ownedFolder(item);
  return differingFiles(base, after).map((file) => {
    const [old, now] = [base, after].map((files) => (files.has(file) ? files.get(file)?.bytes : null));
    return fileDiff({ source, side, path: folder === undefined ? item.path : folder + file, item: id }, old, now);
  });
}

export function fileDiff(
  file: Omit<FileDiff, 'change' | 'patch'>,
  before: Buffer | null | undefined,
  after: Buffer | null | undefined,
): FileDiff {
  const change = before === null ? 'added' : after === null ? 'removed' : 'modified';
  return { ...file, change, patch: maskKnownKeys(patchOf(`${file.source}/${file.path}`, before, after)) };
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
