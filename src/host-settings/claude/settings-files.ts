import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { worktreeOf } from '../../fs/git-folder.js';
import { namesIn } from '../../fs/paths.js';
import { HOSTS } from '../../workspace/host-table.js';
import type { Workspace } from '../../workspace/workspace.js';

const MANAGED_FOLDERS: Readonly<Partial<Record<NodeJS.Platform, string>>> = {
  linux: '/etc/claude-code',
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** The project's folders, then in a worktree the same folders of the main checkout, to which Claude Code ties plugins. */
export function claudeProjectFolders({ projectFolders, root }: Workspace): string[] {
  const main = worktreeOf(root)?.inMainCheckout;
  return [...projectFolders, ...(main ? projectFolders.map((folder) => join(main, relative(root, folder))) : [])];
}

/** Claude Code's settings files, strongest first. Without the user tier, only those that a project commits. */
export function claudeSettingsFiles(workspace: Workspace): string[] {
  const { projectFolder, userFolder } = HOSTS.claude;
  const shared = workspace.projectFolders.map((folder) => join(folder, projectFolder, 'settings.json'));
  if (!workspace.user) return shared;
  const local = claudeProjectFolders(workspace).map((folder) => join(folder, projectFolder, 'settings.local.json'));
  return [...managedFiles(), ...local, ...shared, resolve(userFolder(workspace), 'settings.json')];
}

function managedFiles(): string[] {
  const folder = MANAGED_FOLDERS[process.platform];
  if (folder === undefined || !existsSync(folder)) return [];
  const dropIns = join(folder, 'managed-settings.d');
  const names = namesIn(dropIns).filter((name) => /^[^.].*\.json$/.test(name));
  return [...names.reverse().map((name) => join(dropIns, name)), join(folder, 'managed-settings.json')];
}
