import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { ancestorsOf, isFolder } from '../fs/paths.js';

export type EnvironmentVariables = Readonly<Record<string, string | undefined>>;

export interface LocationOptions {
  /** Where to look for the project. Defaults to the current folder. */
  readonly cwd?: string;
  /** Stands in for `process.env`: `HOME`, `SKILLFOLD_CACHE` and the rest. */
  readonly env?: EnvironmentVariables;
}

/** Everything that Skillfold takes from the process, gathered once. */
export interface Environment {
  readonly cwd: string;
  readonly home: string;
  readonly cacheFolder: string;
  readonly variables: EnvironmentVariables;
}

export function readEnvironment({ cwd = '.', env = process.env }: LocationOptions): Environment {
  const folder = resolve(cwd);
  if (!isFolder(folder))
    throw new SkillfoldError('NOT_FOUND', `${folder} is not a folder`, { hint: 'Check the path.' });
  const home = resolve((process.platform === 'win32' && env.USERPROFILE) || env.HOME || homedir());
  const caches = env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME) ? env.XDG_CACHE_HOME : join(home, '.cache');
  return { cwd: folder, home, cacheFolder: resolve(env.SKILLFOLD_CACHE || join(caches, 'skillfold')), variables: env };
}

/** Resolves a path from a settings file, where no shell has expanded `~` and a Windows user may have typed `\`. */
export function resolveSetting(base: string, path: string, home: string): string {
  const portable = path.replaceAll('\\', '/');
  return /^~(?:\/|$)/.test(portable) ? join(home, portable.slice(1)) : resolve(base, portable);
}

/** The folder of the installed package, which holds the bundled tier. */
export function packageFolder(): string {
  const here = dirname(fileURLToPath(import.meta.url));
  return ancestorsOf(here).find((folder) => existsSync(join(folder, 'package.json'))) ?? here;
}

/** The CLI, within the package. */
export const MAIN_FILE = 'dist/cli/main.cjs';
