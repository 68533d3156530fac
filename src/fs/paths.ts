import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

export function toPosix(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** The `/`-separated way from `folder` to `path`, or undefined when that leads outside the folder. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = toPosix(relative(folder, path));
  return way === '..' || way.startsWith('../') || isAbsolute(way) ? undefined : way;
}

export function isWithin(folder: string, path: string): boolean {
  return pathWithin(folder, path) !== undefined;
}

/** The folder itself, then each one above it. */
export function ancestorsOf(folder: string): string[] {
  const folders = [folder];
  for (let last = folder; dirname(last) !== last; last = dirname(last)) folders.push(dirname(last));
  return folders;
}

const QUIET = { throwIfNoEntry: false } as const;

/** Follows links. Undefined for whatever cannot be reached, for whatever reason. */
export function statOrUndefined(path: string): Stats | undefined {
  try {
    return statSync(path, QUIET);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return statOrUndefined(path)?.isDirectory() ?? false;
}

export function isFile(path: string): boolean {
  return statOrUndefined(path)?.isFile() ?? false;
}

export function realPathOrUndefined(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Whether a path, which need not exist yet, lies in a folder once its links are followed. */
export function isReallyWithin(folder: string, path: string): boolean {
  const [realFolder, realPath] = [folder, path].map(followLinks);
  return realFolder !== undefined && realPath !== undefined && isWithin(realFolder, realPath);
}

const MAX_LINKS = 40;

/** Where a path, which need not exist yet, really is or would be made. Undefined where links lead in a circle. */
export function followLinks(path: string): string | undefined {
  let current = path;
  for (let links = 0; links < MAX_LINKS; links++) {
    const whole = realPathOrUndefined(current);
    if (whole !== undefined) return whole;
    const existing = ancestorsOf(current).find(isEntry) ?? current;
    const [real, folder] = [existing, dirname(existing)].map(realPathOrUndefined);
    if (real !== undefined) return join(real, relative(existing, current));
    const target = folder !== undefined && isLink(existing) ? readlinkSync(existing) : undefined;
    // After another link, `..` would not lead where the text says.
    if (
      folder === undefined ||
      target === undefined ||
      /(?:^|[/\\])(?!\.\.?[/\\])[^/\\]+[/\\](?:.*[/\\])?\.\.(?:[/\\]|$)/.test(target)
    )
      return undefined;
    current = join(resolve(folder, target), relative(existing, current));
  }
  return undefined;
}

/** Whether anything is there, even a link that dangles. */
export function isEntry(path: string): boolean {
  return lstatOrUndefined(path) !== undefined;
}

export function isLink(path: string): boolean {
  return lstatOrUndefined(path)?.isSymbolicLink() ?? false;
}

function lstatOrUndefined(path: string): Stats | undefined {
  try {
    return lstatSync(path, QUIET);
  } catch {
    return undefined;
  }
}

/** What a folder holds, sorted. Nothing, where it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Undoes the escapes of a link, such as `%20`. A stray `%` stays as it is. */
export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** The nearest folder that has a `.git`. */
export function gitRootOf(folder: string): string | undefined {
  return ancestorsOf(folder).find((above) => statOrUndefined(join(above, '.git')));
}
