import { isRecord } from '../core/collections.js';
import { type Document, parseLeniently } from '../core/frontmatter/read.js';
import { markdownLines } from '../core/markdown.js';
import type { FileContext } from '../core/yaml.js';

/** The definition that an AIOS agent keeps in a fenced YAML block, in place of frontmatter. */
export function readAiosBlock(
  document: Document,
  file: FileContext,
): Pick<Document, 'data' | 'fields' | 'diagnostics'> | undefined {
  if (!/^agent:/m.test(document.body)) return undefined;
  let block: { firstLine: number; lines: string[] } | undefined;
  for (const { text, number } of markdownLines(document.body)) {
    if (!block) {
      if (/^```ya?ml\s*$/i.test(text)) block = { firstLine: document.bodyLine + number, lines: [] };
    } else if (!/^```\s*$/.test(text)) {
      block.lines.push(text);
    } else {
      const isDefinition = block.lines.some((line) => line.startsWith('agent:'));
      const definition = isDefinition ? parseLeniently(block.lines, block.firstLine, file) : undefined;
      if (isRecord(definition?.data.agent)) return definition;
      block = undefined;
    }
  }
  return undefined;
}
