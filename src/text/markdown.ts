import { oneLine } from '../util/wording.js';

export interface MarkdownLine {
  readonly text: string;
  /** Counted from 1. */
  readonly number: number;
  /** In a fenced code block, or one of its fences. */
  readonly isCode: boolean;
}

export interface Heading {
  readonly title: string;
  readonly level: number;
  readonly line: number;
}

// Any indent is accepted, since fences in list items are indented.
const CODE_FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;
const HASH_HEADING = /^ {0,3}(#{1,6})(?:[ \t]|$)/;
const UNDERLINE = /^ {0,3}(?:=+|-{2,})[ \t]*$/;
const NOT_PARAGRAPH = /^(?:\s*$| {4}|\t|\s*(?:#{1,6}\s|[-*+]\s|\d+[.)]\s|[|><]|[-*_=]{3,}\s*$|!\[|\[!\[))/;

export function* markdownLines(text: string): Generator<MarkdownLine> {
  const open: { fence: string; isMarkdown: boolean }[] = [];
  let number = 0;
  // Splitting first would hold every line of a huge file at once.
  for (let start = 0, end = 0; end >= 0; start = end + 1) {
    end = text.indexOf('\n', start);
    const line = end < 0 ? text.slice(start) : text.slice(start, end);
    const [, fence, written = ''] = CODE_FENCE.exec(line) ?? [];
    const innermost = open.at(-1);
    yield { text: line, number: ++number, isCode: fence !== undefined || innermost !== undefined };
    if (fence === undefined) continue;
    const info = written.trim();
    // Authors nest code in a Markdown sample using fences of the same length, without meaning to close the sample.
    const opens = !innermost || (innermost.isMarkdown && fence === innermost.fence && info !== '');
    if (opens) open.push({ fence, isMarkdown: /^(?:md|markdown)\b/i.test(info) });
    else if (fence.startsWith(innermost.fence) && info === '') open.pop();
  }
}

/** The headings outside code, in both of Markdown's styles. */
export function findHeadings(text: string, max = Number.POSITIVE_INFINITY): Heading[] {
  const headings: Heading[] = [];
  let paragraph: MarkdownLine[] = [];
  for (const line of markdownLines(text)) {
    const hashes = line.isCode ? undefined : HASH_HEADING.exec(line.text)?.[1];
    const [only] = paragraph;
    if (hashes) {
      const title = oneLine(line.text).slice(hashes.length).replace(/ #+$/, '').trim();
      headings.push({ title, level: hashes.length, line: line.number });
    } else if (only && paragraph.length === 1 && UNDERLINE.test(line.text)) {
      headings.push({ title: oneLine(only.text), level: line.text.includes('=') ? 1 : 2, line: only.number });
    }
    if (line.isCode || NOT_PARAGRAPH.test(line.text) || UNDERLINE.test(line.text)) paragraph = [];
    else if (paragraph.length < 2) paragraph.push(line);
    if (headings.length >= max) break;
  }
  return headings;
}

/** The first run of prose, on one line; failing that, the first list item or heading. */
export function firstParagraph(text: string): string {
  let paragraph: string[] = [];
  let firstItem: string | undefined;
  for (const line of markdownLines(text.replace(/<!--[\s\S]*?(?:-->|$)/g, ''))) {
    const unquoted = line.text.replace(/^> ?/, '');
    const continues = paragraph.length > 0 && /^\s+[^\s*+-]/.test(unquoted);
    if (paragraph.length === 1 && UNDERLINE.test(unquoted)) paragraph = [];
    else if (!line.isCode && (continues || !NOT_PARAGRAPH.test(unquoted))) paragraph.push(unquoted);
    else if (paragraph.length > 0) break;
    else if (!line.isCode) firstItem ??= /^\s*(?:[-*+]|\d+[.)])\s(.*)/.exec(unquoted)?.[1];
  }
  return oneLine(paragraph.join(' ') || firstItem || findHeadings(text, 1)[0]?.title || '');
}

/** Removes leading and trailing blank lines. Unlike `trim`, it keeps the first line's indent. */
export function trimBlankLines(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf('\n', trimmed.length - trimmed.trimStart().length) + 1);
}

/** The lines outside fenced code, and those inside. */
export function splitCode(text: string): { prose: string; code: string } {
  if (!/```|~~~/.test(text)) return { prose: text, code: '' };
  const [prose, code]: [string[], string[]] = [[], []];
  for (const line of markdownLines(text)) (line.isCode ? code : prose).push(line.text);
  return { prose: prose.join('\n'), code: code.join('\n') };
}
