import { join } from 'node:path';
import { splice } from '../text/edit/format.js';
import type { Workspace } from '../workspace/workspace.js';
import { type HostChange, replanOnApply, UserFile } from './file-change.js';

const START = '# skillfold:start\n';
const END = '# skillfold:end\n';
const NAME = '.gitignore';

/** Keeps these files of a project's folder out of git, by a block in its .gitignore. With none, the block goes. */
export function planIgnore(folder: string, names: readonly string[], workspace: Workspace): HostChange[] {
  return replanOnApply(() => {
    const file = new UserFile(join(folder, NAME), 'keeps our files out of git', workspace, 'project');
    const [start, end] = [file.text.indexOf(START), file.text.indexOf(END)];
    const without = start >= 0 && end > start ? splice(file.text, start, end + END.length) : file.text;
    if (names.length === 0) return file.planRemoval(without);
    // A file that holds nothing else is not to be committed either.
    const lines = [...(without === '' ? [NAME] : []), ...names].map((name) => `/${name}\n`);
    return file.planAddition(START + lines.join('') + END + without, without);
  });
}
