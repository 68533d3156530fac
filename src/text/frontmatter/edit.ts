import type { ParsedFile } from '../yaml.js';
import { locateFrontmatter } from './locate.js';
import { parseLeniently } from './read.js';

/**
 * Rewrites the lines of one frontmatter key, and adds frontmatter where there is none. `change` gets those lines, or
 * nothing for a new key. It sees no other key, so a broken one cannot get in its way.
 */
export function editField(text: string, file: ParsedFile, key: string, change: (yaml: string) => string): string {
  const { block, blockLine, repairs } = locateFrontmatter(text, { firstLineOnly: true });
  const { fields } = parseLeniently(block ?? [], blockLine, file);
  // A document may open with a horizontal rule, which is no fence.
  const isRule = fields.length === 0 && (repairs.length > 0 || block?.some((line) => /^[^#\s]/.test(line)));
  if (!block || isRule) return `---\n${change('')}---\n${text}`;

  const lines = text.split('\n');
  const end = blockLine - 1 + block.length;
  const index = fields.findLastIndex((field) => field.key === key);
  const lineOf = (at: number): number => (fields[at]?.line ?? end + 1) - 1;
  const [from, to] = index < 0 ? [end, end] : [lineOf(index), lineOf(index + 1)];
  const changed = change(
    lines
      .slice(from, to)
      .map((line) => `${line}\n`)
      .join(''),
  );
  return [...lines.slice(0, from), changed.replace(/\n$/, ''), ...lines.slice(to)].join('\n');
}
