import { posix } from 'node:path';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { type Limits, limitExceeded } from '../errors/limits.js';
import { below, childOf } from '../fs/posix-paths.js';
import { unique } from '../util/collections.js';
import { type Described, type Description, describeItem, isExplicitOnly, type MainFile } from './describe.js';
import type { FileTree, FolderEntry } from './file-tree.js';
import { type Entry, type ItemPlace, idOf } from './item.js';
import { isMarkdown, isReadme, type Kind, ruleOf } from './kinds.js';
import { CODEX_SETTINGS, EVALS_FOLDER, isRequestFile, isSecondaryCopy, kindOfFile, readingsOf } from './layout.js';
import type { ExternalPlugin, Ownership, Plugin, PluginMap } from './plugins.js';
import type { ListedPaths, Root } from './root.js';
import { type Candidate, Walk } from './walk.js';

/** An item as it lies in a tree, with all that decides between copies of it. */
export interface FoundItem {
  readonly entry: Entry;
  /** Its main file, from the root. */
  readonly file: string;
  /** The same, with links followed. */
  readonly realFile: string;
  readonly ownership: Ownership;
  readonly isPreferred: boolean;
}

export interface Findings {
  /** In bytewise order of their paths. */
  readonly items: readonly FoundItem[];
  readonly diagnostics: readonly Diagnostic[];
  readonly elsewhere: readonly ExternalPlugin[];
  /** Files in a plugin's `agents` or `commands` folder that its manifest leaves out. */
  readonly unlisted: readonly string[];
}

/** What an earlier scan made of a file that has not changed since. */
export type Recall = (path: string, kind: Kind) => Described | undefined;

/** What a file would be if it turns out to describe an item. */
interface Role extends Pick<MainFile, 'command' | 'isDoubtful' | 'isCertain'> {
  readonly kind: Kind;
}

/** Finds and describes every item below a root, copies included. */
export function findItems(tree: FileTree, root: Root, limits: Limits, recall?: Recall): Findings {
  const walk = new Walk(tree, root, limits);
  const { plugins } = walk;
  const diagnostics = [...walk.diagnostics, ...plugins.diagnostics, ...(root.installed ? [] : plugins.missingPaths())];
  const unlisted: string[] = [];

  let describedLength = 0;
  const describe = (
    { file, skill, isLinked }: Candidate,
    { kind, ...role }: Role,
    place: ItemPlace,
  ): Description | undefined => {
    const { path } = place;
    try {
      const described =
        recall?.(path, kind) ??
        describeItem(kind, {
          path,
          limits,
          folderName: folderNameOf(tree, file, kind),
          ...role,
          bytes: tree.readItem(file, place, isLinked),
        });
      describedLength += described.item?.description.length ?? 0;
      if (describedLength > limits.fileBytes)
        throw limitExceeded(path, 'the size of all descriptions', 'fileBytes', limits);
      for (const diagnostic of described.diagnostics) diagnostics.push(diagnostic);
      if (skill) watchRequestFiles(tree, posix.dirname(file), skill.entries);
      const hasSettings = skill?.entries.some(({ name }) => name === 'agents');
      return described.item && hasSettings && optsOut(file) ? { ...described.item, hidden: true } : described.item;
    } catch (error) {
      diagnostics.push(skippedFile(path, error));
      return undefined;
    }
  };

  const optsOut = (skillFile: string): boolean => {
    const file = childOf(posix.dirname(skillFile), CODEX_SETTINGS);
    try {
      return tree.has(file) && isExplicitOnly(tree.read(file, 'itemBytes'), { path: tree.pathOf(file), limits });
    } catch (error) {
      diagnostics.push(skippedFile(tree.pathOf(file), error));
      return false;
    }
  };

  const collect = (roleFor: (candidate: Candidate) => Role | 'unlisted' | undefined): FoundItem[] =>
    walk.candidates.flatMap((candidate) => {
      const { file, isLinked } = candidate;
      const role = roleFor(candidate);
      if (role === 'unlisted') unlisted.push(tree.pathOf(file));
      if (role === undefined || role === 'unlisted') return [];
      const ownership = plugins.ownershipOf(file, partOf(role));
      if (plugins.installed && !isInInstalledPlugin(plugins.installed, file, role, ownership)) return [];
      const place = placeOf(tree, root, file, role.kind, ownership);
      const description = describe(candidate, role, place);
      if (!description) return [];
      const entry = toEntry(place, root, candidate, role, description, ownership);
      const realFile = (isLinked && tree.realPath(file)) || file;
      return { entry, file, realFile, ownership, isPreferred: walk.isPreferred(file) };
    });

  const items = collect((candidate) => roleOf(candidate, root, plugins, walk.isPreferred(candidate.file)));
  // Collections of agents often have neither a manifest nor an `agents` folder.
  const hasNeither = items.every(({ entry }) => entry.kind !== 'skill' && entry.kind !== 'agent');

  const mayBeAgents = hasNeither && root.source !== undefined && plugins.isEmpty && readsAsBundleOnly(tree);
  const agents = mayBeAgents
    ? collect(({ file }) =>
        isPage(file) && !/(?:^|\/)(?:workflows|templates)\//.test(file)
          ? { kind: 'agent', isDoubtful: true }
          : undefined,
      )
    : [];
  return { items: items.concat(agents), diagnostics, elsewhere: plugins.elsewhere, unlisted };
}

/** The search index holds these files too, so a change to one must count as a change to the skill. */
function watchRequestFiles(tree: FileTree, folder: string, entries: readonly FolderEntry[], isTop = true): void {
  for (const { name, type } of entries) {
    if (type === 'file' && isRequestFile(name)) tree.has(childOf(folder, name));
    else if (isTop && type === 'folder' && name === EVALS_FOLDER) {
      try {
        watchRequestFiles(tree, childOf(folder, name), tree.list(childOf(folder, name)), false);
      } catch {
        // A folder that cannot be listed has no requests to give.
      }
    }
  }
}

function readsAsBundleOnly(tree: FileTree): boolean {
  return readingsOf(tree.name, (name) => tree.has(name)).length === 1;
}

/** A file's role follows from what a manifest lists it as, else from the folders between it and its plugin or root. */
function roleOf(
  { file, skill, isInSkill }: Candidate,
  root: Root,
  plugins: PluginMap,
  isPreferred: boolean,
): Role | 'unlisted' | undefined {
  const holdsSkills = root.holds === 'skill' || root.holds === 'bundle';
  if (skill) return holdsSkills ? { kind: 'skill' } : undefined;
  if (root.holds === 'template') return isPage(file) ? { kind: 'template' } : undefined;

  const listed = isPage(file) ? plugins.listedPartOf(file) : undefined;
  if (listed?.part === 'agents') return { kind: 'agent', isCertain: listed.path === file };
  if (listed && !holdsSkills) return undefined;
  if (listed?.part === 'skills') return { kind: 'skill' };
  if (listed) return { kind: 'skill', command: listed.path === file ? posix.basename(file) : below(listed.path, file) };

  const bundle = plugins.bundleOf(file);
  const folders = below(bundle ?? '.', file).split('/');
  const name = folders.pop() ?? '';
  const [top] = folders;
  if (bundle !== undefined && plugins.isPlugin(bundle) && (top === 'agents' || top === 'commands') && isPage(file)) {
    if (!plugins.usesDefault(bundle, top) && !isPreferred) return 'unlisted';
    if (top === 'agents' && folders.length === 1) return { kind: 'agent', isCertain: true };
    // A leading underscore marks text that commands share.
    if (top === 'commands')
      return holdsSkills && !name.startsWith('_')
        ? { kind: 'skill', command: [...folders.slice(1), name].join('/') }
        : undefined;
  }
  if (root.holds !== 'bundle' && !holdsSkills && bundle === undefined) folders.unshift(ruleOf(root.holds).folder);
  const kind = kindOfFile(name, folders);
  // A skill's templates and workflows are its own material.
  if (kind === undefined || (isInSkill && kind !== 'agent')) return undefined;
  return { kind, isDoubtful: top === 'docs' && holdsSkills };
}

/** A Markdown file that is not a README or a draft. */
function isPage(file: string): boolean {
  const name = posix.basename(file);
  return isMarkdown(name) && !isReadme(name) && !name.startsWith('.');
}

function partOf({ kind, command }: Role): keyof ListedPaths | undefined {
  if (command !== undefined) return 'commands';
  return kind === 'skill' ? 'skills' : kind === 'agent' ? 'agents' : undefined;
}

/** A host's copy of a plugin may hold its whole repository, with other plugins and with the authors' own tools. */
function isInInstalledPlugin(installed: Plugin, file: string, role: Role, { listedBy, offeredBy }: Ownership): boolean {
  if (listedBy.includes(installed)) return true;
  const part = partOf(role);
  if (installed.isPartial && part && installed.listed[part]?.length) return false;
  if (listedBy.length > 0) return listedBy.some(({ isDeclared, folder }) => isDeclared && folder === '.');
  const isInOwnFolder = part !== undefined && file.startsWith(`${part}/`);
  const isCopy =
    !isInOwnFolder && isSecondaryCopy(file, { kind: role.kind, name: posix.basename(posix.dirname(file)) });
  return offeredBy.every(({ folder }) => folder === '.') && !isCopy;
}

/** A skill that a manifest lists as one file has no folder to take its name from. */
function folderNameOf(tree: FileTree, file: string, kind: Kind): string {
  if (kind === 'skill' && !ruleOf(kind).ownsFolder(file)) return posix.basename(file, posix.extname(file));
  return file.includes('/') ? posix.basename(posix.dirname(file)) : tree.name;
}

function placeOf(tree: FileTree, root: Root, file: string, kind: Kind, { plugin }: Ownership): ItemPlace {
  return {
    kind,
    path: tree.pathOf(file),
    tier: root.tier,
    source: root.source ?? null,
    bundleFolder: plugin || root.plugin !== undefined ? tree.pathOf(plugin?.folder ?? '.') : null,
    installFolder: root.installed?.folder ?? null,
  };
}

function toEntry(
  place: ItemPlace,
  root: Root,
  { skill }: Candidate,
  role: Role,
  own: Description,
  ownership: Ownership,
): Entry {
  const { name, description, hidden } = own;
  const plugin = ownership.plugin?.name ?? root.plugin ?? null;
  const isCommand = role.command !== undefined;
  const otherIds = ownership.offeredBy.flatMap((other) => (other.name === plugin ? [] : idOf(other.name, name)));
  return {
    id: idOf(plugin, name),
    name,
    aliases: otherIds.length > 0 ? unique([...own.aliases, ...otherIds]) : own.aliases,
    plugin,
    formerPlugin: isCommand ? plugin : (ownership.claudes?.name ?? root.plugin ?? null),
    kind: role.kind,
    tier: root.tier,
    description,
    hidden,
    path: place.path,
    source: place.source,
    bundleFolder: place.bundleFolder,
    installFolder: place.installFolder,
    isCommand,
    isRoot: skill?.isRoot ?? false,
  };
}
