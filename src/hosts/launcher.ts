import { delimiter, isAbsolute, join, relative, resolve } from 'node:path';
import { ancestorsOf, isFile, toPosix } from '../fs/paths.js';
import { MAIN_FILE, packageFolder } from '../workspace/environment.js';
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

/** Node looks for the package from the current folder up. No shell reads any of these words in its own way. */
const FROM_ANY_FOLDER = ['node', '-r', 'skillfold/cli', '-e', '0', 'skillfold'];
const OUR_WORDS = new RegExp(
  String.raw`^(?:(?:cmd /c )?skillfold|${FROM_ANY_FOLDER.join(' ')}|node ["']?.*dist/cli/main\.cjs["']?) `,
);

/** `shared`: for a file that is committed. `private`: for this user, from any folder. */
export function findLauncher(workspace: Workspace, use: 'shared' | 'private'): Launcher {
  const dependency = findDependency(workspace);
  if (dependency && use === 'shared') {
    return { words: ['node', toPosix(relative(workspace.root, dependency))], isRelative: true, isMissing: false };
  }
  const isInstalled = isOnPath(workspace);
  const byName = use === 'shared' || (isInstalled && !dependency);
  // A model is told to run this, so it is the program that is running now, and never one that the project brings.
  const words = byName ? ['skillfold'] : ['node', toPosix(join(packageFolder(), MAIN_FILE))];
  return { words, isRelative: false, isMissing: byName && !isInstalled };
}

function findDependency({ project, root }: Workspace): string | undefined {
  return (project ? ancestorsOf(root) : [])
    .map((folder) => join(folder, 'node_modules', 'skillfold', MAIN_FILE))
    .find(isFile);
}

/** The words for a host, which may start anywhere. `placeholder` is what it fills with the project's path. */
export function hostWords({ words, isRelative }: Launcher, placeholder?: string): readonly string[] {
  if (!isRelative) return words;
  return placeholder ? ['node', `${placeholder}/${words.at(-1)}`] : FROM_ANY_FOLDER;
}

/** As `hostWords`, for a server. On Windows a global install is a batch file, but a project's files serve all systems. */
export function programWords(launcher: Launcher, tier: Scope['tier'], placeholder?: string): readonly string[] {
  const words = hostWords(launcher, placeholder);
  return process.platform === 'win32' && tier === 'user' && words.length === 1 ? ['cmd', '/c', ...words] : words;
}

/** The arguments of a command line that starts Skillfold in any of the ways that `connect` writes. */
export function argumentsOf(line: string): string | undefined {
  const start = OUR_WORDS.exec(line)?.[0];
  return start === undefined ? undefined : line.slice(start.length);
}

/** What a command line that `connect` wrote would start, if that is gone. A project's wish for PATH is checked apart. */
export function missingProgram(line: string, workspace: Workspace, tier: Scope['tier']): string | undefined {
  const start = OUR_WORDS.exec(line)?.[0].trim();
  if (start === undefined) return missingAbsoluteProgram(line);
  if (!start.startsWith('node ')) return tier === 'user' && !isOnPath(workspace) ? 'skillfold' : undefined;
  if (start === FROM_ANY_FOLDER.join(' ')) return findDependency(workspace) ? undefined : 'node_modules/skillfold';
  const written = start
    .slice('node '.length)
    .replace(/^["']|["']$/g, '')
    .replaceAll(`'\\''`, "'");
  const path = resolve(workspace.root, written.replace(/^\$\{(?:CLAUDE_PROJECT_DIR|workspaceFolder)[^}]*\}/, '.'));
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
