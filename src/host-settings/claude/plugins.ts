import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memoize } from '../../cache/memo.js';
import type { FoundRoots } from '../../items/root.js';
import { HOSTS } from '../../workspace/host-table.js';
import type { Workspace } from '../../workspace/workspace.js';
import { claudeProjectFolders, claudeSettingsFiles } from './settings-files.js';

/** The plugins that Claude Code has installed and enabled. */
export async function installedPluginRoots(workspace: Workspace): Promise<FoundRoots | undefined> {
  const claudeFolder = resolve(HOSTS.claude.userFolder(workspace));
  const pluginsFolder = workspace.variables.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(claudeFolder, 'plugins');
  const installed = resolve(pluginsFolder, 'installed_plugins.json');
  if (!existsSync(installed)) return undefined;

  const { cacheFolder, settings } = workspace;
  const files = {
    installed,
    projectFolders: claudeProjectFolders(workspace),
    settings: claudeSettingsFiles(workspace),
  };
  return memoize(cacheFolder, ['claude-plugins', files, settings.limits], async (recorder) => {
    const { readEnabledPlugins } = await import('./installed-plugins.js');
    return readEnabledPlugins(files, workspace.guard, recorder);
  });
}
