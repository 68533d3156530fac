import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fastGlob from 'fast-glob';
import * as z from 'zod';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { hasCode } from '../../errors/skillfold-error.js';
import { isTemporaryName, sweepTemporaries } from '../../fs/atomic-write.js';
import { FolderSwap } from '../../fs/folder-swap.js';
import { isGenerated } from '../../fs/generated-files.js';
import type { Guard } from '../../fs/guard.js';
import { isLink, namesIn } from '../../fs/paths.js';
import { readBytes } from '../../fs/read-file.js';
import type { ItemFile } from '../../items/flat-copy.js';
import { readJsonFile } from '../../text/data-file.js';
import { sha256 } from '../../util/sha256.js';
import { printJson } from '../../util/wording.js';
import { backUp, lateEditsWarning } from '../../workspace/backups.js';
import type { Scope } from '../../workspace/scopes.js';
import { EXPORT_MARKER, EXPORT_WORK_FOLDER } from '../../workspace/well-known-names.js';
import { guardFor, type Workspace, writableScope } from '../../workspace/workspace.js';
import type { ExportTarget } from '../host-paths.js';

// The folders that an export makes. Each holds a marker, which says whose copy it is and what was written.

const markerSchema = z.object({ version: z.literal(1), id: z.string(), files: z.record(z.string(), z.string()) });
export type CopyMarker = z.output<typeof markerSchema>;

export function markerFor(id: string, files: readonly ItemFile[]): CopyMarker {
  return { version: 1, id, files: Object.fromEntries(files.map(({ path, bytes }) => [path, sha256(bytes)])) };
}

/** The copies in one host's skills folder. They are replaced as a source's are, and under the same mutex. */
export class HostCopies extends FolderSwap {
  /** For the edits that had to be copied aside. */
  readonly diagnostics: Diagnostic[] = [];
  private readonly scope: Scope;

  constructor({ skillsFolder, tier }: ExportTarget, workspace: Workspace) {
    super(skillsFolder, EXPORT_WORK_FOLDER, guardFor(tier, workspace));
    this.scope = writableScope(workspace, tier === 'user');
  }

  /** Whether a command that was killed has left work behind. */
  get hasLeftovers(): boolean {
    return namesIn(this.folder).some((name) => name === EXPORT_WORK_FOLDER || isTemporaryName(name));
  }

  /** The files of a copy as they are now, by digest. One whose line ends git has changed counts as it was written. */
  digestsIn(folder: string, marker: CopyMarker | undefined): CopyMarker['files'] {
    const entries = fastGlob
      .sync('**', { cwd: folder, dot: true, followSymbolicLinks: false, onlyFiles: false, objectMode: true })
      .filter(
        ({ path, dirent }) => !dirent.isDirectory() && path !== EXPORT_MARKER && !path.split('/').some(isGenerated),
      );
    const digestOf = (path: string): string => {
      const [bytes, written] = [readBytes(join(folder, path), this.guard, 'fileBytes'), marker?.files[path]];
      const digest = sha256(bytes);
      if (written === undefined || digest === written || !isUtf8(bytes)) return digest;
      return ['\n', '\r\n'].some((end) => sha256(bytes.toString().replace(/\r?\n/g, end)) === written)
        ? written
        : digest;
    };
    return Object.fromEntries(entries.map(({ path, dirent }) => [path, dirent.isFile() ? digestOf(path) : '']));
  }

  /** Puts a copy in place; without one, removes it. `seen` is what the plan found there, and may go. */
  put(
    name: string,
    copy: { marker: CopyMarker; files: readonly ItemFile[] } | undefined,
    seen: CopyMarker['files'],
  ): void {
    // The marker goes first, so that no scan takes a half-made copy for a skill.
    const files = copy && [
      { path: EXPORT_MARKER, bytes: Buffer.from(printJson(copy.marker)), executable: false },
      ...copy.files,
    ];
    try {
      this.replace(
        name,
        files?.map((file) => ({ ...file, bytes: () => file.bytes })),
      );
    } finally {
      this.recover(seen);
    }
  }

  /** Completes any replacement, and backs up the edits in what was replaced. */
  recover(seen: CopyMarker['files'] = {}): void {
    this.finish((name, replaced) => {
      const marker = markerIn(replaced, this.guard);
      const actual = this.digestsIn(replaced, marker);
      const edits = editedFiles(actual, marker).filter((file) => seen[file] !== actual[file]);
      if (edits.length === 0) return;
      const backup = backUp(this.scope, name, replaced, edits);
      this.diagnostics.push(lateEditsWarning(backup, name, edits));
    });
    sweepTemporaries(this.folder, this.guard);
  }
}

export function editedFiles(actual: CopyMarker['files'], marker: CopyMarker | undefined): string[] {
  return Object.keys(actual).filter((file) => marker?.files[file] !== actual[file]);
}

/** Every entry of a host's skills folder by name, with its marker where it is a copy of ours. */
export function readCopies(folder: string, guard: Guard): Map<string, CopyMarker | undefined> {
  const names = namesIn(folder).filter((name) => name !== EXPORT_WORK_FOLDER && !isTemporaryName(name));
  return new Map(names.map((name) => [name, markerIn(join(folder, name), guard)]));
}

/** A link is the user's, wherever it leads. */
function markerIn(folder: string, guard: Guard): CopyMarker | undefined {
  const path = join(folder, EXPORT_MARKER);
  if (!existsSync(path) || isLink(folder) || !guard.mayRead(path)) return undefined;
  try {
    return readJsonFile(path, markerSchema, guard);
  } catch (error) {
    if (!hasCode(error, 'INVALID_FILE')) throw error;
    // A marker that a merge has damaged vouches for no file, so the copy counts as edited.
    return markerFor('', []);
  }
}
