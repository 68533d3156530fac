import { posix } from 'node:path';
import { type LimitName, type Limits, limitExceeded } from '../../errors/limits.js';
import { fileError } from '../../errors/skillfold-error.js';
import { below, childOf, pathsUpFrom } from '../../fs/posix-paths.js';
import { chooseCopies } from '../../items/copies.js';
import type { FileTree, FolderEntry } from '../../items/file-tree.js';
import { type Findings, findItems } from '../../items/find.js';
import type { Entry } from '../../items/item.js';
import { rootsOfSource } from '../../registry/source-roots.js';
import type { SourceSpec } from '../../sources/spec.js';
import { append } from '../../util/collections.js';
import { formatBytes } from '../../util/wording.js';
import type { BackendOptions } from '../backends/backend.js';
import type { Store, Tree } from '../store/store.js';

/** An item of a download. All its paths are from the download's top. */
export interface TreeItem {
  readonly entry: Entry;
  /** The names that it has only through its links and copies. */
  readonly inheritedAliases: readonly string[];
  /** The main files of the links to it. */
  readonly links: readonly string[];
  /** The main files of its mirrors, translations and backups. */
  readonly copies: readonly string[];
  /** The manifests that give it its ids. */
  readonly manifests: readonly string[];
}

export interface TreeScan extends Omit<Findings, 'items'> {
  readonly items: readonly TreeItem[];
  /** The folder of the download that the source names. */
  readonly top: string;
}

/** Finds the items in a download, with the scan that the registry will run on the installed copy. */
export function scanTree(tree: Tree, spec: SourceSpec, { config, scope, store, limits }: BackendOptions): TreeScan {
  const top = ('path' in spec && spec.path) || '.';
  const files = new DownloadTree(tree, top, top === '.' ? config.name : posix.basename(top), store, limits);
  const scans = rootsOfSource(scope, config, spec, (file) => files.has(below(top, file))).map((installedRoot) => {
    // Upstream's manifests may list what is not there, which is worth saying. An installed copy always lacks some.
    const root = { ...installedRoot, installed: undefined, filter: { exclude: config.exclude } };
    const findings = findItems(files, root, limits);
    const items = chooseCopies(findings.items, files, root).map(
      ({ item, entry, links, copies }): TreeItem => ({
        entry,
        inheritedAliases: entry.aliases.filter((alias) => !item.entry.aliases.includes(alias)),
        links: links.map((link) => link.entry.path),
        copies: copies.map((copy) => copy.entry.path),
        manifests: item.ownership.offeredBy.map(({ manifest }) => files.pathOf(manifest)),
      }),
    );
    return { ...findings, items };
  });
  return {
    top,
    items: scans.flatMap(({ items }) => items),
    diagnostics: scans.flatMap(({ diagnostics }) => diagnostics),
    unlisted: scans.flatMap(({ unlisted }) => unlisted),
    elsewhere: (scans[0]?.elsewhere ?? []).map((plugin) => ({ ...plugin, folder: files.pathOf(plugin.folder) })),
  };
}

/** A download as a tree of folders. Its content is in the store, and no name in it ever reaches the disk. */
class DownloadTree implements FileTree {
  private readonly folders = new Map<string, FolderEntry[]>();

  constructor(
    private readonly tree: Tree,
    private readonly top: string,
    readonly name: string,
    private readonly store: Store,
    private readonly limits: Limits,
  ) {
    for (const [file, { realPath }] of tree.files) {
      let entry: Omit<FolderEntry, 'name'> = { type: 'file', isLink: realPath !== undefined };
      for (const path of pathsUpFrom(file).slice(0, -1)) {
        const isKnown = this.folders.has(posix.dirname(path));
        append(this.folders, posix.dirname(path), { ...entry, name: posix.basename(path) });
        if (isKnown) break;
        entry = { type: 'folder', isLink: false };
      }
    }
  }

  pathOf(file: string): string {
    return file === '.' ? this.top : childOf(this.top, file);
  }

  list(folder: string): readonly FolderEntry[] {
    return this.folders.get(this.pathOf(folder)) ?? [];
  }

  has(file: string): boolean {
    return this.tree.files.has(this.pathOf(file)) || this.folders.has(this.pathOf(file));
  }

  read(file: string, limit: LimitName): Buffer {
    const path = this.pathOf(file);
    const found = this.tree.files.get(path);
    if (!found) throw fileError('INVALID_FILE', 'is a folder, not a file', { path, hint: 'Only files can be read.' });
    if (found.size > this.limits[limit])
      throw limitExceeded(path, `its size, ${formatBytes(found.size)},`, limit, this.limits);
    return this.store.require(found.sha256);
  }

  readItem(file: string): Buffer {
    return this.read(file, 'itemBytes');
  }

  realPath(file: string): string {
    return posix.relative(`/${this.top}`, `/${this.tree.files.get(this.pathOf(file))?.realPath ?? this.pathOf(file)}`);
  }
}
