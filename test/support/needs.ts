import { spawnSync } from 'node:child_process';
import { lstatSync, symlinkSync } from 'node:fs';
import { TestRunner } from 'vitest';

export const isWindows = process.platform === 'win32';

/** How `treeOf` marks a file that is executable. Windows has no such bit. */
export const EXECUTABLE = isWindows ? '' : ' (x)';

const skip = (reason) => TestRunner.getCurrentTest().context.skip(reason);
const hasGit = spawnSync('git', ['--version']).status === 0;

/** Skips the running test where there is no git, as under Wine. */
export function needGit() {
  if (!hasGit) skip('git is not installed');
}

/** Makes a link, or skips the running test where the system makes none. */
export function symlink(target, path, type) {
  try {
    symlinkSync(target, path, type);
  } catch (error) {
    if (!isWindows) throw error;
  }
  // Wine reports success for some links that it does not make.
  if (!lstatSync(path, { throwIfNoEntry: false })) skip('links cannot be made here');
}
