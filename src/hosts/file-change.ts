import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Diagnostic } from '../errors/diagnostics.js';
import { removeIfUnchanged, retryOnChange, writeAtomically, writeIfPossible } from '../fs/atomic-write.js';
import { type DecodedText, encodeLike } from '../fs/decode.js';
import { removeEmptyFolders, removeEntry } from '../fs/entries.js';
import { Guard } from '../fs/guard.js';
import { ancestorsOf, isLink, pathWithin } from '../fs/paths.js';
import { readIfThere, readText, textOf } from '../fs/read-file.js';
import { splice } from '../text/edit/format.js';
import { sharedEnds } from '../util/collections.js';
import { sha256 } from '../util/sha256.js';
import type { Scope } from '../workspace/scopes.js';
import { guardFor, type Workspace } from '../workspace/workspace.js';

/** A change that has been worked out, and only needs making. */
export interface HostChange {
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
  private readonly bytes: Buffer | undefined;
  private readonly undoFile: string;
  private readonly guard: Guard;

  constructor(
    readonly path: string,
    private readonly what: string,
    workspace: Workspace,
    tier: Scope['tier'],
  ) {
    const { cacheFolder } = workspace;
    this.guard = guardFor(tier, workspace);
    this.bytes = readIfThere(path, this.guard);
    this.original = this.bytes && textOf(this.bytes, path);
    this.text = this.original?.text ?? '';
    this.undoFile = join(cacheFolder, 'undo-v1', sha256(path));
  }

  /** `without` is the present text less anything of ours. */
  planAddition(text: string, without: string): HostChange[] {
    if (text === this.text) return [];
    const before = without === this.text ? this.original?.text : this.restore(without);
    return this.plan(text, () => writeIfPossible(this.undoFile, JSON.stringify(undoOf(before, text))), true);
  }

  planRemoval(without: string): HostChange[] {
    return without === this.text
      ? []
      : this.plan(this.restore(without), () => removeEntry(this.undoFile, Guard.trusting()));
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
      return undoSchema.parse(JSON.parse(readText(this.undoFile, Guard.trusting(), 'fileBytes').text));
    } catch {
      return undefined;
    }
  }

  private plan(text: string | undefined, record: () => void, isAdding = false): HostChange[] {
    const { path, what, original, bytes, guard } = this;
    const goes = text === undefined && !isLink(path);
    const apply = (): void => {
      // The record goes first when adding, since a kill after the write would leave no way back.
      if (isAdding) record();
      if (goes && bytes) removeIfUnchanged(path, bytes, guard);
      else
        writeAtomically(path, original ? encodeLike(original, text ?? '') : (text ?? ''), guard, {
          replaces: bytes ?? null,
        });
      if (!isAdding) record();
    };
    return [{ path, what, action: goes ? 'remove' : original ? 'update' : 'create', apply }];
  }
}

/** The host may write to its file at any time, so each change is worked out afresh when it is made. */
export function replanOnApply(plan: () => HostChange[]): HostChange[] {
  const apply = (): void =>
    retryOnChange(() => {
      for (const change of plan()) change.apply();
    });
  return plan().map((change) => ({ ...change, apply }));
}

/** Removes the folders that a removal has left empty, short of the project's root and the home folder. */
export function removeEmptyFoldersAbove(path: string, workspace: Workspace, tier: Scope['tier']): void {
  const { root, home } = workspace;
  const isInside = (folder: string): boolean => folder !== root && [root, home].some((top) => pathWithin(top, folder));
  const above = ancestorsOf(dirname(path));
  removeEmptyFolders(
    above.slice(
      0,
      above.findIndex((folder) => !isInside(folder)),
    ),
    guardFor(tier, workspace),
  );
}

function undoOf(before: string | undefined, after: string): Undo {
  const digest = sha256(after);
  if (before === undefined) return { digest, earlier: null };
  const { head: start, tail } = sharedEnds(before, after);
  return { digest, earlier: { start, end: after.length - tail, text: before.slice(start, before.length - tail) } };
}

export interface HostChanges {
  readonly changes: HostChange[];
  readonly diagnostics: Diagnostic[];
}

export function joinPlans(plans: readonly HostChanges[]): HostChanges {
  return {
    changes: plans.flatMap(({ changes }) => changes),
    diagnostics: plans.flatMap(({ diagnostics }) => diagnostics),
  };
}
