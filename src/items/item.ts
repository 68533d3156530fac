import { dirname } from 'node:path';
import type { Kind } from './kinds.js';

/** Highest first. */
export const TIERS = ['project', 'user', 'bundled'] as const;
export type Tier = (typeof TIERS)[number];

export interface Item {
  /** `plugin:name`, or the name alone for a loose item. */
  readonly id: string;
  readonly name: string;
  readonly plugin: string | null;
  readonly kind: Kind;
  readonly tier: Tier;
  /** On one line. */
  readonly description: string;
  /** The absolute path of its main file. */
  readonly path: string;
  /** The source in registry.yaml that it came from. */
  readonly source: string | null;
  /** Left out of the catalog, because its author or the user asked for that. */
  readonly hidden: boolean;
  /** Only in a list of all items. */
  readonly disabled?: true;
}

/** An item with what only the registry needs. */
export interface Entry extends Item {
  /** Other names, tried when no item has the name that was asked for. One with a colon is a whole id. */
  readonly aliases: readonly string[];
  /** Its plugin by Claude Code's manifests alone. Ids formed from that are in use, so they resolve too. */
  readonly formerPlugin: string | null;
  /** The folder of its plugin or source. */
  readonly bundleFolder: string | null;
  /** The installed copy of the remote source that it is part of. */
  readonly installFolder: string | null;
  /** A file in a plugin's `commands`, which counts as a skill that only the user invokes. */
  readonly isCommand: boolean;
  /** A skill whose folder is a whole repository or plugin. Other items may lie in it, and its name is incidental. */
  readonly isRoot: boolean;
  /** It lies in a package of a monorepo, and its last alias is its id from outside that package. */
  readonly isInPackage?: boolean;
}

/** Where an item lies, and how it came to be found. */
export interface ItemPlace extends Pick<Entry, 'kind' | 'path' | 'tier' | 'source' | 'bundleFolder' | 'installFolder'> {
  /** The user gave this very path. */
  readonly isNamed?: boolean;
}

/** An item that no scan has found, such as a file named on the command line. */
export function bareEntry(item: Pick<Entry, 'kind' | 'name' | 'path'> & Partial<Entry>): Entry {
  const { plugin = null } = item;
  const unplaced = { tier: 'project', source: null, bundleFolder: null, installFolder: null } as const;
  const plain = { description: '', aliases: [], hidden: false, isCommand: false, isRoot: false };
  return { id: idOf(plugin, item.name), plugin, formerPlugin: plugin, ...unplaced, ...plain, ...item };
}

export function toItem({ id, name, plugin, kind, tier, description, path, source, hidden }: Entry): Item {
  return { id, name, plugin, kind, tier, description, path, source, hidden };
}

export function idOf(plugin: string | null, name: string): string {
  return plugin === null ? name : `${plugin}:${name}`;
}

export function folderOf(item: Item): string {
  return dirname(item.path);
}

export function isTier(word: string): word is Tier {
  return (TIERS as readonly string[]).includes(word);
}

/** The Agent Skills rule: up to 64 lower-case letters and digits, of any script, with single hyphens between. */
export function isSpecName(name: string): boolean {
  if (/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name)) return name.length <= 64;
  return /^[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*$/u.test(name) && name === name.toLowerCase() && [...name].length <= 64;
}

/** A name taken from a file or a manifest. A colon would read as a qualifier, and macOS stores accents apart. */
export function usableName(text: string): string {
  return text
    .normalize('NFC')
    .trim()
    .replace(/[:\x00-\x1f\x7f-\x9f]/g, '-');
}

/** Whether frontmatter describes its template. If not, it belongs to the document that the template makes. */
export function describesTemplate(block: readonly string[] = []): boolean {
  return (
    block.some((line) => /^description\s*:/i.test(line)) && !block.some((line) => /^[\w-]+:\s*["']?\{\{/.test(line))
  );
}

export type AgentFile = Pick<Entry, 'id' | 'name' | 'plugin'> & ItemPlace;

/** A command's frontmatter must start on its first line, since a rule further down is part of its text. */
export function frontmatterOptionsOf({ isCommand }: Pick<Entry, 'isCommand'>): { firstLineOnly: boolean } {
  return { firstLineOnly: isCommand };
}

/** Tells items apart across kinds. */
export function itemKey({ kind, id }: { readonly kind: string; readonly id: string }): string {
  return `${kind} ${id}`;
}
