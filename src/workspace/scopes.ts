import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf, realPathOrUndefined } from '../fs/paths.js';
import type { Environment } from './environment.js';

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
}

export function userScope({ home }: Environment): Scope {
  const folder = join(home, '.skills');
  return scopeAt('user', folder, folder);
}

export function projectScopeAt(root: string): Scope {
  return scopeAt('project', root, join(root, '.skills'));
}

/** The folders from the current one up to the project root, nearest first. Empty in the home folder. */
export function projectFolders(environment: Environment): string[] {
  const usersOwn = [environment.home, userScope(environment).folder].map(realPathOrUndefined);
  const isUsersOwn = (folder: string): boolean => usersOwn.includes(realPathOrUndefined(folder));
  const ancestors = ancestorsOf(environment.cwd);
  const nearestWith = (marker: string): string | undefined =>
    ancestors.find((folder) => existsSync(join(folder, marker)) && !isUsersOwn(folder));

  const root = nearestWith(SETTINGS_FILE) ?? nearestWith('.git') ?? environment.cwd;
  return isUsersOwn(root)
    ? []
    : ancestors.slice(0, ancestors.indexOf(root) + 1).filter((folder) => !isUsersOwn(folder));
}

function scopeAt(tier: Scope['tier'], folder: string, itemsFolder: string): Scope {
  return { tier, folder, itemsFolder, settingsFile: join(folder, SETTINGS_FILE), lockFile: join(folder, LOCK_FILE) };
}
