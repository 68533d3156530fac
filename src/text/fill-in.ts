import { limitExceeded } from '../errors/limits.js';
import type { ParsedFile } from './yaml.js';

/** Replaces each match of a global pattern. Values may repeat, so the text may grow by no more than an item's size. */
export function fillIn(
  text: string,
  pattern: RegExp,
  { path, limits }: ParsedFile,
  valueFor: (match: RegExpExecArray) => string,
): string {
  let [filled, copiedTo] = ['', 0];
  for (const match of text.matchAll(pattern)) {
    filled += text.slice(copiedTo, match.index) + valueFor(match);
    copiedTo = match.index + match[0].length;
    if (filled.length - copiedTo > limits.itemBytes)
      throw limitExceeded(path, 'the rendered text', 'itemBytes', limits);
  }
  return filled + text.slice(copiedTo);
}

/** `{{> name}}`. The first alternative skips inline code, so that authors can write about the syntax without triggering it. */
export const INCLUDE = /`[^`]*`|\{\{>[ \t]*([^\s{}]+)[ \t]*\}\}/g;
