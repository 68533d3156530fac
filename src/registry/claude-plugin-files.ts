import { join, resolve } from 'node:path';
import * as z from 'zod';
import { readJsonFile } from '../core/data-file.js';
import { type Diagnostic, skippedFile } from '../core/diagnostics.js';
import type { Witness } from '../core/evidence.js';
import type { Limits } from '../core/limits.js';
import { realPathOrUndefined } from '../core/paths.js';
import type { ClaudePluginFiles } from './claude-plugins.js';
import { PLUGIN_MANIFEST, pluginName } from './plugins.js';
import type { FoundRoots, Root } from './roots.js';

const installSchema = z.object({ installPath: z.string(), projectPath: z.string().optional() });
// Version 1 of the file has one install where version 2 has a list.
const installedSchema = z.object({
  plugins: z.record(z.string(), z.union([z.array(installSchema), installSchema.transform((one) => [one])]).catch([])),
});
const settingsSchema = z.object({
  enabledPlugins: z.record(z.string(), z.boolean().optional().catch(undefined)).default({}),
});
const manifestSchema = z.object({ defaultEnabled: z.boolean().catch(true) });

export function readEnabledPlugins(files: ClaudePluginFiles, limits: Limits, witness: Witness): FoundRoots {
  const diagnostics: Diagnostic[] = [];
  const read = <Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> | undefined => {
    try {
      return witness.observe(path).stats && readJsonFile(path, schema, limits);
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
