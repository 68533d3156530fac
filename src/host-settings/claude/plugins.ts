import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memoize } from '../../cache/memo.js';
import type { FoundRoots } from '../../items/root.js';
import { HOSTS } from '../../workspace/host-table.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ClaudePluginFiles } from './installed-plugins.js';

const MANAGED_SETTINGS: Readonly<Partial<Record<NodeJS.Platform, string>>> = {
  linux: '/etc/claude-code/managed-settings.json',
  darwin: '/Library/Application Support/ClaudeCode/managed-settings.json',
  win32: 'C:\\Program Files\\ClaudeCode\\managed-settings.json',
};

/** The plugins that Claude Code has installed and enabled. */
export async function installedPluginRoots(workspace: Workspace): Promise<FoundRoots | undefined> {
  const claudeFolder = resolve(HOSTS.claude.userFolder(workspace));
  const pluginsFolder = workspace.variables.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(claudeFolder, 'plugins');
  const installed = resolve(pluginsFolder, 'installed_plugins.json');
  if (!existsSync(installed)) return undefined;

  const { projectFolders, cacheFolder, settings } = workspace;
  const inProject = (name: string): string[] => projectFolders.map((folder) => join(folder, '.claude', name));
  const managed = MANAGED_SETTINGS[process.platform];
  const files: ClaudePluginFiles = {
    installed,
    projectFolders,
    settings: [
      ...(managed ? [managed] : []),
      ...inProject('settings.local.json'),
      ...inProject('settings.json'),
      join(claudeFolder, 'settings.json'),
    ],
  };
  return memoize(cacheFolder, ['claude-plugins', files, settings.limits], async (recorder) => {
    const { readEnabledPlugins } = await import('./installed-plugins.js');
    return readEnabledPlugins(files, settings.limits, recorder);
  });
}
