import { foldersAbove } from './posix-paths.js';

const WINDOWS_RESERVED = /^(?:con|conin\$|conout\$|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?: *\.|$)/i;
/** macOS passes over these in a name. */
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const MAX_NAME_BYTES = 255;
/** macOS allows 1,024 bytes for a whole path, and some are needed for the folder above. */
export const MAX_PATH_LENGTH = 900;
/** No system takes a longer path, so one that is longer is turned down before any work is done on it. */
export const MAX_SYSTEM_PATH_LENGTH = 4096;

/** The same for any two names that macOS or Windows may take for one, such as `s` and `ſ`. */
function foldName(name: string): string {
  if (/^[\0-\x7f]*$/.test(name)) return name.toLowerCase();
  return name.replace(IGNORED_BY_MACOS, '').normalize('NFC').toLowerCase().toUpperCase().toLowerCase();
}

/** Whether some system would take this name for `.git`. */
export function isGitName(name: string): boolean {
  return /^(?:\.git|git~1)[. ]*(?::|$)/.test(foldName(name));
}

/** Whether a stored path could name a place outside the folder that it is joined to, on any system. */
export function leavesFolder(path: string): boolean {
  return /^(?:[/\\]|[a-z]:)|(?:^|[/\\])\.\.(?:[/\\]|$)/i.test(path);
}

/** Why a relative path with `/` cannot be written alike on Linux, macOS and Windows; undefined when it can. */
export function pathProblem(path: string): string | undefined {
  if (path.length > MAX_SYSTEM_PATH_LENGTH) return 'is too long a path';
  if (leavesFolder(path)) return 'leads outside its folder';
  if (/[\ud800-\udfff]/u.test(path)) return 'is not valid Unicode';
  for (const name of path.split('/')) {
    if (name === '' || name === '.') return 'has an empty name in it';
    if (/[\\:*?"<>|\x00-\x1f]/.test(name)) return 'has a character that Windows does not allow';
    if (/[. ]$/.test(name)) return 'ends in a dot or space, which Windows does not allow';
    if (WINDOWS_RESERVED.test(name)) return 'has a name that Windows reserves';
    if (isGitName(name)) return 'would make a git repository';
    if (Buffer.byteLength(name) > MAX_NAME_BYTES) return 'has too long a name';
  }
  return undefined;
}

/** Two of these files, or their folders, that would be one where letter case and accent encoding are ignored. */
export function findCollision(files: Iterable<string>): [string, string] | undefined {
  const taken = new TakenPaths();
  for (const file of files) {
    const collision = taken.claim(file);
    if (collision) return collision;
  }
  return undefined;
}

export class TakenPaths {
  private readonly taken = new Map<string, string>();

  /** Takes a file's path, unless it or a folder of it collides with one taken before. Then it gives those two. */
  claim(file: string): [string, string] | undefined {
    for (const shown of [...foldersAbove(file).slice(1), file]) {
      const folded = foldName(shown.replace(/\/$/, ''));
      const earlier = this.taken.get(folded) ?? shown;
      if (earlier !== shown) return [earlier, shown];
      this.taken.set(folded, shown);
    }
    return undefined;
  }
}
