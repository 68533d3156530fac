import { type Dirent, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isGenerated } from '../fs/generated-files.js';
import { isIgnoredBeside } from '../fs/git-ignore.js';
import type { Guard } from '../fs/guard.js';
import { isFile, isReallyWithin, pathWithin, realPathOrUndefined } from '../fs/paths.js';
import { isKeyFile, isSecretName } from '../fs/secret-names.js';
import { compareText, unique } from '../util/collections.js';
import { type Entry, folderOf, type Item } from './item.js';
import { isSkillFile, ruleOf } from './kinds.js';
import { isMaterialFolder, isPackaging } from './layout.js';

// Which files belong to an item: what `load` lists, `read` gives, and an export or a site copies.

/** Whether the files around its main file are its own. */
export function ownsFolder({ kind, path }: Pick<Item, 'kind' | 'path'>): boolean {
  return ruleOf(kind).ownsFolder(path);
}

/** The folders in which a skill's files may lie: its own, then its plugin's, then its source's. */
export function allowedFolders(skill: Entry): string[] {
  return unique([folderOf(skill), skill.bundleFolder, skill.installFolder].filter((folder) => folder !== null));
}

/** Whether a path may be read as one of the skill's, going by its name. */
export function isOpenPath(path: string, skill: Entry, folders = allowedFolders(skill)): boolean {
  return folders.some((folder, index) => {
    const way = pathWithin(folder, path);
    if (way === undefined) return false;
    if (index > 0 && skill.installFolder === null && isKeyFile(path)) return false;
    const names = way.split('/');
    if (!names.some((name) => name.startsWith('.'))) return true;
    if (names.some((name) => isSecretName(name)) || (index === 0 ? names.slice(0, 1) : names).some(isPackaging))
      return false;
    // All of a synced copy was committed. Elsewhere only the skill's own dot files count, and only those that git keeps.
    return skill.installFolder !== null || (index === 0 && !isIgnoredBeside(join(folder, basename(skill.path)), path));
  });
}

/** Whether a path is still allowed once its links are followed. */
export function isOpenTarget(path: string, skill: Entry, guard: Guard): boolean {
  const target = realPathOrUndefined(path);
  const folders = allowedFolders(skill).map((folder) => realPathOrUndefined(folder) ?? folder);
  return target !== undefined && isOpenPath(target, skill, folders) && guard.mayRead(path);
}

export interface FileList {
  /** From the folder that was listed, with `/`: shallowest first, then by name. */
  readonly files: readonly string[];
  /** Secrets, dot files that git ignores, and links that lead outside or nowhere. */
  readonly leftOut: readonly string[];
}

/** The files that `read` would give from an item's folder, without its main file. */
export function listItemFiles(item: Entry, guard: Guard, top = folderOf(item)): FileList {
  const [files, leftOut]: [string[], string[]] = [[], []];
  const entered = new Set([realPathOrUndefined(top)]);
  const folders = (ownsFolder(item) || top !== folderOf(item)) && guard.mayRead(top) ? [''] : [];
  for (const folder of folders) {
    const entries = entriesOf(join(top, folder));
    if (item.isRoot && top === folderOf(item) && isOtherSkill(folder, entries)) continue;
    for (const entry of entries) {
      const file = folder + entry.name;
      const path = join(top, file);
      if (
        entry.name === '.git' ||
        (folder === '' && isPackaging(entry.name)) ||
        isGenerated(entry.name) ||
        path === item.path
      )
        continue;
      const needsCheck = entry.isSymbolicLink() || /(?:^|\/)\./.test(file);
      const holdsItself = entry.isSymbolicLink() && isReallyWithin(path, top);
      if (holdsItself || (needsCheck && !(isOpenPath(path, item) && isOpenTarget(path, item, guard))))
        leftOut.push(file);
      else if (entry.isFile() || (entry.isSymbolicLink() && isFile(path))) files.push(file);
      else if (entry.isDirectory()) folders.push(`${file}/`);
      else if (entry.isSymbolicLink() && !entered.has(realPathOrUndefined(path))) {
        entered.add(realPathOrUndefined(path));
        folders.push(`${file}/`);
      }
    }
  }
  return { files, leftOut };
}

/** In a skill that is a whole repository, the skills below it are not its files. */
function isOtherSkill(folder: string, entries: readonly Dirent[]): boolean {
  return folder !== '' && entries.some(({ name }) => isSkillFile(name)) && !folder.split('/').some(isMaterialFolder);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  } catch {
    return [];
  }
}
