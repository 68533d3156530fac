import { type Entry, idOf } from './item.js';

export interface ItemFilter {
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
}

export type Named = Pick<Entry, 'name' | 'plugin' | 'formerPlugin' | 'aliases'>;

export function compileFilter({ only = [], exclude = [] }: ItemFilter): (item: Named) => boolean {
  // To exclude one plugin is not to exclude what it shares with another.
  const excludes = (pattern: string, item: Named): boolean =>
    matchesItem(
      pattern,
      pattern.includes('*') ? { ...item, aliases: item.aliases.filter((alias) => !alias.includes(':')) } : item,
    );
  return (item) =>
    (only.length === 0 || only.some((pattern) => matchesItem(pattern, item))) &&
    !exclude.some((pattern) => excludes(pattern, item));
}

/** A pattern with a colon is for ids, as in `kit:*`; any other is for names. */
export function matchesItem(pattern: string, { name, plugin, formerPlugin, aliases }: Named): boolean {
  const names = [name, ...aliases];
  const texts = pattern.includes(':')
    ? [...aliases, ...names.flatMap((one) => [idOf(plugin, one), idOf(formerPlugin, one)])]
    : names.filter((one) => !one.includes(':'));
  const wanted = pattern.normalize('NFC');
  return texts.some((text) => matchesWildcards(wanted, text));
}

/** `*` stands for any text. Taking each part at its first place is enough, and cannot backtrack. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === pattern;
  let position = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = position < 0 ? -1 : text.indexOf(part, position);
    position = found < 0 ? -1 : found + part.length;
  }
  return position >= 0 && text.slice(position).endsWith(last);
}
