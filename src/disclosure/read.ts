import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { decodeText } from '../fs/decode.js';
import type { Guard } from '../fs/guard.js';
import { decodePath, isFolder, pathWithin } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { allowedFolders, isOpenPath, isOpenTarget, listItemFiles } from '../items/files.js';
import { isLfsPointer } from '../items/git-files.js';
import { type Entry, folderOf } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { countTokens } from '../text/tokens/count.js';
import { unique } from '../util/collections.js';
import { formatBytes, formatCount, oneLine, plural } from '../util/wording.js';
import type { DisclosureContext } from './context.js';
import { countUse } from './context.js';
import { type Disclosure, disclose } from './disclosure.js';
import { describeSize } from './file-text.js';
import { fillPlaceholders, placeholdersOf } from './placeholders.js';
import { fromOneVersion } from './retry-on-sync.js';
import { findSections, pickSection } from './sections.js';

export interface ReadOptions {
  /** Only the section under this heading. */
  readonly section?: string;
  /** Only the headings, each with the size of its section. */
  readonly outline?: boolean;
}

const HAS_HEADINGS = /(?:\.(?:mdx?|markdown|txt)|[/\\][^./\\]+)$/i;
const MAX_FILES_IN_LISTING = 500;

/** L3: one file of a skill, one section of it, or its outline. A folder gives its list of files. */
export function read(
  context: DisclosureContext,
  name: string,
  file: string,
  options: ReadOptions = {},
): Promise<Disclosure> {
  return fromOneVersion(context, ({ snapshot, ledger }) => {
    const skill = snapshot.resolve('skill', name);
    const { path, guard } = locateFile(snapshot, skill, file);
    if (options.section !== undefined && isFolder(path)) {
      throw new SkillfoldError('USAGE', `${file} is a folder, and has no sections`, { hint: 'Name a file in it.' });
    }
    const result = disclose(isFolder(path) ? listFolder(skill, path, guard) : readPart(path, file, options, guard));
    ledger?.record('file', `${skill.id}/${file}`, result);
    countUse(context, 'read', [skill]);
    return result;
  });
}

function locateFile(snapshot: Snapshot, skill: Entry, file: string): { path: string; guard: Guard } {
  const [guard, origin] = [snapshot.guardOf(skill), snapshot.originOf(skill)];
  const folders = allowedFolders(skill);
  const written = fillPlaceholders(file, placeholdersOf(snapshot.workspace, skill)).replaceAll('\\', '/');
  if (written.toLowerCase() === 'skill.md') return { path: skill.path, guard };

  // A link in Markdown escapes its spaces, and one with a leading slash starts at the top of the repository.
  const spellings = unique([written, decodePath(written)]);
  const fromTop =
    skill.installFolder === null ? [] : spellings.map((spelling) => join(skill.installFolder ?? '', spelling));
  const candidates = [
    ...spellings.flatMap((spelling) => folders.map((folder) => resolve(folder, spelling))),
    ...fromTop,
  ];
  const allowed = candidates.filter((path) => !path.includes('\0') && isOpenPath(path, skill));
  const path = allowed.find((candidate) => existsSync(candidate));
  if (path !== undefined && isOpenTarget(path, skill, guard)) return { path, guard };
  if (origin && path === undefined) return locateFile(snapshot, origin, file);
  // Refused alike whether or not the file exists, so that nothing is learnt about the outside.
  if (path !== undefined || allowed[0] !== candidates[0]) {
    throw new SkillfoldError('FORBIDDEN_PATH', `${file} is private, or leads outside ${skill.id}`, {
      hint: `Only files inside ${folders.findLast((folder) => guard.mayRead(folder)) ?? 'its own folder'} can be read, and no secrets or dot files that git ignores.`,
    });
  }
  const near = nearNames(written, listItemFiles(skill, guard).files);
  throw new SkillfoldError('NOT_FOUND', `${skill.id} has no file ${file}`, {
    hint: didYouMean(near, 'Read "." to list its files.'),
    candidates: near,
  });
}

function readPart(path: string, file: string, { section, outline }: ReadOptions, guard: Guard): string {
  const bytes = readBytes(path, guard, 'fileBytes');
  if (isLfsPointer(bytes)) return `${file} is kept in Git LFS, and its content was not fetched.`;
  const text = decodeText(bytes)?.text;
  if (text === undefined) return `${file} is a binary file of ${formatBytes(bytes.length)}, at ${path}`;
  if (section === undefined && !outline) return text;

  const sectionsOf = (markdown: string): ReturnType<typeof findSections> =>
    HAS_HEADINGS.test(path) ? findSections(markdown) : [];
  const part = section === undefined ? text : pickSection(sectionsOf(text), section, file).text;
  if (!outline) return part;
  const lines = sectionsOf(part).map(
    ({ level, title, text }) => `${'#'.repeat(level)} ${title} (${formatCount(countTokens(text))})`,
  );
  const summary = `${file}: ${plural(countTokens(part), 'token')}`;
  return lines.length > 0
    ? [`${summary}. Its sections, with their tokens:`, ...lines].join('\n')
    : `${summary}, no headings.`;
}

function listFolder(skill: Entry, folder: string, guard: Guard): string {
  const files = listItemFiles(skill, guard, folder).files.toSorted();
  const prefix = pathWithin(folderOf(skill), folder) ?? pathWithin(skill.bundleFolder ?? folder, folder);
  const lines = files.slice(0, MAX_FILES_IN_LISTING).map((file) => {
    return `- ${oneLine(prefix ? `${prefix}/${file}` : file)} (${describeSize(join(folder, file), guard)})`;
  });
  if (files.length > lines.length)
    lines.push(`- ${plural(files.length - lines.length, 'more file')}. Read a subfolder.`);
  return [`${plural(files.length, 'file')}, with their tokens:`, ...lines].join('\n');
}
