import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import type { Limits } from '../errors/limits.js';
import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import { writeAtomically } from '../fs/atomic-write.js';
import { withMutex } from '../fs/mutex.js';
import { isFile, isWithin, statOrUndefined, toPosix } from '../fs/paths.js';
import { findCollision, pathProblem } from '../fs/portable-path.js';
import { readText } from '../fs/read-file.js';
import { copyItem, flatNames } from '../items/flat-copy.js';
import type { Entry } from '../items/item.js';
import { KINDS, type Kind, ruleOf } from '../items/kinds.js';
import { pointersIn } from '../items/pointers.js';
import { openFolders } from '../registry/snapshot.js';
import { INDEX_PATH, INDEX_SCHEMA, publishedUrl, siteTypeOf } from '../sync/backends/site-index.js';
import { sha256 } from '../util/sha256.js';
import { shorten } from '../util/wording.js';
import type { LocationOptions } from '../workspace/environment.js';
import { openWorkspace } from '../workspace/workspace.js';
import { packArchive } from './pack.js';

export interface PublishOptions extends LocationOptions {
  /** The folder that the web server serves. */
  readonly out: string;
}

export interface Publication {
  /** The path of index.json. */
  readonly index: string;
  /** `name` differs from the item's own where that was taken, or is not valid on a site. */
  readonly items: readonly { readonly id: string; readonly kind: Kind; readonly name: string }[];
  /** How many artifacts are new. Those of earlier versions stay. */
  readonly written: number;
  readonly diagnostics: readonly Diagnostic[];
}

interface Packed {
  readonly type: 'file' | 'archive';
  readonly bytes: Buffer;
}

const MAX_DESCRIPTION_LENGTH = 1024;

/** Writes a static site for the items in a folder. The index goes last, so it never names a file that is not there. */
export async function publish(folder: string, options: PublishOptions): Promise<Publication> {
  const workspace = await openWorkspace(options);
  const snapshot = await openFolders(workspace, [folder]);
  const indexFile = resolve(workspace.cwd, options.out, INDEX_PATH);
  const diagnostics = [...snapshot.diagnostics];
  const items: Publication['items'][number][] = [];
  const index: Record<string, unknown> = { $schema: INDEX_SCHEMA };
  let written = 0;

  for (const kind of KINDS) {
    const listings = [...flatNames(snapshot.winners(kind))].flatMap(([entry, name]) => {
      const packed = packItem(entry, name, workspace.settings.limits, diagnostics);
      if (!packed) return [];
      const digest = sha256(packed.bytes);
      const url = publishedUrl(digest, packed.type);
      if (writeIfDifferent(join(dirname(indexFile), url), packed.bytes)) written++;
      items.push({ id: entry.id, kind, name });
      return { name, entry, digest, url, type: packed.type };
    });
    if (kind === 'skill') {
      index.skills = listings.map(({ name, entry, digest, url, type }) => ({
        name,
        type: type === 'file' ? 'skill-md' : type,
        description: shorten(entry.description || name, MAX_DESCRIPTION_LENGTH - 1),
        url,
        digest: `sha256:${digest}`,
      }));
    } else if (listings.length > 0) {
      index[ruleOf(kind).folder] = Object.fromEntries(listings.map(({ name, digest }) => [name, digest]));
    }
  }

  // Clients would remove whatever the index leaves out, so a file that cannot be read stops it being replaced.
  const fault = diagnostics.find(({ severity }) => severity === 'error');
  if (fault?.path && isFile(indexFile)) {
    throw fileError('INVALID_FILE', `${fault.message}; the site was left as it was`, {
      path: fault.path,
      hint: fault.hint ?? 'Mend it.',
    });
  }
  if (items.length === 0)
    throw new SkillfoldError('NOT_FOUND', `${folder} has nothing to publish`, {
      hint: 'Name a folder with skills in it.',
    });
  await withMutex(indexFile, () => writeIfDifferent(indexFile, Buffer.from(`${JSON.stringify(index)}\n`)));
  return { index: indexFile, items, written, diagnostics };
}

function packItem(entry: Entry, name: string, limits: Limits, diagnostics: Diagnostic[]): Packed | undefined {
  try {
    const { files, diagnostics: leftOut } = copyItem(entry, name, limits);
    const paths = [name, ...files.map(({ path }) => path)];
    const unfit = paths.find((path) => pathProblem(path) !== undefined);
    const problem = unfit ? `"${unfit}" ${pathProblem(unfit)}` : findCollision(paths.slice(1))?.join(' collides with ');
    if (problem)
      throw fileError('FORBIDDEN_PATH', problem, {
        path: entry.path,
        hint: 'Rename it, or no client could install it.',
      });
    if (name !== entry.name) {
      const hint = 'A site has no plugins, and its names are lower-case ASCII.';
      diagnostics.push(
        warningAt(entry.path, { code: 'renamed', message: `${entry.id} is published as ${name}`, hint }),
      );
    }
    diagnostics.push(...leftOut, ...leftBehind(entry, limits));
    const [only] = files;
    if (!only || files.length > 1 || siteTypeOf(entry.kind) === 'archive')
      return { type: 'archive', bytes: packArchive(files) };
    return { type: 'file', bytes: only.bytes };
  } catch (error) {
    diagnostics.push(skippedFile(entry.path, error));
    return undefined;
  }
}

function writeIfDifferent(path: string, bytes: Buffer): boolean {
  const earlier = statOrUndefined(path);
  if (earlier?.size === bytes.length && readFileSync(path).equals(bytes)) return false;
  // nginx's ETag is the size and the time in whole seconds, so a second version in one second would pass for the first.
  const modifiedAt = earlier && new Date(Math.max(Date.now(), earlier.mtimeMs + 1000));
  writeAtomically(path, bytes, { modifiedAt });
  return true;
}

function leftBehind({ path, bundleFolder }: Entry, limits: Limits): Diagnostic[] {
  const bases = { folders: [toPosix(dirname(path))], plugin: toPosix(bundleFolder ?? dirname(path)), tops: [] };
  const outside = pointersIn(readText(path, limits).text, bases).find(
    (pointer) => pointer.isCertain && !isWithin(dirname(path), pointer.path) && statOrUndefined(pointer.path),
  )?.path;
  const hint = 'A site has no plugins: move the file into the folder of the skill that needs it.';
  return outside
    ? [warningAt(path, { code: 'outside-file', message: `points at ${outside}, which is not published with it`, hint })]
    : [];
}
