import { existsSync, lstatSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { writeAtomically, writeIfPossible } from '../fs/atomic-write.js';
import { type DecodedText, encodeLike } from '../fs/decode.js';
import { pathWithin } from '../fs/paths.js';
import { readText } from '../fs/read-file.js';
import { splice } from '../text/edit/format.js';
import { sharedEnds } from '../util/collections.js';
import { sha256 } from '../util/sha256.js';
import type { Workspace } from '../workspace/workspace.js';

/** A change that has been worked out, and only needs making. */
export interface Change {
  readonly path: string;
  readonly action: 'create' | 'update' | 'remove';
  /** Such as `MCP server`. */
  readonly what: string;
  readonly apply: () => void;
}

/** The way back from a first edit: what stood in the one range that it replaced. Null for a file that it made. */
const undoSchema = z.object({
  digest: z.string(),
  earlier: z.object({ start: z.number(), end: z.number(), text: z.string() }).nullable(),
});
type Undo = z.output<typeof undoSchema>;

/** One of the user's files, to which something of ours is added or from which it is taken. */
export class UserFile {
  readonly text: string;
  private readonly original: DecodedText | undefined;
  private readonly undoFile: string;

  constructor(
    readonly path: string,
    private readonly what: string,
    private readonly workspace: Workspace,
  ) {
    const { cacheFolder, settings } = workspace;
    this.original = existsSync(path) ? readText(path, settings.limits, 'fileBytes') : undefined;
    this.text = this.original?.text ?? '';
    this.undoFile = join(cacheFolder, 'undo-v1', sha256(path));
  }

  /** `without` is the present text less anything of ours. */
  planAddition(text: string, without: string): Change[] {
    if (text === this.text) return [];
    const before = without === this.text ? this.original?.text : this.restore(without);
    return this.plan(text, () => writeIfPossible(this.undoFile, JSON.stringify(undoOf(before, text))));
  }

  planRemoval(without: string): Change[] {
    return without === this.text ? [] : this.plan(this.restore(without), () => rmSync(this.undoFile, { force: true }));
  }

  /**
   * Taking our part out cannot tell whether an empty map, or the file itself, was there before. So while the file
   * is as we left it, the record of the edit decides.
   */
  private restore(without: string): string | undefined {
    const undo = this.readUndo();
    if (undo?.digest !== sha256(this.text)) return without === '' ? undefined : without;
    return undo.earlier ? splice(this.text, undo.earlier.start, undo.earlier.end, undo.earlier.text) : undefined;
  }

  private readUndo(): Undo | undefined {
    try {
      return undoSchema.parse(JSON.parse(readFileSync(this.undoFile, 'utf8')));
    } catch {
      return undefined;
    }
  }

  private plan(text: string | undefined, record: () => void): Change[] {
    const { path, what, original } = this;
    const goes = text === undefined && !lstatSync(path).isSymbolicLink();
    const apply = (): void => {
      if (goes) removeWithEmptyFolders(path, this.workspace);
      else writeAtomically(path, original ? encodeLike(original, text ?? '') : (text ?? ''));
      record();
    };
    return [{ path, what, action: goes ? 'remove' : original ? 'update' : 'create', apply }];
  }
}

/** Removes a file, then the folders above it that this leaves empty, short of the project's root and the home folder. */
export function removeWithEmptyFolders(path: string, { root, home }: Workspace): void {
  rmSync(path, { force: true });
  const isInside = (folder: string): boolean => folder !== root && [root, home].some((top) => pathWithin(top, folder));
  try {
    for (let folder = dirname(path); isInside(folder); folder = dirname(folder)) rmdirSync(folder);
  } catch {}
}

function undoOf(before: string | undefined, after: string): Undo {
  const digest = sha256(after);
  if (before === undefined) return { digest, earlier: null };
  const { head: start, tail } = sharedEnds(before, after);
  return { digest, earlier: { start, end: after.length - tail, text: before.slice(start, before.length - tail) } };
}
