import { type Document, parseLeniently } from '../text/frontmatter/read.js';
import { markdownLines } from '../text/markdown.js';
import type { ParsedFile } from '../text/yaml.js';
import { isRecord } from '../util/collections.js';

/** The definition that an AIOS agent keeps in a fenced YAML block, in place of frontmatter. */
export function readAiosBlock(
  document: Document,
  file: ParsedFile,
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
