import { posix } from 'node:path';
import type * as z from 'zod';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import { MAX_PATH_LENGTH } from '../fs/portable-path.js';
import { childOf, pathsUpFrom } from '../fs/posix-paths.js';
import { textOf } from '../fs/read-file.js';
import { parseJson, validate } from '../text/data-file.js';
import { append, groupBy, narrow, unique } from '../util/collections.js';
import type { FileTree, FolderEntry } from './file-tree.js';
import { isTier, usableName } from './item.js';
import { CLAUDE_MARKETPLACE_MANIFEST, EXTERNAL_FOLDER, MANIFESTS } from './layout.js';
import { addressOfListing, listsAnything, localFolderOf, marketplaceSchema, pluginSchema } from './manifests.js';
import type { ListedPaths, Root } from './root.js';

type Part = keyof ListedPaths;
const PARTS: readonly Part[] = ['skills', 'agents', 'commands'];

/** What one manifest, or one entry of a marketplace, says. Paths are from the root. */
export interface Plugin {
  readonly name: string;
  readonly folder: string;
  /** The file that says so. */
  readonly manifest: string;
  readonly isClaudes: boolean;
  /** It has a plugin.json, and is not only an entry of a marketplace. */
  readonly isDeclared: boolean;
  /** It shares its folder with other entries, and so owns only what it lists. */
  readonly isPartial: boolean;
  readonly isExternal: boolean;
  readonly listed: ListedPaths;
}

/** A marketplace's entry that lives in another repository. */
export interface ExternalPlugin {
  readonly name: string;
  /** Where its files go once they are fetched. */
  readonly folder: string;
  /** Undefined where it is not in a repository, as with an npm package. */
  readonly from: string | undefined;
}

/** What the manifests say about one file. */
export interface Ownership {
  readonly plugin: Plugin | undefined;
  /** The owner by Claude Code's manifests alone. */
  readonly claudes: Plugin | undefined;
  /** All plugins that offer it, the owner too. */
  readonly offeredBy: readonly Plugin[];
  /** Those of them that name it, or a folder above it. */
  readonly listedBy: readonly Plugin[];
}

const UNOWNED: Ownership = { plugin: undefined, claudes: undefined, offeredBy: [], listedBy: [] };

/** The plugins below one root. The walk fills it from the top down, and asks it which way to go. */
export class PluginMap {
  readonly diagnostics: Diagnostic[] = [];
  /** The marketplace entry of a root that a host has installed. */
  readonly installed: Plugin | undefined;
  private readonly external = new Map<string, ExternalPlugin>();
  private readonly byFolder = new Map<string, Plugin[]>();
  private readonly byListedPath = new Map<string, { plugin: Plugin; part: Part }[]>();
  private readonly marketplaces = new Set<string>();
  /** The folders on the way to a plugin or a listed path. */
  private readonly ways = new Set<string>();

  constructor(
    private readonly tree: FileTree,
    { listing, plugin: name }: Root,
  ) {
    if (listing && name !== undefined) {
      this.installed = this.add({ name, folder: '.', manifest: CLAUDE_MARKETPLACE_MANIFEST, ...listing }, listing);
    }
  }

  get isEmpty(): boolean {
    return this.byFolder.size === 0 && this.marketplaces.size === 0;
  }

  /** Less those that have a plugin of their name here, as when a marketplace names its own repository. */
  get elsewhere(): ExternalPlugin[] {
    const local = new Set(
      [...this.byFolder.values()].flat().flatMap(({ name, folder }) => (folder.includes(EXTERNAL_FOLDER) ? [] : name)),
    );
    return [...this.external.values()].filter(({ name }) => !local.has(name));
  }

  /** Reads the manifests that a folder has. */
  read(folder: string, entries: readonly FolderEntry[]): void {
    const dotFolders = entries.filter(({ name, type }) => type === 'folder' && name.startsWith('.'));
    for (const manifest of dotFolders.length > 0 ? MANIFESTS : []) {
      const file = childOf(folder, manifest);
      if (!dotFolders.some(({ name }) => manifest.startsWith(`${name}/`)) || !this.tree.has(file)) continue;
      if (manifest.endsWith('/plugin.json')) this.readPlugin(file, folder);
      else this.readMarketplace(file, folder);
    }
  }

  isBundle(folder: string): boolean {
    return this.byFolder.has(folder) || this.marketplaces.has(folder);
  }

  /** Whether a manifest names this very path, as a plugin's folder or in a list. */
  names(path: string): boolean {
    return this.byFolder.has(path) || this.byListedPath.has(path);
  }

  leadsThrough(path: string): boolean {
    return this.ways.has(path);
  }

  /** The nearest enclosing folder that is a plugin or a marketplace. */
  bundleOf(file: string): string | undefined {
    return this.isEmpty ? undefined : pathsUpFrom(file).find((path) => this.isBundle(path));
  }

  /** The part of a plugin that a manifest lists this file under: itself, or the nearest folder above it. */
  listedPartOf(file: string): { part: Part; path: string } | undefined {
    for (const path of this.isEmpty ? [] : pathsUpFrom(file)) {
      const listed = this.byListedPath.get(path)?.find(({ part }) => part !== 'skills' || path === file);
      if (listed) return { part: listed.part, path };
    }
    return undefined;
  }

  /** Whether a plugin's folder for this part counts. A list of agents or commands takes that folder's place. */
  usesDefault(folder: string, part: Part): boolean {
    const plugins = this.byFolder.get(folder) ?? [];
    const deciding = narrow(plugins, [({ isClaudes }) => isClaudes]);
    const replaces = ({ listed }: Plugin): boolean => listed[part] !== undefined;
    return (
      part === 'skills' ||
      !(deciding.some((plugin) => plugin.isDeclared && replaces(plugin)) || deciding.every(replaces))
    );
  }

  isPlugin(folder: string): boolean {
    return this.byFolder.has(folder);
  }

  /** The owner is the nearest plugin.json, else the nearest marketplace entry. Claude Code's win a tie. */
  ownershipOf(file: string, part: Part | undefined): Ownership {
    if (this.isEmpty) return UNOWNED;
    const [claims, listedBy, around]: [Plugin[], Plugin[], Plugin[]] = [[], [], []];
    for (const path of pathsUpFrom(file)) {
      const listing = (this.byListedPath.get(path) ?? []).flatMap((listed) =>
        listed.part === part ? listed.plugin : [],
      );
      const owning = (this.byFolder.get(path) ?? []).filter(({ isPartial }) => !isPartial);
      listedBy.push(...listing);
      around.push(...owning);
      claims.push(...listing, ...owning);
    }
    const ownerAmong = (isClaudes: boolean): Plugin | undefined =>
      around.find((plugin) => plugin.isClaudes === isClaudes && plugin.isDeclared) ??
      claims.find((plugin) => plugin.isClaudes === isClaudes);
    const [claudes, others] = [ownerAmong(true), ownerAmong(false)];
    const isNearer = others && claudes && others.folder !== '.' && others.folder.length > claudes.folder.length;
    const plugin = isNearer ? others : (claudes ?? others);
    const nearest = around.filter(({ folder, isExternal }) => folder === around[0]?.folder || isExternal);
    return { plugin, claudes, listedBy, offeredBy: unique([...(plugin ? [plugin] : []), ...listedBy, ...nearest]) };
  }

  /** The paths that manifests list and that are not there. */
  missingPaths(): Diagnostic[] {
    return [...this.byListedPath].flatMap(([path, [first]]) => {
      // Generated manifests list the usual folder whether or not the plugin has one.
      const isHarmless =
        !first ||
        first.plugin === this.installed ||
        first.plugin.isExternal ||
        path === childOf(first.plugin.folder, first.part);
      if (isHarmless || this.tree.has(path)) return [];
      const message = `lists ${path}, which is not there`;
      return warningAt(this.tree.pathOf(first.plugin.manifest), {
        code: 'missing-path',
        message,
        hint: 'Correct or remove that entry.',
      });
    });
  }

  private readPlugin(manifest: string, folder: string): void {
    const written = this.parse(manifest, pluginSchema);
    const name = written?.name ?? (folder === '.' ? this.tree.name : posix.basename(folder));
    this.add({ name, folder, manifest, isDeclared: true }, written ?? {});
  }

  private readMarketplace(manifest: string, base: string): void {
    const marketplace = this.parse(manifest, marketplaceSchema);
    this.marketplaces.add(base);
    const entries = (marketplace?.plugins ?? []).map((listing) => {
      const local = localFolderOf(listing, marketplace?.metadata.pluginRoot);
      const folder = inside(base, local ?? `${EXTERNAL_FOLDER}/${pluginName(listing.name).replace(/[/\\]|^\./g, '-')}`);
      return { listing, folder, isExternal: local === undefined };
    });
    const sharing = groupBy(entries, ({ folder }) => folder);
    for (const { listing, folder, isExternal } of entries) {
      if (folder === undefined) continue;
      const isShared = folder === base || (sharing.get(folder)?.length ?? 0) > 1 || (isExternal && !listing.strict);
      const { name } = this.add(
        { name: listing.name, folder, manifest, isExternal, isPartial: isShared && listsAnything(listing) },
        listing,
      );
      if (isExternal && !this.external.has(name))
        this.external.set(name, { name, folder, from: addressOfListing(listing) });
    }
  }

  private add(given: Pick<Plugin, 'name' | 'folder' | 'manifest'> & Partial<Plugin>, written: ListedPaths): Plugin {
    const { folder, manifest, isDeclared = false, isPartial = false, isExternal = false } = given;
    const name = pluginName(given.name);
    if (name !== given.name) {
      const message = `a plugin cannot be named "${given.name}", so it is known as ${name}`;
      const hint = 'Choose a name without a colon, other than project, user or bundled.';
      this.diagnostics.push(warningAt(this.tree.pathOf(manifest), { code: 'plugin-name', message, hint }));
    }
    const listed = Object.fromEntries(
      PARTS.map((part) => [part, written[part]?.flatMap((path) => inside(folder, path) ?? [])]),
    );
    const isClaudes = manifest.includes('.claude-plugin/');
    const plugin = { name, folder, manifest, isClaudes, isDeclared, isPartial, isExternal, listed };
    append(this.byFolder, folder, plugin);
    for (const part of PARTS) for (const path of listed[part] ?? []) append(this.byListedPath, path, { plugin, part });
    for (const path of [folder, ...Object.values(listed).flat()])
      for (const way of pathsUpFrom(path ?? '.')) this.ways.add(way);
    return plugin;
  }

  private parse<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | undefined {
    const path = this.tree.pathOf(file);
    try {
      const { text } = textOf(this.tree.read(file, 'fileBytes'), path);
      return validate(schema, parseJson(text, path), { path, text });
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

/** A path that a manifest writes, from the root. A pattern stands for the folder before its first `*`. */
export function inside(base: string, written: string): string | undefined {
  const plain = written.replaceAll('\\', '/').replace(/^\$\{\w+_PLUGIN_ROOT\}/, '.');
  const pattern = plain.indexOf('*');
  const path = posix
    .join(base, pattern < 0 ? plain : plain.slice(0, plain.lastIndexOf('/', pattern) + 1))
    .replace(/(?<=.)\/$/, '');
  return path === '..' || path.startsWith('../') || path.length > MAX_PATH_LENGTH ? undefined : path;
}
