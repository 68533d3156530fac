import { isDeepStrictEqual } from 'node:util';
import matter from 'gray-matter';
import { editedBytes } from '../../fs/decode.js';
import { textOf } from '../../fs/read-file.js';
import { type ParsedFile, printYaml } from '../yaml.js';
import { locateFrontmatter } from './locate.js';
import { documentOf, parseDocument, parseLeniently } from './read.js';

/**
 * A Markdown file with these frontmatter fields set. A clean file keeps every other byte. One that needed repair gets
 * all its frontmatter written afresh, as UTF-8, since other tools repair nothing.
 */
export function withFields(
  bytes: Buffer,
  file: ParsedFile,
  values: Readonly<Record<string, unknown>>,
  options: { firstLineOnly?: boolean } = {},
): Buffer {
  const { data, body, diagnostics, hasFrontmatter } = documentOf(bytes, file, options);
  if (diagnostics.length === 0 && hasFrontmatter) {
    const edited = Object.entries(values).reduce(
      (text, [key, value]) => editField(text, file, key, () => printYaml({ [key]: value })),
      textOf(bytes, file.path).text,
    );
    // Lines can be replaced only where each key has its own, which is not so in a flow map or under an indent.
    const result = parseDocument(edited, file, options);
    if (result.diagnostics.length === 0 && isDeepStrictEqual(result.data, { ...data, ...values }))
      return editedBytes(bytes, edited);
  }
  const engines = { yaml: { parse: () => ({}), stringify: printYaml } };
  return Buffer.from(matter.stringify({ content: body }, { ...data, ...values }, { engines }));
}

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
