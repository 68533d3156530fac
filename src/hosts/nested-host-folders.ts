import { basename, dirname, join } from 'node:path';
import fastGlob from 'fast-glob';
import { isFolder } from '../fs/paths.js';
import type { Entry } from '../items/item.js';
import { bareEntry } from '../items/item.js';
import { unique } from '../util/collections.js';
import { HOSTS } from '../workspace/host-table.js';
import type { Workspace } from '../workspace/workspace.js';
import { allExportTargets } from './host-paths.js';

const MAX_DEPTH = 10;

/** What lies in a host's folder at any depth of a project, since a host also loads those where it works. */
function findInProject(root: string, folders: readonly string[], within: string, onlyDirectories: boolean): string[] {
  return fastGlob
    .sync(
      folders.map((folder) => `**/${folder}/${within}`),
      {
        cwd: root,
        dot: true,
        deep: MAX_DEPTH,
        onlyFiles: false,
        onlyDirectories,
        followSymbolicLinks: false,
        suppressErrors: true,
        ignore: ['**/node_modules/**', '**/.git/**', '**/.skills/**'],
      },
    )
    .sort()
    .map((path) => join(root, path));
}

export function hostSkillFolders(workspace: Workspace): string[] {
  const atTop = allExportTargets(workspace, 'project').map(({ skillsFolder }) => skillsFolder);
  const names = unique(atTop.map((folder) => basename(dirname(folder))));
  return unique([...atTop.filter(isFolder), ...findInProject(workspace.root, names, 'skills', true)]);
}

/** A project's slash commands are no items of the registry, but the host's model can load them. */
export function hostCommands({ project, root }: Workspace): Entry[] {
  return (project ? findInProject(root, [HOSTS.claude.projectFolder], 'commands/**/*.md', false) : []).map((path) =>
    bareEntry({ kind: 'skill', name: basename(path, '.md'), path, isCommand: true }),
  );
}
