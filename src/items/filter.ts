import type { Entry } from './item.js';

export interface ItemFilter {
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
}

export type Named = Pick<Entry, 'id' | 'name' | 'alias'>;

export function compileFilter({ only = [], exclude = [] }: ItemFilter): (item: Named) => boolean {
  return (item) =>
    (only.length === 0 || only.some((pattern) => matchesItem(pattern, item))) &&
    !exclude.some((pattern) => matchesItem(pattern, item));
}

/** A pattern with a colon is for ids, as in `kit:*`; any other is for names. */
export function matchesItem(pattern: string, { id, name, alias }: Named): boolean {
  return (pattern.includes(':') ? [id] : [name, alias ?? name]).some((text) => matchesWildcards(pattern, text));
}

/** `*` stands for any text. Taking each part at its first place is enough, and cannot backtrack. */
function matchesWildcards(pattern: string, text: string): boolean {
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
