import { chmodSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fastGlob from 'fast-glob';
import * as z from 'zod';
import { temporaryName, writeAtomically } from '../core/atomic-write.js';
import { readJsonFile } from '../core/data-file.js';
import type { Limits } from '../core/limits.js';
import { isLitter } from '../core/litter.js';
import { isFolder } from '../core/paths.js';
import { readBytes } from '../core/read-file.js';
import { sha256 } from '../core/sha256.js';
import { printJson } from '../core/wording.js';
import { EXPORT_MARK } from '../project/hosts.js';
import type { ItemFile } from '../registry/flat-copy.js';

// The folders that an export makes. Each holds a mark, which says whose copy it is and what was written.

const markSchema = z.object({ version: z.literal(1), id: z.string(), files: z.record(z.string(), z.string()) });
export type Mark = z.output<typeof markSchema>;

/** Every entry of a host's skills folder by name, with its mark where it is a copy of ours. */
export function readCopies(folder: string, limits: Limits): Map<string, Mark | undefined> {
  const markOf = (name: string): Mark | undefined => {
    const path = join(folder, name, EXPORT_MARK);
    return existsSync(path) ? readJsonFile(path, markSchema, limits) : undefined;
  };
  return new Map((isFolder(folder) ? readdirSync(folder) : []).map((name) => [name, markOf(name)]));
}

export function markFor(id: string, files: readonly ItemFile[]): Mark {
  return { version: 1, id, files: Object.fromEntries(files.map(({ path, bytes }) => [path, sha256(bytes)])) };
}

/** The files of a copy as they are now, by digest. */
export function digestsIn(folder: string, limits: Limits): Mark['files'] {
  const files = fastGlob
    .sync('**', { cwd: folder, dot: true, followSymbolicLinks: false })
    .filter((file) => file !== EXPORT_MARK && !file.split('/').some(isLitter));
  return Object.fromEntries(files.map((file) => [file, sha256(readBytes(join(folder, file), limits, 'fileBytes'))]));
}

/** The copy is made aside, mark first, so that a kill leaves nothing that passes for the user's own skill. */
export function writeCopy(folder: string, mark: Mark, files: readonly ItemFile[]): void {
  const staged = join(dirname(folder), `.${basename(folder)}.${temporaryName()}`);
  writeAtomically(join(staged, EXPORT_MARK), printJson(mark), { durable: false });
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
