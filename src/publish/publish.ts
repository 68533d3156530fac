import { dirname, join, posix, resolve } from 'node:path';
import * as z from 'zod';
import type { Problem } from '../errors/diagnostics.js';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import { withMutex } from '../fs/mutex.js';
import { isFile, isWithin, statOrUndefined, toPosix } from '../fs/paths.js';
import { findCollision, pathProblem } from '../fs/portable-path.js';
import { readText } from '../fs/read-file.js';
import { guardOf } from '../items/access.js';
import type { ItemFile } from '../items/flat-copy.js';
import { copyItem, flatNames } from '../items/flat-copy.js';
import { type Entry, folderOf } from '../items/item.js';
import { KINDS, type Kind, ruleOf } from '../items/kinds.js';
import { pointersIn } from '../items/pointers.js';
import { PLACEHOLDERS } from '../items/starters.js';
import { openFolders } from '../registry/open-snapshot.js';
import { sign } from '../signatures/sign.js';
import { INDEX_PATH, INDEX_SCHEMA, publishedUrl, siteTypeOf } from '../sync/backends/site-index.js';
import { readJsonFile } from '../text/data-file.js';
import { sha256 } from '../util/sha256.js';
import { listSome, shorten } from '../util/wording.js';
import type { LocationOptions } from '../workspace/environment.js';
import { resolveSetting } from '../workspace/environment.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { packArchive } from './pack.js';
import { isWithheld, keyWarnings, whyWithheld } from './withhold.js';
import { checkVersion, writeIfDifferent, writeIndex } from './write-index.js';

export interface PublishOptions extends LocationOptions {
  /** The folder that the web server serves. */
  readonly out: string;
  /** Keep this version installable, as `URL#VERSION` or by a range. */
  readonly release?: string;
  /** The file of an SSH key with which to sign the index. */
  readonly sign?: string;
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
  const release = options.release === undefined ? undefined : checkVersion(options.release);
  const workspace = await openWorkspace(options);
  const keyFile = options.sign === undefined ? undefined : resolveSetting(workspace.cwd, options.sign, workspace.home);
  if (keyFile !== undefined && !isFile(keyFile))
    throw fileError('NOT_FOUND', 'there is no such key', { path: keyFile, hint: 'Name the file of an SSH key.' });
  const signer = keyFile === undefined ? undefined : (bytes: Buffer): string => sign(bytes, keyFile, workspace);
  const top = resolve(workspace.cwd, folder);
  workspace.guard.named(top).checkRead(top);
  const found = await openFolders(workspace, [folder]);
  const indexFile = resolve(workspace.cwd, options.out, INDEX_PATH);
  const site = workspace.guard.named(indexFile);
  const diagnostics = [...found.diagnostics];
  const snapshot = found.without((entry) => {
    const message = whyWithheld(entry, top, workspace);
    if (message)
      diagnostics.push(
        warningAt(entry.path, { code: 'left-out', message, hint: 'Copy it into the folder to publish it.' }),
      );
    return message !== undefined;
  });
  const items: Publication['items'][number][] = [];
  const index: Record<string, unknown> = { $schema: INDEX_SCHEMA };
  let written = 0;

  for (const kind of KINDS) {
    const listings = [
      ...flatNames(snapshot.winners(kind), { earlier: kind === 'skill' ? earlierNames(indexFile, site) : undefined }),
    ].flatMap(([entry, name]) => {
      const packed = packItem(entry, name, workspace, diagnostics);
      if (!packed) return [];
      const digest = sha256(packed.bytes);
      const url = publishedUrl(digest, packed.type);
      if (writeIfDifferent(join(dirname(indexFile), url), packed.bytes, site)) written++;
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
        ...(name !== entry.name && { id: entry.id }),
      }));
    } else if (listings.length > 0) {
      index[ruleOf(kind).folder] = Object.fromEntries(listings.map(({ name, digest }) => [name, digest]));
    }
  }

  // Clients would remove whatever the index leaves out, so a file that cannot be read stops it being replaced.
  // It stops a first release too, which could never be corrected.
  const fault = diagnostics.find(({ severity }) => severity === 'error');
  if (fault?.path && (isFile(indexFile) || release !== undefined)) {
    throw fileError('INVALID_FILE', `${fault.message}; the site was left as it was`, {
      path: fault.path,
      hint: fault.hint ?? 'Mend it.',
    });
  }
  if (items.length === 0)
    throw new SkillfoldError('NOT_FOUND', `${folder} has nothing to publish`, {
      hint: 'Name a folder with skills in it.',
    });
  // Without this file, GitHub Pages leaves out `.well-known` and turns Markdown into HTML.
  writeIfDifferent(resolve(workspace.cwd, options.out, '.nojekyll'), Buffer.alloc(0), site);
  await withMutex(indexFile, site, () => writeIndex(indexFile, index, site, { release, sign: signer }));
  return { index: indexFile, items, written, diagnostics };
}

const earlierSchema = z.object({ skills: z.array(z.object({ name: z.string(), id: z.string().optional() })) });

/** The skill that each name of the site stood for. The index has an id where the name is not the skill's own. */
function earlierNames(indexFile: string, site: Guard): Map<string, string> {
  try {
    return new Map(readJsonFile(indexFile, earlierSchema, site).skills.map(({ name, id = name }) => [name, id]));
  } catch {
    return new Map();
  }
}

const UNWRITTEN: Problem = {
  code: 'placeholder',
  message: 'is published with the description that `new` wrote',
  hint: 'Write your own, and publish again.',
};

function packItem(entry: Entry, name: string, workspace: Workspace, diagnostics: Diagnostic[]): Packed | undefined {
  const { guard } = workspace;
  try {
    const { files, diagnostics: leftOut } = copyItem(entry, name, guard, (path) =>
      isWithheld(path, entry.path, workspace),
    );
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
    diagnostics.push(
      ...(PLACEHOLDERS.description.test(entry.description) ? [warningAt(entry.path, UNWRITTEN)] : []),
      ...leftOut,
      ...longNames(entry, files),
      ...leftBehind(entry, guard),
      ...files.flatMap((file) => keyWarnings(join(folderOf(entry), file.path), file.bytes)),
    );
    const [only] = files;
    if (!only || files.length > 1 || siteTypeOf(entry.kind) === 'archive')
      return { type: 'archive', bytes: packArchive(files) };
    return { type: 'file', bytes: only.bytes };
  } catch (error) {
    diagnostics.push(skippedFile(entry.path, error));
    return undefined;
  }
}

function leftBehind(entry: Entry, guard: Guard): Diagnostic[] {
  const { path, bundleFolder } = entry;
  const bases = { folders: [toPosix(dirname(path))], plugin: toPosix(bundleFolder ?? dirname(path)), tops: [] };
  const outside = pointersIn(readText(path, guardOf(entry, guard)).text, bases).find(
    (pointer) => pointer.isCertain && !isWithin(dirname(path), pointer.path) && statOrUndefined(pointer.path),
  )?.path;
  const hint = 'A site has no plugins: move the file into the folder of the skill that needs it.';
  return outside
    ? [warningAt(path, { code: 'outside-file', message: `points at ${outside}, which is not published with it`, hint })]
    : [];
}

/** Some clients know no more of the tar format than its first 100 bytes of a name. */
function longNames({ path }: Entry, files: readonly ItemFile[]): Diagnostic[] {
  const long = files
    .map((file) => file.path)
    .filter((name) => Buffer.byteLength(posix.basename(name)) > 100 || Buffer.byteLength(name) > 255);
  const problem: Problem = {
    code: 'long-file-name',
    message: `other clients may cut the name of ${listSome(long, 3)}`,
    hint: 'Keep file names within 100 bytes.',
  };
  return long.length > 0 ? [warningAt(path, problem)] : [];
}
