import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { StampRecorder } from '../../cache/stamps.js';
import { type Diagnostic, skippedFile } from '../../errors/diagnostics.js';
import type { Limits } from '../../errors/limits.js';
import { realPathOrUndefined } from '../../fs/paths.js';
import { PLUGIN_MANIFEST, pluginName } from '../../items/plugins.js';
import type { FoundRoots, Root } from '../../items/root.js';
import { readJsonFile } from '../../text/data-file.js';

export interface ClaudePluginFiles {
  /** installed_plugins.json, which names the live copy of each plugin among the old ones. */
  readonly installed: string;
  /** Settings that enable and disable plugins, strongest first. */
  readonly settings: readonly string[];
  readonly projectFolders: readonly string[];
}

const installSchema = z.object({ installPath: z.string(), projectPath: z.string().optional() });
// Version 1 of the file has one install where version 2 has a list.
const installedSchema = z.object({
  plugins: z.record(z.string(), z.union([z.array(installSchema), installSchema.transform((one) => [one])]).catch([])),
});
const settingsSchema = z.object({
  enabledPlugins: z.record(z.string(), z.boolean().optional().catch(undefined)).default({}),
});
const manifestSchema = z.object({ defaultEnabled: z.boolean().catch(true) });

export function readEnabledPlugins(files: ClaudePluginFiles, limits: Limits, recorder: StampRecorder): FoundRoots {
  const diagnostics: Diagnostic[] = [];
  const read = <Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> | undefined => {
    try {
      return recorder.observe(path).stats && readJsonFile(path, schema, limits);
    } catch (error) {
      diagnostics.push(skippedFile(path, error));
      return undefined;
    }
  };

  const choices = files.settings.map((path) => read(path, settingsSchema)?.enabledPlugins ?? {});
  const here = files.projectFolders.map((folder) => realPathOrUndefined(folder) ?? folder);
  const roots = Object.entries(read(files.installed, installedSchema)?.plugins ?? {}).flatMap(
    ([key, installs]): Root[] => {
      const install =
        installs.find(({ projectPath }) => projectPath && here.includes(realPathOrUndefined(projectPath) ?? '')) ??
        installs.find(({ projectPath }) => projectPath === undefined);
      if (!install) return [];
      const path = resolve(files.installed, '..', install.installPath);
      const chosen = choices.map((choice) => choice[key]).find((enabled) => typeof enabled === 'boolean');
      const isEnabled = chosen ?? read(join(path, PLUGIN_MANIFEST), manifestSchema)?.defaultEnabled ?? true;
      return isEnabled ? [{ path, tier: 'user', holds: 'bundle', plugin: pluginName(key.replace(/@[^@]*$/, '')) }] : [];
    },
  );
  return { roots, diagnostics };
}
