import { spawnSync } from 'node:child_process';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Guard } from './guard.js';
import { isFile } from './paths.js';

interface ProgramOptions {
  /** No program is taken from this guard's project. */
  readonly guard: Guard;
  readonly variables: Readonly<Record<string, string | undefined>>;
}

export function findProgram(name: string, options: ProgramOptions): string | undefined {
  return searchPath(options)
    .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
    .find(isFile);
}

/** Runs one of the user's programs over some input. Undefined where it is not installed. */
export function filterThrough(
  name: string,
  args: readonly string[],
  input: Buffer,
  options: ProgramOptions,
): { isOk: boolean; output: string; errors: string } | undefined {
  const program = findProgram(name, options);
  const result =
    program === undefined
      ? undefined
      : spawnSync(program, args, { input, cwd: dirname(program), env: options.variables, encoding: 'utf8' });
  return result && { isOk: result.status === 0, output: result.stdout ?? '', errors: result.stderr ?? '' };
}

/** The user's PATH, less the current folder and the project's `node_modules/.bin`, which npm adds unasked. */
export function searchPath({ variables, guard }: ProgramOptions): string[] {
  const written = Object.entries(variables).find(([name]) => isPathName(name))?.[1] ?? process.env.PATH ?? '';
  return written
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !(basename(folder) === '.bin' && guard.isInProject(folder)));
}

export function isPathName(name: string): boolean {
  return (process.platform === 'win32' ? name.toUpperCase() : name) === 'PATH';
}
