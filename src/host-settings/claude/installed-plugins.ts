import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import type { StampRecorder } from '../../cache/stamps.js';
import { type Diagnostic, skippedFile } from '../../errors/diagnostics.js';
import type { Guard } from '../../fs/guard.js';
import { realPathOrUndefined } from '../../fs/paths.js';
import { CLAUDE_MARKETPLACE_MANIFEST, CLAUDE_PLUGIN_MANIFEST } from '../../items/layout.js';
import {
  listsAnything,
  localFolderOf,
  type MarketplaceEntry,
  marketplaceSchema,
  pluginSchema,
} from '../../items/manifests.js';
import { pluginName } from '../../items/plugins.js';
import type { FoundRoots, Root } from '../../items/root.js';
import { readJsonFile } from '../../text/data-file.js';
import { settingsGuard } from '../rule.js';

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

const knownMarketplacesSchema = z.record(
  z.string(),
  z.object({ installLocation: z.string() }).optional().catch(undefined),
);

export function readEnabledPlugins(files: ClaudePluginFiles, guard: Guard, recorder: StampRecorder): FoundRoots {
  const diagnostics: Diagnostic[] = [];
  const read = <Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> | undefined => {
    try {
      return recorder.observe(path).stats && readJsonFile(path, schema, settingsGuard(path, guard));
    } catch (error) {
      diagnostics.push(skippedFile(path, error));
      return undefined;
    }
  };

  const pluginsFolder = dirname(files.installed);
  const known = read(join(pluginsFolder, 'known_marketplaces.json'), knownMarketplacesSchema) ?? {};
  const marketplaces = new Map<string, readonly MarketplaceEntry[]>();
  const listingsIn = (folder: string): readonly MarketplaceEntry[] => {
    const listings =
      marketplaces.get(folder) ?? read(join(folder, CLAUDE_MARKETPLACE_MANIFEST), marketplaceSchema)?.plugins ?? [];
    marketplaces.set(folder, listings);
    return listings;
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
      const [name = key, marketplace = ''] = key.split(/@(?=[^@]*$)/);
      const clone = resolve(pluginsFolder, known[marketplace]?.installLocation ?? join('marketplaces', marketplace));
      // A copy that holds the marketplace has the entry as it was when the plugin was installed.
      const listing = [...listingsIn(path), ...listingsIn(clone)].find((entry) => entry.name === name);
      const isEnabled =
        chosen ??
        listing?.defaultEnabled ??
        read(join(path, CLAUDE_PLUGIN_MANIFEST), pluginSchema)?.defaultEnabled ??
        true;
      return isEnabled
        ? [{ path, tier: 'user', holds: 'bundle', plugin: pluginName(name), listing: pathsOfListing(listing) }]
        : [];
    },
  );
  return { roots, diagnostics };
}

/** An entry's lists are all that it has when its source is the whole marketplace, or when it is not strict. */
function pathsOfListing(listing: MarketplaceEntry | undefined): Root['listing'] {
  if (!listing) return { isPartial: false };
  const { skills, agents, commands, strict } = listing;
  const isWholeMarketplace = /^\.?\/?$/.test(localFolderOf(listing) ?? 'elsewhere');
  return { skills, agents, commands, isPartial: (isWholeMarketplace || !strict) && listsAnything(listing) };
}
