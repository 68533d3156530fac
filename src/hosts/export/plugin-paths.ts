import { isUtf8 } from 'node:buffer';
import { dirname, join, relative, resolve } from 'node:path';
import { isEntry, isWithin, toPosix } from '../../fs/paths.js';
import type { ItemFile } from '../../items/flat-copy.js';
import { type Entry, folderOf } from '../../items/item.js';
import { isMarkdown } from '../../items/kinds.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ExportTarget } from '../host-paths.js';

const PLUGIN_ROOT = /\$\{(?:(?:CLAUDE|CODEX|CURSOR)_PLUGIN_ROOT|extensionPath)\}/g;
/** A path that starts by going up, after a space, a quote, a bracket or the skill folder's placeholder. */
const UPWARD_PATH = /(?<=^|[\s"'`(<@]|\$\{CLAUDE_SKILL_DIR\}\/)(?:\.\.\/){1,20}[^\s"'`()<>#]{1,300}/g;

/** A copy has only the skill's own folder, so its paths to the rest of its plugin are pointed at the original. */
export function withPluginPaths(
  files: readonly ItemFile[],
  skill: Entry,
  copy: string,
  host: ExportTarget,
  { root }: Workspace,
): ItemFile[] {
  const { bundleFolder } = skill;
  const top = skill.installFolder ?? bundleFolder;
  if (bundleFolder === null || top === null) return [...files];
  // A project's copies are committed, so they hold no path of this machine unless the plugin lies outside.
  const isPortable = host.tier === 'project' && isWithin(root, bundleFolder);
  const from = (folder: string, path: string): string => toPosix(relative(folder, path)) || '.';
  const pluginRoot = !isPortable
    ? toPosix(bundleFolder)
    : host.name === 'claude'
      ? `\${CLAUDE_SKILL_DIR}/${from(copy, bundleFolder)}`
      : from(root, bundleFolder);

  return files.map((file) => {
    if (!isMarkdown(file.path) || !isUtf8(file.bytes)) return file;
    const repoint = (written: string): string => {
      const [, path = '', punctuation = ''] = /^(.*?)([.,:;]*)$/.exec(written) ?? [];
      const target = resolve(folderOf(skill), dirname(file.path), path);
      const isOutside = isWithin(top, target) && !isWithin(folderOf(skill), target) && isEntry(target);
      return isOutside
        ? from(join(copy, dirname(file.path)), target) + (path.endsWith('/') ? '/' : '') + punctuation
        : written;
    };
    return {
      ...file,
      bytes: Buffer.from(
        file.bytes
          .toString()
          .replace(UPWARD_PATH, repoint)
          .replace(PLUGIN_ROOT, () => pluginRoot),
      ),
    };
  });
}
