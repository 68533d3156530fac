import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { nearNames } from '../errors/near-names.js';
import { worktreeOf } from '../fs/git-folder.js';
import { Guard } from '../fs/guard.js';
import { ancestorsOf, gitRootOf, isWithin, realPathOrUndefined } from '../fs/paths.js';
import { readText } from '../fs/read-file.js';
import type { Environment } from './environment.js';
import { HOSTS, SHARED_FOLDER } from './host-table.js';

const SETTINGS_FILE = 'registry.yaml';
const LOCK_FILE = 'registry.lock.json';

/** Where one tier keeps its own files. */
export interface Scope {
  readonly tier: 'project' | 'user';
  /** Holds registry.yaml and the lock, and is what relative paths in them start from. */
  readonly folder: string;
  readonly settingsFile: string;
  readonly lockFile: string;
  /** The `.skills` folder. */
  readonly itemsFolder: string;
  /** For all of these files. It has the default limits, since they hold the settings that change those. */
  readonly guard: Guard;
}

export function userScope({ home }: Environment): Scope {
  const folder = join(home, '.skills');
  return scopeAt('user', folder, folder, Guard.trusting());
}

export function projectScopeAt(root: string, { home }: Environment): Scope {
  return scopeAt('project', root, join(root, '.skills'), Guard.ofProject(root, home));
}

/** The folders from the current one up to the project root, nearest first. Empty in the home folder. */
export function projectFolders(environment: Environment): string[] {
  const usersOwn = [environment.home, userScope(environment).folder].map(realPathOrUndefined);
  const isUsersOwn = (folder: string): boolean => usersOwn.includes(realPathOrUndefined(folder));
  const all = ancestorsOf(environment.cwd);
  // A worktree often lies inside its main checkout, whose files are those of another branch.
  const worktree = worktreeOf(environment.cwd)?.top;
  const ancestors = worktree === undefined ? all : all.slice(0, all.indexOf(worktree) + 1);
  const nearest = (test: (folder: string) => boolean): string | undefined =>
    ancestors.find((folder) => test(folder) && !isUsersOwn(folder));

  const root =
    nearest((folder) => hasOwnSettings(folder, environment)) ??
    nearest((folder) => existsSync(join(folder, '.git'))) ??
    environment.cwd;
  return isUsersOwn(root)
    ? []
    : ancestors.slice(0, ancestors.indexOf(root) + 1).filter((folder) => !isUsersOwn(folder));
}

/** The nearest project around this one, within the same repository. */
export function projectAbove({ folder, settingsFile }: Scope, environment: Environment): string | undefined {
  if (!existsSync(settingsFile)) return undefined;
  const top = gitRootOf(folder);
  const isReached = (above: string): boolean =>
    top === undefined ? !isWithin(above, environment.home) : isWithin(top, above) && above !== environment.home;
  return ancestorsOf(folder)
    .slice(1)
    .filter(isReached)
    .find((above) => above !== userScope(environment).folder && hasOwnSettings(above, environment));
}

function hasOwnSettings(folder: string, environment: Environment): boolean {
  return existsSync(join(folder, SETTINGS_FILE)) && !isOtherToolsSettings(projectScopeAt(folder, environment));
}

const SETTING_KEYS =
  `paths sources vendor budget catalogbudget allowmissing showhidden track tracks docfolders limits inherit disabled credentials autoinstall policy extends lint usage`.split(
    ' ',
  );

const OTHER_TOOLS_KEYS = ['apiversion', 'openapi', 'swagger', 'storage'];

/**
 * Kubernetes, Docker and others use the name registry.yaml too. Such a file is a list, or most of its keys are not
 * even near one of ours. It is judged without a parser, as this runs before every command.
 */
export function isOtherToolsSettings({ settingsFile, lockFile, guard }: Scope, minKeys = 0): boolean {
  if (existsSync(lockFile)) return false;
  let text: string;
  try {
    text = readText(settingsFile, guard).text;
  } catch {
    return false;
  }
  const keys = [...text.matchAll(/^["']?([\w.-]{1,64})["']?[ \t]*:/gm)]
    .map(([, key = '']) => key.toLowerCase().replace(/[-_]/g, ''))
    .filter((key) => key !== 'version');
  if (keys.length < minKeys) return false;
  if (keys.length === 0) return /^- /m.test(text);
  if (keys.some((key) => OTHER_TOOLS_KEYS.includes(key))) return true;
  const ours = keys
    .slice(0, 100)
    .filter((key) => SETTING_KEYS.includes(key) || (key.length > 3 && nearNames(key, SETTING_KEYS).length > 0));
  return ours.length * 2 < Math.min(keys.length, 100) || /^sources:\s*\n\s*- name:/m.test(text);
}

function scopeAt(tier: Scope['tier'], folder: string, itemsFolder: string, guard: Guard): Scope {
  return {
    tier,
    folder,
    itemsFolder,
    guard,
    settingsFile: join(folder, SETTINGS_FILE),
    lockFile: join(folder, LOCK_FILE),
  };
}

/** Tells whether a real path lies in the user tier's folder or in a host's user folder. */
export function usersFolderTest(environment: Environment): (realPath: string) => boolean {
  const hosts = Object.values(HOSTS).map((host) => resolve(host.userFolder(environment)));
  const tops = [userScope(environment).folder, join(environment.home, SHARED_FOLDER), ...hosts];
  const folders = tops
    .flatMap((top) => [top, join(top, 'skills')])
    .flatMap((folder) => realPathOrUndefined(folder) ?? []);
  return (realPath) => folders.some((folder) => isWithin(folder, realPath));
}

/** With fewer keys, a file that cannot be read is more likely a broken one of ours. */
export const MIN_FOREIGN_KEYS = 2;
