import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../core/atomic-write.js';
import type { InstallLayout } from '../project/sources.js';

const HEADER = '# Written by Skillfold, which follows `vendor:` in registry.yaml.\n';

/** The files that tell git how to treat the installed copies and are not yet right, each with a way to write it. */
export function outdatedGitFiles({ folder }: InstallLayout, vendor = false): (() => void)[] {
  // Converted line ends would no longer match the lock.
  const wanted = vendor ? { '.gitignore': '/.work/\n', '.gitattributes': '* -text\n' } : { '.gitignore': '*\n' };
  return Object.entries(wanted)
    .map(([name, rules]) => ({ path: join(folder, name), content: HEADER + rules }))
    .filter(({ path, content }) => !existsSync(path) || readFileSync(path, 'utf8') !== content)
    .map(
      ({ path, content }) =>
        () =>
          writeAtomically(path, content),
    );
}
