import { basename, join } from 'node:path';
import { diff3Merge } from 'node-diff3';
import { SkillfoldError } from '../../../errors/skillfold-error.js';
import { decodeText, editedBytes } from '../../../fs/decode.js';
import { pathWithin } from '../../../fs/paths.js';
import { findCollision } from '../../../fs/portable-path.js';
import { readIfThere } from '../../../fs/read-file.js';
import type { FileRecord } from '../../../sources/lock.js';
import { sha256 } from '../../../util/sha256.js';
import { backupsFolder, writeBackup } from '../../../workspace/backups.js';
import type { Scope } from '../../../workspace/scopes.js';

/** A file on one side of a merge. `bytes` is absent where only its digest is known. */
export interface FileVersion extends FileRecord {
  readonly bytes?: Buffer;
}

export type Side = ReadonlyMap<string, FileVersion>;

export interface Conflict {
  /** The source, or the ejected item. */
  readonly name: string;
  /** Your file, which is as it was. */
  readonly path: string;
  /** Where to settle it. The next merge takes this file, once it has no markers. */
  readonly resolveIn: string;
}

interface Merge {
  /** What becomes of each of your files that changes. Undefined for one that goes. */
  readonly changes: Map<string, FileVersion | undefined>;
  readonly conflicts: Conflict[];
}

interface MergeSite {
  readonly name: string;
  readonly scope: Scope;
  readonly pathOf: (file: string) => string;
  readonly dryRun?: boolean;
}

const MARKER = /^(?:<{7} yours|\|{7} before|>{7} upstream)/m;
/** Finding what two texts share takes quadratic time. */
const MAX_MERGED_LINES = 20_000;

export class MergeConflict extends SkillfoldError {
  constructor(
    readonly conflicts: readonly Conflict[],
    root: string,
  ) {
    const shown = (path: string): string => pathWithin(root, path) ?? path;
    const lines = conflicts.map(({ path, resolveIn }) => `\n  ${shown(path)}: settle it in ${shown(resolveIn)}`);
    super(
      'MERGE_CONFLICT',
      `upstream's changes conflict with yours, so ${conflicts[0]?.name} was left as it is:${lines.join('')}`,
      {
        hint: 'Edit each .conflict file into what you want, with no markers left, and run this again. Empty it to delete the file. For a binary file, copy yours or the .upstream beside it to that name. A dry run writes none of these.',
      },
    );
  }
}

export function mergeFiles(
  files: readonly string[],
  [base, mine, theirs]: readonly [Side, Side, Side],
  site: MergeSite,
): Merge {
  const merge: Merge = { changes: new Map(), conflicts: [] };
  for (const file of files) {
    const sides = [base.get(file), mine.get(file), theirs.get(file)] as const;
    const [old, own, other] = sides;
    if (isSameFile(old, other) || isSameFile(own, other)) continue;
    const executable =
      (old && other && old.executable !== other.executable ? other : (own ?? other))?.executable === true;
    const take = (bytes: Buffer | undefined): unknown =>
      merge.changes.set(file, bytes && { bytes, executable, sha256: sha256(bytes) });
    const { text, isClean } = isSameFile(old, own) ? { text: undefined, isClean: true } : mergeTexts(sides);
    if (isClean) take(text === undefined ? other?.bytes : editedBytes(own?.bytes ?? Buffer.alloc(0), text));
    else {
      const resolveIn = conflictFile(site, file, sides);
      const settled = readIfThere(resolveIn, site.scope.guard);
      if (settled && !MARKER.test(decodeText(settled)?.text ?? '')) take(settled.length > 0 ? settled : undefined);
      else merge.conflicts.push({ name: site.name, path: site.pathOf(file), resolveIn });
      if (settled || site.dryRun) continue;
      if (text === undefined) writeBackup(site.scope, resolveIn.replace(/conflict$/, 'upstream'), other?.bytes ?? '');
      else writeBackup(site.scope, resolveIn, text);
    }
  }
  return merge;
}

/** One side may have a file where the other has a folder. Paths with no value are on their way out. */
export function refuseCollision(name: string, files: ReadonlyMap<string, unknown>): void {
  const collision = findCollision([...files].flatMap(([path, file]) => (file && path !== '' ? path : [])));
  if (collision)
    throw new SkillfoldError(
      'MERGE_CONFLICT',
      `${collision.join(' and ')} cannot both exist, so ${name} was left as it is`,
      { hint: 'Rename yours, and run this again.' },
    );
}

/** git may have changed the line ends in a teammate's clone. */
export function isSameFile(one: FileVersion | undefined, other: FileVersion | undefined): boolean {
  return one?.sha256 === other?.sha256 || (textIn(one) !== undefined && textIn(one) === textIn(other));
}

function textIn(file: FileVersion | undefined): string | undefined {
  return file?.bytes && decodeText(file.bytes)?.text;
}

/** There is no text where a side is binary. A base that is not at hand shares nothing with either side. */
function mergeTexts([old, own, other]: readonly (FileVersion | undefined)[]): {
  text: string | undefined;
  isClean: boolean;
} {
  const texts = [textIn(old) ?? '', own ? textIn(own) : '', other ? textIn(other) : ''];
  if (texts.includes(undefined)) return { text: undefined, isClean: false };
  const [o = [], a = [], b = []] = texts.map((text) => text?.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const isMergeable = own && other && Math.max(o.length, a.length, b.length) <= MAX_MERGED_LINES;
  const regions = isMergeable ? diff3Merge(a, o, b) : [{ ok: undefined, conflict: { a, o, b } }];
  const block = (lines: readonly string[]): string => lines.join('').replace(/[^\n]$/, '$&\n');
  const parts = regions.map(({ ok, conflict }) =>
    conflict
      ? `<<<<<<< yours\n${block(conflict.a)}||||||| before\n${block(conflict.o)}=======\n${block(conflict.b)}>>>>>>> upstream\n`
      : ok.join(''),
  );
  return { text: parts.join(''), isClean: regions.every(({ ok }) => ok) };
}

/** It is named after the three versions, so what was settled for one conflict never answers another. */
function conflictFile(
  { scope, name, pathOf }: MergeSite,
  file: string,
  sides: readonly (FileVersion | undefined)[],
): string {
  const key = sha256([name, file, ...sides.map((side) => side?.sha256)].join('\0')).slice(0, 10);
  return join(backupsFolder(scope), 'conflicts', key, `${basename(pathOf(file))}.conflict`);
}
