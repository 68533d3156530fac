import { posix } from 'node:path';
import { decodePath } from '../fs/paths.js';
import { MAX_PATH_LENGTH } from '../fs/portable-path.js';
import { unique } from '../util/collections.js';

// Link targets and quoted paths may hold spaces. Elsewhere a path ends at one.
const ENCLOSED = /\]\(<([^<>\n]{1,300})>|\]\(([^()\n"]{1,300})|`([^`\n]{1,300})`|"([^"\n]{1,300})"/g;
const WORD_BREAK = /[\s`'"<>()[\]|,;=*，。、：；（）「」“”]+/;
const PLUGIN_ROOT = /^(?:\$\{?(?:CLAUDE|CODEX|CURSOR)_PLUGIN_ROOT\}?|\$\{extensionPath\})\//;
const SKILL_FOLDER = /^(?:\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\})\//;

/** Where the paths in a text may start from. All have `/`. */
export interface Bases {
  /** The folder of the file that the text is in, then the item's own. */
  readonly folders: readonly string[];
  readonly plugin: string;
  /** The top of its repository, and of its source within that. */
  readonly tops: readonly string[];
}

export interface Pointer {
  readonly path: string;
  /** The text can only mean a path that starts there. A folder counts only then, as `src/` may be the reader's own. */
  readonly isCertain: boolean;
}

/** The paths that an item's text may mean. Most do not exist, and the caller checks. */
export function pointersIn(whole: string, { folders, plugin, tops }: Bases): Pointer[] {
  // Most lines have neither a slash nor a link, and need not be split into words.
  const text = whole
    .split('\n')
    .filter((line) => /[/\\]|\]\(/.test(line))
    .join('\n');
  const enclosed = [...text.matchAll(ENCLOSED)].map((match) =>
    (match[1] ?? match[2] ?? match[3] ?? match[4] ?? '').trim(),
  );
  const words = text.split(WORD_BREAK).filter((word) => word.length <= MAX_PATH_LENGTH);
  const linked = new Set([...text.matchAll(/\]\(([^\s()/]{1,300})\)/g)].map(([, name]) => name));
  const written = unique(
    [...enclosed, ...words].filter((word) => (/[/\\]/.test(word) || linked.has(word)) && !word.includes('://')),
  );
  return written.map(toPath).flatMap((path) => {
    const from = (bases: readonly string[], rest: string, isCertain: boolean): Pointer[] =>
      bases.map((base) => ({ path: posix.join(base, rest).replace(/\/$/, ''), isCertain }));
    if (PLUGIN_ROOT.test(path)) return from([plugin], path.replace(PLUGIN_ROOT, ''), true);
    if (SKILL_FOLDER.test(path)) return from(folders.slice(-1), path.replace(SKILL_FOLDER, ''), true);
    if (/^(?:\.\/)?\.\.\/.*[^./]/.test(path)) return from(folders, path, true);
    return from([...folders, plugin, ...tops], path, false);
  });
}

function toPath(written: string): string {
  // A path with a blank to fill, as in `docs/{name}.md`, stands for the folder before the blank.
  const path = written
    .replaceAll('\\', '/')
    .replace(/^@/, '')
    .replace(/[#?].*/s, '')
    .replace(/(?<=\/)[{$].*/s, '')
    .replace(/[.:!]$/, '');
  return decodePath(path);
}
