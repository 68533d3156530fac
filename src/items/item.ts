import { dirname } from 'node:path';
import { checkChoice } from '../errors/skillfold-error.js';

export const KINDS = ['skill', 'agent', 'template', 'workflow'] as const;
export type Kind = (typeof KINDS)[number];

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
  /** Marked `disable-model-invocation`, and so left out of the catalog. */
  readonly hidden: boolean;
}

/** An item with what only the registry needs. */
export interface Entry extends Item {
  /** A second name, tried when no item has the name that was asked for. */
  readonly alias: string | null;
  /** The folder of its plugin or source. */
  readonly bundleFolder: string | null;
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

export type AgentFile = Pick<Entry, 'id' | 'name' | 'path' | 'plugin' | 'bundleFolder'>;

/** Takes the plural too, since that is what the folders are called. */
export function checkKind(written = 'skill'): Kind {
  return checkChoice(KINDS.find((kind) => written === `${kind}s`) ?? written, KINDS, 'kind of item');
}
