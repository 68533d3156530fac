import type { Problem } from '../../errors/diagnostics.js';
import { classifyLines, dedent, KNOWN_KEYS, type Line, PROSE_KEYS } from './lines.js';

export interface LocatedFrontmatter {
  /** The lines between the fences. Undefined when the file has no frontmatter. */
  readonly block?: readonly string[];
  /** The file's line number of the block's first line. */
  readonly blockLine: number;
  /** Everything else, including any text above the frontmatter. */
  readonly body: string;
  /** The file's line number of the first line after the frontmatter. */
  readonly bodyLine: number;
  readonly repairs: readonly Problem[];
}

interface Opening {
  /** The offset of the block's first line. */
  readonly start: number;
  readonly linesBefore: number;
  readonly above: string;
  readonly indent: string;
  readonly language: string;
  /** Whether the frontmatter is inside a code fence, as when it is pasted from a chat. */
  readonly isWrapped: boolean;
  readonly problem?: string;
}

// Word processors turn `---` into dashes.
const FENCE = /^([\s\u200b]*)(?:\\?-{2,}|[—–][—–-]*|\+\+\+|\*\*\*)(?:[ \t]*([A-Za-z]+)|[ \t]+#.*)?\s*$/;
const CLOSING_FENCE = /^-{3,}\s*$/;
const ODD_CLOSING_FENCE = /^(?:\\?-{2,}|[—–][—–-]*|\+\+\+|\*\*\*|\.\.\.)\s*$/;
const FENCE_BEFORE_BREAK = /(?:[^\n]+\n){0,20}?-{3,}[ \t]*(?:\n|$)/y;
const HEADING = /^#{1,6} \S/;
const CODE_FENCE = /^\s*(?:```|~~~)/;
const IDENTIFYING_KEY = /^\s*(?:name|description|skills)\s*:/i;
const READABLE_LANGUAGES: ReadonlySet<string> = new Set(['', 'yaml', 'yml', 'json']);
const MAX_HEAD_CHARS = 8192;
const MAX_KEY_LINES = 40;
/** Anything that looks like frontmatter after more than a title and one paragraph is taken to be an example. */
const MAX_BLOCKS_ABOVE = 2;
const FENCE_HINT = 'Start the file with a line of ---, then the keys, then another line of ---.';

/**
 * Separates the frontmatter from the body, without parsing it. `firstLineOnly` is for formats in which a `---` further
 * down is always a horizontal rule.
 */
export function locateFrontmatter(text: string, { firstLineOnly = false } = {}): LocatedFrontmatter {
  const opening = findOpening(text, firstLineOnly);
  if (!opening) return { blockLine: 1, body: text, bodyLine: 1, repairs: [] };

  const repairs: Problem[] = [];
  const repair = (message: string, line: number): void => {
    repairs.push({ code: 'frontmatter-fence', message, line, hint: FENCE_HINT });
  };
  const blockLine = opening.linesBefore + 1;
  const fenceLine = Math.max(1, opening.linesBefore);
  if (opening.problem) repair(opening.problem, fenceLine);

  const { lines, closing } = linesUpToFence(text, opening);
  const isReadable = READABLE_LANGUAGES.has(opening.language);
  const classified = classifyLines(dedent(lines));
  const isClosed = closing !== undefined && !(isReadable && runsIntoBody(classified));
  const block = isClosed ? lines : lines.slice(0, lengthOfKeys(classified));
  const fence = isClosed ? closing : /^\s*-{2,}[ \t]*/.exec(lines[block.length] ?? '')?.[0];
  if (fence === undefined) repair('the frontmatter has no closing ---, so it ends after its last key', fenceLine);
  else if (!isClosed || fence.trimEnd() !== '---')
    repair('the closing fence is not a plain ---', blockLine + block.length);
  if (!isReadable) repair(`"${opening.language}" frontmatter is never run or read; only YAML is`, fenceLine);

  const end = block.reduce((offset, line) => offset + line.length + 1, opening.start) + (fence?.length ?? 0);
  const endsLine = fence !== undefined && text[end] === '\n';
  const below = text.slice(endsLine ? end + 1 : end);
  return {
    block: isReadable ? block : [],
    blockLine,
    body: opening.above + (opening.isWrapped ? withoutWrapper(below) : below),
    bodyLine: blockLine + block.length + (endsLine ? 1 : 0),
    repairs,
  };
}

function findOpening(text: string, firstLineOnly: boolean): Opening | undefined {
  const usual = { start: 4, linesBefore: 1, above: '', indent: '', language: '', isWrapped: false };
  if (text.startsWith('---\n') && !text.startsWith('---\n', 4)) return usual;

  const head = text.slice(0, MAX_HEAD_CHARS).split('\n');
  const first = head.findIndex((line) => line.trim() !== '');
  const after = (count: number): Pick<Opening, 'start' | 'linesBefore'> => ({
    start: head.slice(0, count).reduce((offset, line) => offset + line.length + 1, 0),
    linesBefore: count,
  });
  const firstLine = head[first] ?? '';

  if (FENCE.test(firstLine) && FENCE.test(head[first + 1] ?? '') && startsFrontmatter(head, first + 2)) {
    return { ...usual, ...after(first + 2), problem: 'the opening fence is doubled' };
  }
  if (/^--- ?(?:name|description):/.test(firstLine)) {
    const start = after(first).start + firstLine.search(/\w/);
    return { ...usual, start, linesBefore: first, problem: 'a key stands on the line of the opening fence' };
  }
  const [fence, indent = '', named] = FENCE.exec(firstLine) ?? [];
  if (fence !== undefined) {
    const language = fence.includes('+') ? 'toml' : (named?.toLowerCase() ?? '');
    const isPlain = fence.trimEnd() === '---' || !READABLE_LANGUAGES.has(language);
    const oddFence = isPlain ? undefined : 'the opening fence is not a plain ---';
    const problem = first > 0 ? 'blank lines stand above the frontmatter' : oddFence;
    return { ...usual, ...after(first + 1), indent, language, problem };
  }
  if (firstLineOnly) return undefined;
  if (startsFrontmatter(head, first)) {
    return { ...usual, ...after(first), problem: 'the frontmatter has no opening ---' };
  }

  const index = head.findIndex((line, at) => FENCE.test(line) && startsFrontmatter(head, at + 1));
  if (index < 0) return undefined;
  const isWrapped = CODE_FENCE.test(head[index - 1] ?? '');
  const above = head.slice(first, isWrapped ? index - 1 : index).join('\n');
  if (!isPreamble(above, isWrapped)) return undefined;
  const problem = 'text stands above the frontmatter';
  return { ...usual, ...after(index + 1), above: above && `${above}\n`, isWrapped, problem };
}

/** Whether the text above is just a comment, title or short introduction, rather than a document with an example. */
function isPreamble(above: string, introducesCode: boolean): boolean {
  const blocks = above
    .replace(/<!--[\s\S]*?(?:-->|$)/g, '')
    .split(/\n\s*\n/)
    .filter((block) => block.trim() !== '');
  if (/^\s*(?:```|~~~)/m.test(blocks.join('\n'))) return false;
  return introducesCode ? blocks.length <= 1 && !HEADING.test(above) : blocks.length <= MAX_BLOCKS_ABOVE;
}

/** Whether the lines from `start` are keys, and include `name`, `description` or `skills`. */
function startsFrontmatter(head: readonly string[], start: number): boolean {
  const lines = classifyLines(dedent(head.slice(start, start + MAX_KEY_LINES)));
  const mayOpenWithComment = start > 0 && FENCE.test(head[start - 1] ?? '') && lines[0]?.role === 'comment';
  const keys = lines.slice(0, lengthOfKeys(lines));
  const opensWithKey = keys.find(({ role }) => role !== 'blank')?.role === 'key';
  return (opensWithKey || mayOpenWithComment) && keys.some((line) => IDENTIFYING_KEY.test(line.text));
}

function linesUpToFence(text: string, { start, indent }: Opening): { lines: string[]; closing?: string } {
  const lines: string[] = [];
  for (let offset = start; offset < text.length; ) {
    const lineEnd = text.indexOf('\n', offset);
    const line = text.slice(offset, lineEnd < 0 ? undefined : lineEnd);
    const bare = line.startsWith(indent) ? line.slice(indent.length) : line;
    FENCE_BEFORE_BREAK.lastIndex = offset + line.length + 1;
    if (CLOSING_FENCE.test(bare) || (ODD_CLOSING_FENCE.test(bare) && !FENCE_BEFORE_BREAK.test(text))) {
      return { lines, closing: line };
    }
    lines.push(line);
    offset += line.length + 1;
  }
  return { lines };
}

/** Whether the closing fence is missing, so that the `---` after these lines is a horizontal rule in the body. */
function runsIntoBody(lines: readonly Line[]): boolean {
  const length = lengthOfKeys(lines);
  const rest = lines.slice(length);
  const written = rest.filter(({ role }) => role !== 'blank');
  const [first] = written;
  if (!first) return false;
  if (isOddFence(lines, lines.indexOf(first))) return true;
  const last = written.findLast(({ role }) => role !== 'comment' && role !== 'continuation');
  if (last?.role === 'key' && !isBodyText(last) && (KNOWN_KEYS.has(last.key) || !written.some(isBodyText)))
    return false;

  // A rule has a blank line above it, and a closing fence hardly ever does.
  const looksLikeRule = rest.at(-1)?.role === 'blank';
  const hasText = written.some(isBodyText);
  if (first.role === 'comment') {
    const isTitle = rest[0]?.role === 'blank' && /^# \P{Ll}/u.test(first.text) && !first.text.includes(':');
    if (!hasText) return looksLikeRule && isTitle && (written.length === 1 || written[1]?.role === 'item');
    return looksLikeRule || first.text.startsWith('# ');
  }
  const lastKey = lines.slice(0, length).findLast((line) => line.role === 'key');
  const mayBeDescription = lastKey?.role === 'key' && PROSE_KEYS.has(lastKey.key);
  return (
    hasText &&
    looksLikeRule &&
    (!mayBeDescription || written.some(({ text }) => HEADING.test(text) || CODE_FENCE.test(text)))
  );
}

/** Counts the lines of keys when there is no closing fence. They end at a heading, or at prose after a blank line. */
function lengthOfKeys(lines: readonly Line[]): number {
  let length = 0;
  for (const [index, line] of lines.entries()) {
    if (line.role === 'blank' || line.role === 'comment') continue;
    const gap = lines.slice(length, index);
    const followsHeading = gap.some(({ text }) => HEADING.test(text)) && gap.at(-1)?.role === 'blank';
    const isKnownKey = line.role === 'key' && KNOWN_KEYS.has(line.key);
    const endsKeys =
      length === 0 ? line.role !== 'key' : (gap.length > 0 && isBodyText(line)) || (followsHeading && !isKnownKey);
    if (endsKeys || isOddFence(lines, index)) break;
    length = index + 1;
  }
  return length;
}

/** A closing fence that is indented, or has the body's first words after it. */
function isOddFence(lines: readonly Line[], index: number): boolean {
  return /^---|^\s+---\s*$/.test(lines[index]?.text ?? '') && lines[index + 1]?.role !== 'continuation';
}

function isBodyText(line: Line): boolean {
  if (line.role !== 'key') return line.role === 'prose';
  return /^\p{Lu}| /u.test(line.key) && !KNOWN_KEYS.has(line.key.toLowerCase());
}

/** Removes the closing code fence, which comes either right after the frontmatter or at the end of the file. */
function withoutWrapper(body: string): string {
  if (/^(?:```+|~~~+)[ \t]*(?:\n|$)/.test(body)) return body.slice(body.search(/\n|$/));
  return body.trimEnd().replace(/\n(?:```+|~~~+)$/, '\n');
}
