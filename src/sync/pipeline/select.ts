import { posix } from 'node:path';
import { LICENSE_FILE } from '../../audit/license.js';
import { decodeText } from '../../fs/decode.js';
import { asPrefix, foldersAbove, pathsUnder } from '../../fs/posix-paths.js';
import { ownsFolder } from '../../items/files.js';
import type { Entry } from '../../items/item.js';
import { isMarkdown, isSkillFile } from '../../items/kinds.js';
import { EXTERNAL_FOLDER, MANIFESTS, PLUGIN_MANIFESTS } from '../../items/layout.js';
import { type Pointer, pointersIn } from '../../items/pointers.js';
import { unique } from '../../util/collections.js';
import type { Store, Tree } from '../store/store.js';
import { filesOfItem } from './item-files.js';
import type { TreeItem, TreeScan } from './scan-tree.js';

const NOTICE_FILE = /^notice(?:\.\w+)?$/i;
const NOT_FOR_AGENTS = /(?:^|\/)(?:\.(?![a-z]+-plugin\/|mcp\.json$)|(?:node_modules|tests?|fixtures)\/)/;

/** The paths to install. */
export interface Selection {
  /** The files of the wanted items. */
  readonly own: ReadonlySet<string>;
  /** What those may need besides. One of these that cannot be installed costs only itself. */
  readonly extra: ReadonlySet<string>;
  /** The folders of the wanted items' main files, each with a closing slash. */
  readonly itemFolders: ReadonlySet<string>;
}

/**
 * Picks from a repository the wanted items' own files, the rest of their plugins, what they point at, and the
 * manifests and licences above them. Links to items, mirrors of them and the rest of the repository stay behind.
 */
export function selectPaths(tree: Tree, scan: TreeScan, wanted: readonly TreeItem[], store: Store): Selection {
  const layout = new TreeLayout(tree, scan);
  const own = new Set(wanted.flatMap(({ entry }) => layout.filesOf(entry)));
  const extra = new Set([
    ...unique(wanted.flatMap(({ entry }) => surroundingsOf(entry, tree))).flatMap((folder) =>
      layout.restOfPlugin(folder),
    ),
    ...wanted.flatMap(({ manifests }) => manifests),
    ...pointedAt(layout, wanted, store),
  ]);
  const above = new Set(wanted.flatMap(({ entry }) => foldersAbove(entry.path)));
  for (const folder of above)
    for (const manifest of MANIFESTS) if (tree.files.has(folder + manifest)) extra.add(folder + manifest);
  for (const path of tree.files.keys()) {
    if (
      above.has(asPrefix(posix.dirname(path))) &&
      [LICENSE_FILE, NOTICE_FILE].some((name) => name.test(posix.basename(path)))
    )
      extra.add(path);
  }
  const itemFolders = new Set(wanted.map(({ entry }) => asPrefix(posix.dirname(entry.path))));
  return { own, itemFolders, extra: new Set([...extra].filter((path) => !own.has(path))) };
}

/** Which of a download's paths belong to which item. */
class TreeLayout {
  readonly paths: readonly string[];
  /** The files of every item, link and copy, but for skills that are a whole repository or plugin. */
  private readonly owned: ReadonlySet<string>;
  /** Installing one of these would install an item. A command may come along, as it is not offered to the model. */
  private readonly mainFiles: ReadonlySet<string>;
  private readonly bundles: ReadonlySet<string>;
  private readonly byNormalForm: ReadonlyMap<string, string>;

  constructor(
    readonly tree: Tree,
    readonly scan: TreeScan,
  ) {
    this.paths = [...tree.files.keys(), ...tree.refused.keys()].sort();
    const all = scan.items.flatMap(({ entry, links, copies }) =>
      [entry.path, ...links, ...copies].map((path) => ({ ...entry, path })),
    );
    const roots = new Set(scan.items.flatMap(({ entry }) => (entry.isRoot ? entry.path : [])));
    const holdsOthers = ({ path }: Entry): boolean => roots.has(path) || posix.dirname(path) === scan.top;
    this.owned = new Set(all.flatMap((entry) => (holdsOthers(entry) ? entry.path : filesOfItem(entry, this.paths))));
    this.mainFiles = new Set(all.flatMap(({ path, isCommand }) => (isCommand ? [] : path)));
    this.bundles = new Set(scan.items.map(({ entry }) => asPrefix(entry.bundleFolder ?? '')));
    this.byNormalForm = new Map(this.paths.map((path) => [path.normalize('NFC'), path]));
  }

  /** A skill that is a whole repository or plugin has all of that, but for the other skills and the mirrors in it. */
  filesOf(entry: Entry): string[] {
    const files = filesOfItem(entry, this.paths);
    if (!entry.isRoot) return files;
    const agentsAndCommands = new Set(
      this.scan.items.flatMap((other) => (ownsFolder(other.entry) ? [] : other.entry.path)),
    );
    return files.filter((path) => path === entry.path || !this.owned.has(path) || agentsAndCommands.has(path));
  }

  restOfPlugin(folder: string): string[] {
    const isInOtherPlugin = (path: string): boolean =>
      foldersAbove(path).some(
        (above) => above.length > folder.length && (this.bundles.has(above) || above.endsWith(`${EXTERNAL_FOLDER}/`)),
      );
    return this.spareFilesIn(folder).filter((path) => !isInOtherPlugin(path));
  }

  /** The file at a pointer, or the files in the folder there. Another item's reference may come along. */
  targetsOf({ path, isCertain }: Pointer): string[] {
    const file = this.byNormalForm.get(path.normalize('NFC'));
    if (file === undefined) return isCertain ? this.spareFilesIn(`${path}/`) : [];
    return this.mainFiles.has(file) || isSkillFile(posix.basename(file)) ? [] : [file];
  }

  private spareFilesIn(folder: string): string[] {
    return pathsUnder(this.paths, folder).filter(
      (path) =>
        !this.owned.has(path) &&
        this.tree.files.has(path) &&
        !NOT_FOR_AGENTS.test(path.slice(folder.length)) &&
        !isSkillFile(posix.basename(path)),
    );
  }
}

/** What the items' Markdown files point at, and what the Markdown files among those point at in turn. */
function pointedAt(layout: TreeLayout, wanted: readonly TreeItem[], store: Store): Set<string> {
  const found = new Set<string>();
  const followed = new Set<string>();
  const queue = wanted.flatMap(({ entry }) => layout.filesOf(entry).map((file) => ({ file, entry, isOwn: true })));
  const seen = new Set(queue.map(({ file }) => file));
  for (const { file, entry, isOwn } of queue) {
    const digest = isMarkdown(file) || file === entry.path ? layout.tree.files.get(file)?.sha256 : undefined;
    const text = digest === undefined ? '' : (decodeText(store.require(digest))?.text ?? '');
    const folders = unique([file, ...(isOwn ? [entry.path] : [])].map((path) => posix.dirname(path)));
    const plugin = entry.bundleFolder ?? '.';
    for (const pointer of pointersIn(text, { folders, plugin, tops: unique(['.', layout.scan.top]) })) {
      const key = `${pointer.isCertain} ${pointer.path}`;
      if (followed.has(key)) continue;
      followed.add(key);
      for (const target of layout.targetsOf(pointer)) {
        found.add(target);
        if (!seen.has(target)) queue.push({ file: target, entry, isOwn: false });
        seen.add(target);
      }
    }
  }
  return found;
}

/** A real plugin's folder; for a skill outside any, the folder that it shares with its siblings. */
function surroundingsOf(item: Entry, tree: Tree): string[] {
  const bundle = asPrefix(item.bundleFolder ?? '');
  if (item.plugin !== item.source || PLUGIN_MANIFESTS.some((manifest) => tree.files.has(bundle + manifest)))
    return [bundle];
  const parent = asPrefix(posix.dirname(posix.dirname(item.path)));
  return item.kind === 'skill' && ownsFolder(item) && parent !== '' && parent.startsWith(bundle) ? [parent] : [];
}
