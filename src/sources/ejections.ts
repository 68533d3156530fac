import { join, relative } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../fs/atomic-write.js';
import { isFile, pathWithin } from '../fs/paths.js';
import { pathProblem } from '../fs/portable-path.js';
import { readJsonFile } from '../text/data-file.js';
import { printJson } from '../util/wording.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';

// An ejected copy remembers the version that it was made from. The text is in the record, which is committed, so that
// any clone can merge, whatever has become of that version upstream.

const EJECTION_VERSION = 1;

const recordSchema = z.object({
  version: z.literal(EJECTION_VERSION),
  source: z.string(),
  id: z.string(),
  kind: z.string(),
  /** By their paths within the copy. A copy that is one file has the empty path. */
  files: z.record(
    z.string().refine((path) => path === '' || pathProblem(path) === undefined, 'expected a path inside the item'),
    z.object({ sha256: z.string(), executable: z.boolean(), text: z.string().optional() }),
  ),
});

export type EjectionRecord = Omit<z.output<typeof recordSchema>, 'version'>;

/** `copy` is the ejected folder or file, which lies directly in its kind's folder. */
export function ejectionFile({ itemsFolder }: Scope, copy: string): string {
  return join(itemsFolder, 'ejected', `${relative(itemsFolder, copy)}.json`);
}

export function readEjection(scope: Scope, copy: string): EjectionRecord | undefined {
  const path = ejectionFile(scope, copy);
  return isFile(path) ? readJsonFile(path, recordSchema, scope.guard) : undefined;
}

export function writeEjection(scope: Scope, copy: string, record: EjectionRecord): void {
  writeAtomically(ejectionFile(scope, copy), printJson({ version: EJECTION_VERSION, ...record }), scope.guard);
}

/** The id of the item of which this file is an ejected copy. */
export function ejectedFrom({ path }: { readonly path: string }, workspace: Workspace): string | undefined {
  for (const scope of scopesOf(workspace)) {
    const [folder, name] = pathWithin(scope.itemsFolder, path)?.split('/') ?? [];
    if (folder && name) return readEjection(scope, join(scope.itemsFolder, folder, name))?.id;
  }
  return undefined;
}
