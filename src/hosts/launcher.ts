import { delimiter, isAbsolute, join, relative, resolve } from 'node:path';
import { ancestorsOf, isFile, toPosix } from '../fs/paths.js';
import { packageFolder } from '../workspace/environment.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';

/** How another program can start the CLI. Never through npx, which would download a package of that name. */
export interface Launcher {
  readonly words: readonly string[];
  /** The last word is a path from the project root. */
  readonly isRelative: boolean;
  /** Nothing was found, so the words will only start after a global install. */
  readonly isMissing: boolean;
}

const MAIN_FILE = 'dist/cli/main.cjs';
const OUR_WORDS = /^(?:(?:cmd \/c )?skillfold|node ["']?.*dist\/cli\/main\.cjs["']?) /;

/** `shared`: for a file that is committed. `private`: for this user, from any folder. */
export function findLauncher(workspace: Workspace, use: 'shared' | 'private'): Launcher {
  const dependency = (workspace.project ? ancestorsOf(workspace.root) : [])
    .map((folder) => join(folder, 'node_modules', 'skillfold', MAIN_FILE))
    .find(isFile);
  if (dependency && use === 'shared') {
    return { words: ['node', toPosix(relative(workspace.root, dependency))], isRelative: true, isMissing: false };
  }
  const isInstalled = isOnPath(workspace);
  const byName = use === 'shared' || (isInstalled && !dependency);
  // A model is told to run this, so it is the program that is running now, and never one that the project brings.
  const words = byName ? ['skillfold'] : ['node', toPosix(join(packageFolder(), MAIN_FILE))];
  return { words, isRelative: false, isMissing: byName && !isInstalled };
}

/** Whether a command line is one that `connect` writes, in any of its forms, for these arguments. */
export function isOurCommand(line: string, args: string): boolean {
  const start = OUR_WORDS.exec(line)?.[0];
  return start !== undefined && line === start + args;
}

/** What a command line that `connect` wrote would start, if that is gone. A project's wish for PATH is checked apart. */
export function missingProgram(line: string, workspace: Workspace, tier: Scope['tier']): string | undefined {
  const start = OUR_WORDS.exec(line)?.[0].trim();
  if (start === undefined) return missingAbsoluteProgram(line);
  if (!start.startsWith('node ')) return tier === 'user' && !isOnPath(workspace) ? 'skillfold' : undefined;
  const written = start
    .slice('node '.length)
    .replace(/^["']|["']$/g, '')
    .replaceAll(`'\\''`, "'");
  const path = resolve(workspace.root, written.replace(/^\$\{CLAUDE_PROJECT_DIR[^}]*\}/, '.'));
  return isFile(path) ? undefined : path;
}

/** For a line that was written by hand. Its program's path may have spaces, so any of its beginnings may be it. */
function missingAbsoluteProgram(line: string): string | undefined {
  const words = line.split(' ');
  const exists = words.some((_, at) => isFile(words.slice(0, at + 1).join(' ')));
  return isAbsolute(line) && !exists ? words[0] : undefined;
}

/** npm adds `.bin` folders to PATH only while it runs a script, so a host will not have them. */
function isOnPath({ variables }: Workspace): boolean {
  const name = process.platform === 'win32' ? 'skillfold.cmd' : 'skillfold';
  return (variables.PATH ?? variables.Path ?? '')
    .split(delimiter)
    .some((folder) => folder !== '' && !/node_modules[/\\]\.bin/.test(folder) && isFile(join(folder, name)));
}
