import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type { Ignore, Options } from 'ignore';
import { findGitFolders } from './git-folder.js';
import { Guard } from './guard.js';
import {
  ancestorsOf,
  gitRootOf,
  isEntry,
  isFolder,
  isLink,
  isWithin,
  pathWithin,
  realPathOrUndefined,
  statOrUndefined,
} from './paths.js';
import { readText } from './read-file.js';

// Matching takes time to the power of a rule's wildcards, so rules and paths beyond any real need are not tried.
const MAX_WILDCARDS = 3;
const MAX_RULES = 5000;
const MAX_DEPTH = 32;

/** The rules of each `.gitignore` that has been read, for as long as the file stays the same. */
const known = new Map<string, { readonly stamp: number; readonly rules: Ignore }>();

/**
 * Whether git would leave out `path` while it keeps `mainFile`. Where it ignores both, as when a whole host folder
 * is ignored, only the rules in the main file's own folder and below say anything about the path.
 */
export function isIgnoredBeside(mainFile: string, path: string, usersRules: readonly string[] = []): boolean {
  const own = dirname(mainFile);
  const top = gitRootOf(own) ?? own;
  return isIgnored(top, mainFile, usersRules) ? isIgnored(own, path, []) : isIgnored(top, path, usersRules);
}

/** Reads the rules itself, since no git may be run on a repository that is not trusted. */
function isIgnored(top: string, path: string, usersRules: readonly string[]): boolean {
  const suffix = isFolder(path) ? '/' : '';
  const folders = ancestorsOf(dirname(path)).filter((folder) => isWithin(top, folder));
  if (folders.length > MAX_DEPTH) return true;
  const common = isEntry(join(top, '.git')) ? findGitFolders(top)?.common : undefined;
  const general = [...(common === undefined ? [] : [join(common, 'info', 'exclude')]), ...usersRules];
  const files = [
    ...folders.map((folder) => [folder, join(folder, '.gitignore')]),
    ...general.map((file) => [top, file]),
  ] as [string, string][];
  for (const [folder, file] of files) {
    const way = pathWithin(folder, path);
    const verdict = way ? rulesIn(file)?.test(way + suffix) : undefined;
    if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
  }
  return false;
}

function rulesIn(file: string): Ignore | undefined {
  const stamp = statOrUndefined(file)?.ctimeMs;
  if (stamp === undefined) return undefined;
  if (known.get(file)?.stamp !== stamp)
    known.set(file, { stamp, rules: noRules().add(textOrNothing(file).split('\n', MAX_RULES).filter(isCheap)) });
  return known.get(file)?.rules;
}

function isCheap(rule: string): boolean {
  return rule.split(/\*+/).length - 1 <= MAX_WILDCARDS;
}

/** The files with the user's rules for all repositories. */
export function usersIgnoreFiles(home: string, configFolder = join(home, '.config')): string[] {
  const settings = [join(home, '.gitconfig'), join(configFolder, 'git', 'config')].map(
    (file) => realPathOrUndefined(file) ?? file,
  );
  const named = /^\s*excludesfile\s*=\s*"?([^"\n#;]+)/im.exec(settings.map(textOrNothing).join('\n'))?.[1]?.trim();
  const file = named === undefined ? join(configFolder, 'git', 'ignore') : resolve(home, named.replace(/^~\//, ''));
  return [realPathOrUndefined(file) ?? file];
}

function textOrNothing(file: string): string {
  try {
    // git does not follow a link here either.
    return isLink(file) ? '' : readText(file, Guard.trusting()).text;
  } catch {
    return '';
  }
}

/** The package loads on first use, since every `load` comes through this file and few skills have dot files. */
function noRules(): Ignore {
  const ignore: (options: Options) => Ignore = createRequire(import.meta.url)('ignore');
  return ignore({ allowRelativePaths: true });
}
