import { basename, join, posix } from 'node:path';
import * as z from 'zod';
import type { StampRecorder } from '../cache/stamps.js';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import type { Limits } from '../errors/limits.js';
import { readJsonFile } from '../text/data-file.js';
import { text, textList } from '../text/schemas.js';
import { isTier, usableName } from './item.js';

export const PLUGIN_FOLDER = '.claude-plugin';
export const PLUGIN_MANIFEST = `${PLUGIN_FOLDER}/plugin.json`;
export const MARKETPLACE_MANIFEST = `${PLUGIN_FOLDER}/marketplace.json`;

const paths = textList.catch([]);
const pluginSchema = z.object({ name: text.pipe(z.string().trim().min(1)) });
const listingSchema = pluginSchema.extend({ source: z.unknown(), skills: paths, agents: paths });
const marketplaceSchema = z.object({
  metadata: z.object({ pluginRoot: z.string().optional() }).catch({}),
  plugins: z.array(listingSchema.nullable().catch(null)),
});

/** `folder` is relative to the root, as all paths here are. The root itself is `.`. */
export interface Plugin {
  readonly name: string;
  readonly folder: string;
}

/** Knows which plugin each path below one root belongs to. */
export class PluginMap {
  readonly diagnostics: Diagnostic[] = [];
  /** Marketplace entries that live in another repository. */
  readonly elsewhere: string[] = [];
  private readonly declared = new Map<string, Plugin>();
  private readonly listed = new Map<string, Plugin>();
  private readonly bundleFolders = new Set<string>();

  constructor(
    private readonly root: string,
    files: readonly string[],
    private readonly limits: Limits,
    private readonly recorder: StampRecorder,
  ) {
    for (const file of files) {
      if (!file.endsWith('.json')) continue;
      const folder = posix.dirname(posix.dirname(file));
      if (file.endsWith(PLUGIN_MANIFEST)) this.readPlugin(file, folder);
      else if (file.endsWith(MARKETPLACE_MANIFEST)) this.readMarketplace(file, folder);
    }
  }

  /** The nearest enclosing plugin.json, else the marketplace entry that lists the file. */
  pluginOf(file: string): Plugin | undefined {
    for (const claims of [this.declared, this.listed]) {
      const folder = nearest(file, claims);
      if (folder !== undefined) return claims.get(folder);
    }
    return undefined;
  }

  /** The nearest enclosing folder that is a plugin or a marketplace. */
  bundleFolderOf(file: string): string | undefined {
    return nearest(file, this.bundleFolders);
  }

  private readPlugin(file: string, folder: string): void {
    const name = this.read(file, pluginSchema)?.name ?? basename(join(this.root, folder));
    this.declared.set(folder, this.plugin(name, folder, file));
  }

  private readMarketplace(file: string, base: string): void {
    const marketplace = this.read(file, marketplaceSchema);
    this.bundleFolders.add(base);
    for (const listing of marketplace?.plugins ?? []) {
      if (!listing) continue;
      const { name, source, skills, agents } = listing;
      if (typeof source !== 'string') {
        this.elsewhere.push(name);
        continue;
      }
      const folder = inside(base, source.startsWith('.') ? '' : (marketplace?.metadata.pluginRoot ?? ''), source);
      if (folder === undefined) continue;
      const plugin = this.plugin(name, folder, file);
      const named = [...skills, ...agents]
        .flatMap((path) => inside(folder, path) ?? [])
        .filter((path) => this.recorder.observe(join(this.root, path)).stats);
      // Entries that share the marketplace's own folder own only what they list.
      for (const path of folder === base && named.length > 0 ? named : [...named, folder]) {
        if (!this.listed.has(path)) this.listed.set(path, plugin);
      }
    }
  }

  private plugin(name: string, folder: string, file: string): Plugin {
    const usable = pluginName(name);
    if (usable !== name) {
      const message = `a plugin cannot be named "${name}", so it is known as ${usable}`;
      const hint = 'Choose a name without a colon, other than project, user or bundled.';
      this.diagnostics.push(warningAt(join(this.root, file), { code: 'plugin-name', message, hint }));
    }
    this.bundleFolders.add(folder);
    return { name: usable, folder };
  }

  private read<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | undefined {
    const path = join(this.root, file);
    this.recorder.observe(path);
    try {
      return readJsonFile(path, schema, this.limits);
    } catch (error) {
      this.diagnostics.push(skippedFile(path, error));
      return undefined;
    }
  }
}

/** The tiers' names are qualifiers too, so no plugin may take one. */
export function pluginName(written: string): string {
  const name = usableName(written);
  return isTier(name) ? `${name}-plugin` : name;
}

function inside(base: string, ...segments: string[]): string | undefined {
  const path = posix.join(base, ...segments).replace(/(?<=.)\/$/, '');
  return path === '..' || path.startsWith('../') ? undefined : path;
}

function nearest(file: string, folders: Pick<ReadonlySet<string>, 'has' | 'size'>): string | undefined {
  if (folders.size === 0) return undefined;
  for (let path = file; ; path = posix.dirname(path)) {
    if (folders.has(path)) return path;
    if (path === '.') return undefined;
  }
}
