import type { Repair } from '../diagnostics.js';
import { classifyLines, dedent, KNOWN_KEYS, type Line } from './lines.js';

export interface LocatedFrontmatter {
  /** The lines between the fences. Undefined when the file has no frontmatter. */
  readonly block?: readonly string[];
  /** The file's line number of the block's first line. */
  readonly blockLine: number;
  /** Everything else, including any text above the frontmatter. */
  readonly body: string;
  /** The file's line number of the first line after the frontmatter. */
  readonly bodyLine: number;
  readonly repairs: readonly Repair[];
}

interface Opening {
  /** The offset of the block's first line. */
  readonly start: number;
  readonly linesBefore: number;
  readonly above: string;
  readonly indent: string;
  readonly language: string;
  /** Pasted from a chat, inside a code fence. */
  readonly isWrapped: boolean;
  readonly problem?: string;
}

// Word processors turn `---` into dashes.
const FENCE = /^([\s\u200b]*)(?:-{3,}|[—–][—–-]*|\+\+\+)(?:[ \t]*([A-Za-z]+))?\s*$/;
const CLOSING_FENCE = /^(?:-{3,}|[—–][—–-]*|\+\+\+|\.\.\.)\s*$/;
const CODE_FENCE = /^\s*(?:```|~~~)/;
const IDENTIFYING_KEY = /^\s*(?:name|description)\s*:/i;
const READABLE_LANGUAGES: ReadonlySet<string> = new Set(['', 'yaml', 'yml', 'json']);
const HEAD_CHARS = 8192;
const MOST_LINES_ABOVE = 40;
const FENCE_HINT = 'Start the file with a line of ---, then the keys, then another line of ---.';

/**
 * Tells the frontmatter from the body, without parsing it. `firstLineOnly` is for formats in which
 * a `---` further down is always a horizontal rule.
 */
export function locateFrontmatter(text: string, { firstLineOnly = false } = {}): LocatedFrontmatter {
  const opening = findOpening(text, firstLineOnly);
  if (!opening) return { blockLine: 1, body: text, bodyLine: 1, repairs: [] };

  const repairs: Repair[] = [];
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
  if (text.startsWith('---\n')) return usual;

  const head = text.slice(0, HEAD_CHARS).split('\n');
  const first = head.findIndex((line) => line.trim() !== '');
  const after = (count: number): Pick<Opening, 'start' | 'linesBefore'> => ({
    start: head.slice(0, count).reduce((offset, line) => offset + line.length + 1, 0),
    linesBefore: count,
  });
  const firstLine = head[first] ?? '';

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

  const isWrapped = CODE_FENCE.test(firstLine);
  for (let index = first + 1; index < Math.min(head.length, MOST_LINES_ABOVE); index++) {
    // Frontmatter in a later code block is an example, not the file's own.
    if (CODE_FENCE.test(head[index] ?? '')) return undefined;
    if (FENCE.test(head[index] ?? '') && startsFrontmatter(head, index + 1)) {
      const above = head.slice(isWrapped ? first + 1 : first, index).join('\n');
      const problem = 'text stands above the frontmatter';
      return { ...usual, ...after(index + 1), above: above && `${above}\n`, isWrapped, problem };
    }
  }
  return undefined;
}

/** Whether the lines from `start` are keys, with a name or description among them. */
function startsFrontmatter(head: readonly string[], start: number): boolean {
  const lines = classifyLines(dedent(head.slice(start)));
  const keys = lines.slice(0, lengthOfKeys(lines));
  return (
    keys.find(({ role }) => role !== 'blank')?.role === 'key' && keys.some((line) => IDENTIFYING_KEY.test(line.text))
  );
}

function linesUpToFence(text: string, { start, indent }: Opening): { lines: string[]; closing?: string } {
  const lines: string[] = [];
  for (let offset = start; offset < text.length; ) {
    const lineEnd = text.indexOf('\n', offset);
    const line = text.slice(offset, lineEnd < 0 ? undefined : lineEnd);
    if (CLOSING_FENCE.test(line.startsWith(indent) ? line.slice(indent.length) : line)) return { lines, closing: line };
    lines.push(line);
    offset += line.length + 1;
  }
  return { lines };
}

/** Whether the fence after these lines is a horizontal rule in the body, the real one having been left out. */
function runsIntoBody(lines: readonly Line[]): boolean {
  const rest = lines.slice(lengthOfKeys(lines));
  if (!rest.some(isBodyText)) return false;
  const firstText = rest.findIndex(isBodyText);
  const hasHeading = rest.slice(0, firstText).some(({ role }) => role === 'comment');
  const keysResume = rest.slice(firstText).some((line) => line.role === 'key' && KNOWN_KEYS.has(line.key));
  const hasCode = rest.some(({ role, text }) => role === 'prose' && CODE_FENCE.test(text));
  const isAfterOddFence = /^\s*--/.test(rest[0]?.text ?? '');
  return hasCode || isAfterOddFence || (!keysResume && (hasHeading || rest.at(-1)?.role === 'blank'));
}

/** How many lines the keys take up, where no fence says so: they end at a break that no further key follows. */
function lengthOfKeys(lines: readonly Line[]): number {
  let length = 0;
  for (const [index, line] of lines.entries()) {
    if (line.role === 'blank' || line.role === 'comment') continue;
    const followsBreak = index > length || index === 0;
    const isOddFence = /^ ?--|^\s+---\s*$/.test(line.text) && lines[index + 1]?.role !== 'continuation';
    if (isOddFence || (followsBreak && length > 0 && isBodyText(line)) || (length === 0 && line.role !== 'key')) break;
    length = index + 1;
  }
  return length;
}

function isBodyText(line: Line): boolean {
  if (line.role !== 'key') return line.role === 'prose';
  return /^\p{Lu}| /u.test(line.key) && !KNOWN_KEYS.has(line.key.toLowerCase());
}

/** The wrapper closes either straight after the frontmatter or at the end of the file. */
function withoutWrapper(body: string): string {
  if (/^(?:```+|~~~+)[ \t]*(?:\n|$)/.test(body)) return body.slice(body.search(/\n|$/));
  return body.trimEnd().replace(/\n(?:```+|~~~+)$/, '\n');
}
