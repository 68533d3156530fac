import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isGenerated } from '../fs/generated-files.js';
import { isFile, pathWithin, realPathOrUndefined } from '../fs/paths.js';
import { compareText } from '../util/collections.js';
import { type Entry, folderOf } from './item.js';

/** The folders in which a skill's files may lie: its own, then its plugin's or source's. */
export function allowedFolders(skill: Entry): string[] {
  return skill.bundleFolder === null ? [folderOf(skill)] : [folderOf(skill), skill.bundleFolder];
}

/** Whether a path lies in one of the folders, with no dot file or dot folder on the way there. */
export function isOpenPath(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => {
    const way = pathWithin(folder, path);
    return way !== undefined && !/(?:^|\/)\./.test(way);
  });
}

/** Whether a path is still allowed once its links are followed. */
export function isOpenTarget(path: string, skill: Entry): boolean {
  const folders = allowedFolders(skill).flatMap((folder) => realPathOrUndefined(folder) ?? []);
  const target = realPathOrUndefined(path);
  return target !== undefined && isOpenPath(target, folders);
}

/** The files that `read` would give from a skill's folder, less SKILL.md: shallowest first, then by name. */
export function listSkillFiles(skill: Entry, top = folderOf(skill)): string[] {
  const files: string[] = [];
  const entered = new Set([realPathOrUndefined(top)]);
  const folders = [''];
  for (const folder of folders) {
    for (const entry of entriesOf(join(top, folder))) {
      const file = folder + entry.name;
      const path = join(top, file);
      if (entry.name.startsWith('.') || isGenerated(entry.name) || path === skill.path) continue;
      if (entry.isFile()) files.push(file);
      else if (entry.isDirectory()) folders.push(`${file}/`);
      else if (!entry.isSymbolicLink() || !isOpenTarget(path, skill)) continue;
      else if (isFile(path)) files.push(file);
      else if (!entered.has(realPathOrUndefined(path)) && entered.add(realPathOrUndefined(path)))
        folders.push(`${file}/`);
    }
  }
  return files;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  } catch {
    return [];
  }
}
