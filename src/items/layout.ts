import { EXPORT_MARKER, EXPORT_WORK_FOLDER } from '../workspace/well-known-names.js';
import type { Item } from './item.js';
import { KINDS, type Kind, kindOfFolder, ruleOf } from './kinds.js';
import type { Root } from './root.js';

// The layout rule: what the names in a path say about the file. Every command asks here, so that none can disagree.

/** The file that makes a folder a plugin, in each host's spelling. The first that a folder has gives its name. */
export const PLUGIN_MANIFESTS = [
  '.claude-plugin/plugin.json',
  '.codex-plugin/plugin.json',
  '.cursor-plugin/plugin.json',
  '.github/plugin/plugin.json',
] as const;
export const MARKETPLACE_MANIFESTS = [
  '.claude-plugin/marketplace.json',
  '.agents/plugins/marketplace.json',
  '.cursor-plugin/marketplace.json',
  '.github/plugin/marketplace.json',
] as const;
export const MANIFESTS: readonly string[] = [...PLUGIN_MANIFESTS, ...MARKETPLACE_MANIFESTS];
export const CLAUDE_PLUGIN_MANIFEST = PLUGIN_MANIFESTS[0];
export const CLAUDE_MARKETPLACE_MANIFEST = MARKETPLACE_MANIFESTS[0];

/** Beside a marketplace, holds the plugins that were fetched from other repositories. */
export const EXTERNAL_FOLDER = '_external';

/** In a skill's folder: Codex's settings for it. */
export const CODEX_SETTINGS = 'agents/openai.yaml';

export const MAX_LFS_POINTER_BYTES = 1024;

const SKIPPED_FOLDERS: ReadonlySet<string> = new Set(['.git', 'node_modules', 'test', 'tests', 'fixtures', 'examples']);
const MATERIAL = /^(?:tests?|fixtures|examples?|templates?|assets|references?|resources|scripts)$/;
const DOT_FOLDER = /^\.(?!skills$)/;
const BACKUP =
  /(?:^|[._ -])(?:bak|backups?|old|orig|copy|archived?|archives|deprecated|legacy)(?:[._ -]?\d+)*$|^copy of |\(\d+\)$|~$/i;
const TRANSLATION =
  /^(?:i18n|l10n|locales?|translations?|(?:\w+[-_])?(?:ar|cs|de|es|fr|he|hi|it|ja|ko|nl|pl|pt|ru|sv|th|tr|uk|vi|zh)(?:[-_][a-z]{2,4})?)$/i;
const MIRROR =
  /^(?:docs?|website|dist|build|out|generated|vendor|mirrors?|assets|codex|cursor|gemini|copilot|opencode|kiro|windsurf)$/i;

/** The kind of item whose main file this would be. `folders` lie between it and its plugin or root. */
export function kindOfFile(name: string, folders: readonly string[]): Kind | undefined {
  if (name.startsWith('.')) return undefined;
  // A repository that is itself a project keeps its items in `.skills`.
  const inner = folders[0] === '.skills' ? folders.slice(1) : folders;
  return KINDS.find((kind) => ruleOf(kind).isMainFile(name, inner));
}

/** How to read a folder that someone has named: as a bundle, and if it is called `agents`, as a folder of agents too. */
export function readingsOf(folderName: string, has: (name: string) => boolean): Root['holds'][] {
  const kind = kindOfFolder(folderName);
  if (kind === undefined || kind === 'skill') return ['bundle'];
  return ['.git', ruleOf('skill').folder, ...MANIFESTS].some(has) ? ['bundle'] : ['bundle', kind];
}

/** Whether the search for items passes over a folder that is no item or plugin itself. */
export function isSkippedFolder(parent: string, name: string): boolean {
  return SKIPPED_FOLDERS.has(name) || isOwnState(parent, name);
}

/** Skillfold's synced copies and its backups of edits. They are never the items of the folder around them. */
export function isOwnState(parent: string, name: string): boolean {
  return name === EXPORT_WORK_FOLDER || (parent === '.skills' && (name === 'sources' || name === 'backups'));
}

/** A folder of a skill in which a SKILL.md is a sample, not another skill. */
export function isMaterialFolder(name: string): boolean {
  return MATERIAL.test(name);
}

/** Whether a path is that of a backup, a translation, or a copy made for one host or for a website. */
export function isSecondaryCopy(file: string, item: Pick<Item, 'kind' | 'name'>): boolean {
  return copyRank(file, item) > 0;
}

/** How far a path is from being the author's own: 0 for that, 1 in a main host's folder, 2 for other copies, 3 for a backup. */
export function copyRank(file: string, { kind, name }: Pick<Item, 'kind' | 'name'>): number {
  const folders = file.split('/').slice(0, -1);
  const own = ruleOf(kind).ownsFolder(file) ? folders.pop() : undefined;
  // Below `skills` or `agents`, a folder such as `docs` is a category.
  const top = folders.indexOf(ruleOf(kind).folder);
  const rankOf = (folder: string, at: number): number => {
    if (BACKUP.test(folder)) return 3;
    if (folder === '.claude' || folder === '.agents') return 1;
    return DOT_FOLDER.test(folder) || TRANSLATION.test(folder) || ((top < 0 || at < top) && MIRROR.test(folder))
      ? 2
      : 0;
  };
  const isOwnBackup = own !== undefined && own !== name && (BACKUP.test(own) || DOT_FOLDER.test(own));
  return Math.max(isOwnBackup ? 3 : 0, ...folders.map(rankOf));
}

/** Files in a skill's folder that describe its packaging, and are no part of the skill. */
export function isPackaging(name: string): boolean {
  return name === EXPORT_MARKER || /^\.[a-z]+-plugin$/.test(name);
}

export const EVALS_FOLDER = 'evals';

/** The usual names of the files with a skill's example requests, which lie in its folder or in `evals`. */
export function isRequestFile(name: string): boolean {
  return /^(?:evals|eval[-_](?:queries|set)|trigger[-_](?:evals?|tests?|fixtures|queries))\.json$/i.test(name);
}
