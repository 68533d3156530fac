import { posix } from 'node:path';
import { childOf } from '../fs/posix-paths.js';
import { compareText, groupBy, unique } from '../util/collections.js';
import { sha256 } from '../util/sha256.js';
import type { FileTree } from './file-tree.js';
import { compileFilter } from './filter.js';
import type { FoundItem } from './find.js';
import type { Entry } from './item.js';
import { ruleOf } from './kinds.js';
import { copyRank, isSecondaryCopy } from './layout.js';
import type { Plugin } from './plugins.js';
import type { Root } from './root.js';

/** One item, and the other files that are versions of it. */
export interface Chosen {
  readonly item: FoundItem;
  /** Its entry, with the names of its copies among the aliases. */
  readonly entry: Entry;
  /** Links to its main file. */
  readonly links: readonly FoundItem[];
  /** Mirrors, translations and backups, best first. They are shadowed, and never installed. */
  readonly copies: readonly FoundItem[];
}

const ENGLISH = /(?:^|[/_-])en(?:[-_][a-z]{2})?\//i;

interface Group {
  readonly item: FoundItem;
  readonly links: FoundItem[];
  readonly copies: FoundItem[];
}

/** Decides which of several copies is the item. The order of the items is kept, but for the winner of an id coming first. */
export function chooseCopies(found: readonly FoundItem[], tree: FileTree, root: Root): Chosen[] {
  const groups = mergeLinks(found, tree);
  const choose = (group: Group): Chosen[] => withoutExcluded(group, root).map(toChosen);
  if (new Set(groups.map(({ item }) => item.entry.name)).size === groups.length) return groups.flatMap(choose);
  const namesakes = groupBy(groups, ({ item: { entry } }) => `${entry.kind} ${entry.isCommand} ${entry.name}`);

  // The winners take the places that their namesakes had.
  const places = new Map<Group, Group | undefined>();
  for (const rivals of namesakes.values()) {
    const kept = rivals.length === 1 ? rivals : mergeCopies(rivals, tree, root);
    for (const [at, group] of rivals.entries()) places.set(group, kept[at]);
  }
  return groups.flatMap((group) => places.get(group) ?? []).flatMap(choose);
}

/** If the winner's id is excluded, another plugin's copy replaces it. Mirrors and backups are excluded with it. */
function withoutExcluded(group: Group, { filter: { exclude = [] } = {} }: Root): Group[] {
  if (exclude.length === 0 || group.links.length + group.copies.length === 0) return [group];
  const isWanted = compileFilter({ exclude: exclude.filter((pattern) => pattern.includes(':')) });
  const [links = [], copies = []] = [group.links, group.copies].map((items) =>
    items.filter(({ entry }) => isWanted(entry)),
  );
  const heir = isWanted(group.item.entry) ? undefined : copies.find((copy) => !isSecondary(copy));
  return [
    heir
      ? { item: heir, links: [], copies: copies.filter((copy) => copy !== heir) }
      : { item: group.item, links, copies },
  ];
}

/** A file that is reached by several paths is one item, at its real path where that is among them. */
function mergeLinks(found: readonly FoundItem[], tree: FileTree): Group[] {
  if (found.every(({ file, realFile }) => file === realFile))
    return found.map((item) => ({ item, links: [], copies: [] }));
  // For a host that knows only skills, a mirror may link an agent or a command as a SKILL.md.
  const real = new Map(found.flatMap(({ entry, file, realFile }) => (file === realFile ? [[file, entry]] : [])));
  const twins = groupBy(found, (item) => {
    const { kind, isCommand } = (isSecondary(item) && real.get(item.realFile)) || item.entry;
    // A text that speaks of its plugin's root means something else in each plugin that links to it.
    const isOwnItem =
      item.file !== item.realFile && hasOwnPlugin(item) && bytesOf(item, tree)?.includes('_PLUGIN_ROOT');
    return `${kind} ${isCommand} ${item.realFile} ${isOwnItem && real.get(item.realFile)?.bundleFolder !== item.entry.bundleFolder ? item.entry.bundleFolder : ''}`;
  });
  return [...twins.values()]
    .map((paths) => {
      const item = paths.find(({ file, realFile }) => file === realFile) ?? (paths.toSorted(byMerit)[0] as FoundItem);
      return { item, links: paths.filter((other) => other !== item), copies: [] };
    })
    .sort((a, b) => compareText(a.item.file, b.item.file));
}

function mergeCopies(rivals: readonly Group[], tree: FileTree, root: Root): Group[] {
  // A group ranks by its best path, links included.
  const merits = new Map(
    rivals.map((group) => [group, [group.item, ...group.links].map(sortKeyOf).sort(compareMerits)[0] ?? []]),
  );
  const ranked = rivals.toSorted((a, b) => compareMerits(merits.get(a) ?? [], merits.get(b) ?? []));
  const mayMirrorPlugins = root.holds === 'bundle' && rivals.some(({ item }) => !hasOwnPlugin(item));
  const [byId, byContent] = [new Map<string, Group>(), new Map<string | undefined, Group>()];
  const kept: Group[] = [];
  for (const group of ranked) {
    const { item } = group;
    const bytes = mayMirrorPlugins ? bytesOf(item, tree) : undefined;
    const content = bytes && sha256(bytes);
    const isStray = mayMirrorPlugins && !hasOwnPlugin(item);
    const mirrored = isStray
      ? (content && byContent.get(content)) || (isSecondary(item) ? kept[0] : undefined)
      : undefined;
    const winner = byId.get(item.entry.id) ?? mirrored;
    if (winner && isCopyOf(winner.item, item)) {
      winner.copies.push(item, ...group.links);
      continue;
    }
    kept.push(group);
    if (!byId.has(item.entry.id)) byId.set(item.entry.id, group);
    if (!byContent.has(content)) byContent.set(content, group);
  }
  // Between plugins nothing is decided, so their order stays that of their paths.
  const firstPaths = new Map(kept.map(({ item }) => [item.entry.id, byId.get(item.entry.id)?.item.file ?? '']));
  return kept.sort((a, b) => compareText(firstPaths.get(a.item.entry.id) ?? '', firstPaths.get(b.item.entry.id) ?? ''));
}

/** Two items may share an id by accident. One that has a name of its own besides stays, so that it can be reached. */
function isCopyOf(winner: FoundItem, loser: FoundItem): boolean {
  const { kind, name, aliases } = loser.entry;
  if (ruleOf(kind).ownsFolder(loser.file) && posix.dirname(loser.file) === posix.dirname(winner.file)) return false;
  const ownNames = aliases.filter((alias) => !alias.includes(':') && !winner.entry.aliases.includes(alias));
  // Beside the item, `legacy` may be a category, so there only a folder named after the item is a backup of it.
  const isNamedAfter = ruleOf(kind).ownsFolder(loser.file) && ownNames.every((alias) => alias.includes(name));
  return ownNames.length === 0 || (isSecondary(loser) && (!isConventional(loser) || isNamedAfter));
}

/** Lower is better, and an earlier number counts for more than all later ones. */
function sortKeyOf(item: FoundItem): number[] {
  const { entry, file, realFile, isPreferred } = item;
  const ownsFolder = ruleOf(entry.kind).ownsFolder(file);
  const nameOnDisk = ownsFolder ? posix.basename(posix.dirname(file)) : posix.basename(file, posix.extname(file));
  const flaws = [file !== realFile, copyRank(file, entry), !isConventional(item), nameOnDisk !== entry.name];
  return [
    isPreferred ? 0 : manifestRank(item),
    ...flaws.map(Number),
    file.split('/').length,
    Number(!ENGLISH.test(file)),
  ];
}

/** A plugin names what it lists, and less firmly what lies in its usual folder. Claude Code's manifests come first. */
function manifestRank(item: FoundItem): number {
  const { listedBy, offeredBy } = item.ownership;
  const counts = ({ folder }: Plugin): boolean => !isSecondaryCopy(childOf(folder, 'plugin.json'), item.entry);
  const listing = listedBy.filter(counts);
  const holding = isConventional(item) ? offeredBy.filter(counts) : [];
  const claims = [
    listing.some(({ isClaudes }) => isClaudes),
    holding.some(({ isClaudes }) => isClaudes),
    listing.length > 0,
    holding.length > 0,
    true,
  ];
  return claims.indexOf(true) + 1;
}

function compareMerits(a: readonly number[], b: readonly number[]): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : (a[at] ?? 0) - (b[at] ?? 0);
}

function byMerit(a: FoundItem, b: FoundItem): number {
  return compareMerits(sortKeyOf(a), sortKeyOf(b));
}

/** In the kind's own folder, directly under its plugin or root. */
function isConventional({ entry, file, ownership }: FoundItem): boolean {
  const folder = entry.isCommand ? 'commands' : ruleOf(entry.kind).folder;
  return file.startsWith(`${childOf(ownership.plugin?.folder ?? '.', folder)}/`);
}

function isSecondary({ file, entry }: FoundItem): boolean {
  return isSecondaryCopy(file, entry);
}

/** Whether a plugin means to offer it. Lying somewhere below a plugin that is the whole repository does not show that. */
function hasOwnPlugin(item: FoundItem): boolean {
  const { plugin, listedBy } = item.ownership;
  if (!plugin || /(?:^|\/)\.[^/]/.test(plugin.folder)) return false;
  return plugin.folder !== '.' || listedBy.length > 0 || isConventional(item);
}

function bytesOf({ file, realFile, entry }: FoundItem, tree: FileTree): Buffer | undefined {
  try {
    return tree.readItem(file, entry, file !== realFile);
  } catch {
    return undefined;
  }
}

function toChosen({ item, links, copies }: Group): Chosen {
  const { entry } = item;
  if (links.length + copies.length === 0) return { item, entry, links, copies };
  const names = [...links, ...copies].flatMap(({ entry: other }) => [other.name, other.id, ...other.aliases]);
  const aliases = unique([...entry.aliases, ...names]).filter((alias) => alias !== entry.name && alias !== entry.id);
  return { item, entry: { ...entry, aliases }, links, copies };
}
