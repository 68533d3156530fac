import { join } from 'node:path';
import { readIfThere } from '../../fs/read-file.js';
import type { InstallLayout } from '../../sources/install-layout.js';

const HEADER = '# Written by Skillfold, which follows `vendor:` in registry.yaml.\n';

/** The files that tell git how to treat the installed copies and are not yet right. */
export function outdatedGitFiles(
  { folder, guard }: InstallLayout,
  vendor = false,
): { path: string; content: string }[] {
  // Converted line ends would no longer match the lock.
  const wanted = vendor ? { '.gitignore': '/.work/\n', '.gitattributes': '* -text\n' } : { '.gitignore': '*\n' };
  return Object.entries(wanted)
    .map(([name, rules]) => ({ path: join(folder, name), content: HEADER + rules }))
    .filter(({ path, content }) => readIfThere(path, guard)?.toString() !== content);
}
