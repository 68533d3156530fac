import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Ignore, Options } from 'ignore';
import { Guard } from './guard.js';
import { ancestorsOf, gitRootOf, isFolder, isLink, isWithin, pathWithin, statOrUndefined } from './paths.js';
import { readText } from './read-file.js';

/** The rules of each `.gitignore` that has been read, for as long as the file stays the same. */
const known = new Map<string, { readonly stamp: number; readonly rules: Ignore }>();

/**
 * Whether git would leave out `path` while it keeps `mainFile`. Where it ignores both, as when a whole host folder
 * is ignored, only the rules in the main file's own folder and below say anything about the path.
 */
export function isIgnoredBeside(mainFile: string, path: string): boolean {
  const own = dirname(mainFile);
  const top = gitRootOf(own) ?? own;
  return isIgnored(isIgnored(top, mainFile) ? own : top, path);
}

/** Reads the rules itself, since no git may be run on a repository that is not trusted. */
function isIgnored(top: string, path: string): boolean {
  const suffix = isFolder(path) ? '/' : '';
  const folders = ancestorsOf(dirname(path)).filter((folder) => isWithin(top, folder));
  const files = [...folders.map((folder) => [folder, '.gitignore']), [top, '.git/info/exclude']] as [string, string][];
  for (const [folder, name] of files) {
    const way = pathWithin(folder, path);
    const verdict = way ? rulesIn(join(folder, name))?.test(way + suffix) : undefined;
    if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
  }
  return false;
}

function rulesIn(file: string): Ignore | undefined {
  const stamp = statOrUndefined(file)?.ctimeMs;
  if (stamp === undefined) return undefined;
  if (known.get(file)?.stamp !== stamp) known.set(file, { stamp, rules: noRules().add(textOrNothing(file)) });
  return known.get(file)?.rules;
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
