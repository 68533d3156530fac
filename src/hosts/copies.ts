import { chmodSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fastGlob from 'fast-glob';
import * as z from 'zod';
import type { Limits } from '../errors/limits.js';
import { temporaryName, writeAtomically } from '../fs/atomic-write.js';
import { isGenerated } from '../fs/generated-files.js';
import { isFolder, namesIn, realPathOrUndefined } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import type { ItemFile } from '../items/flat-copy.js';
import { SKILL_FILE } from '../items/kinds.js';
import { readJsonFile } from '../text/data-file.js';
import { sha256 } from '../util/sha256.js';
import { printJson } from '../util/wording.js';
import { EXPORT_MARKER } from '../workspace/host-table.js';

// The folders that an export makes. Each holds a marker, which says whose copy it is and what was written.

const markerSchema = z.object({ version: z.literal(1), id: z.string(), files: z.record(z.string(), z.string()) });
export type CopyMarker = z.output<typeof markerSchema>;

/** Every entry of a host's skills folder by name, with its marker where it is a copy of ours. */
export function readCopies(folder: string, limits: Limits): Map<string, CopyMarker | undefined> {
  const markerOf = (name: string): CopyMarker | undefined => {
    const path = join(folder, name, EXPORT_MARKER);
    return existsSync(path) ? readJsonFile(path, markerSchema, limits) : undefined;
  };
  return new Map((isFolder(folder) ? readdirSync(folder) : []).map((name) => [name, markerOf(name)]));
}

/** Where the skills in a host's folder really are, which shows those that it has through a link of any name. */
export function realSkillFilesIn(folder: string): Set<string | undefined> {
  return new Set(namesIn(folder).map((name) => realPathOrUndefined(join(folder, name, SKILL_FILE))));
}

export function markerFor(id: string, files: readonly ItemFile[]): CopyMarker {
  return { version: 1, id, files: Object.fromEntries(files.map(({ path, bytes }) => [path, sha256(bytes)])) };
}

/** The files of a copy as they are now, by digest. */
export function digestsIn(folder: string, limits: Limits): CopyMarker['files'] {
  const files = fastGlob
    .sync('**', { cwd: folder, dot: true, followSymbolicLinks: false })
    .filter((file) => file !== EXPORT_MARKER && !file.split('/').some(isGenerated));
  return Object.fromEntries(files.map((file) => [file, sha256(readBytes(join(folder, file), limits, 'fileBytes'))]));
}

/** The copy is made aside, marker first, so that a kill leaves nothing that passes for the user's own skill. */
export function writeCopy(folder: string, marker: CopyMarker, files: readonly ItemFile[]): void {
  const staged = join(dirname(folder), `.${basename(folder)}.${temporaryName()}`);
  writeAtomically(join(staged, EXPORT_MARKER), printJson(marker), { durable: false });
  for (const { path, bytes, executable } of files) {
    writeAtomically(join(staged, path), bytes, { durable: false });
    if (executable) chmodSync(join(staged, path), 0o755);
  }
  removeCopy(folder);
  renameSync(staged, folder);
}

export function removeCopy(folder: string): void {
  rmSync(join(folder, 'SKILL.md'), { force: true });
  rmSync(folder, { recursive: true, force: true });
}
