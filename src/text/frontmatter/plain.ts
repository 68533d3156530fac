import { resolvePlainScalar } from '../yaml.js';
import type { Field } from './fields.js';
import { PROSE_KEYS } from './lines.js';

// A fast path for simple frontmatter. Nine skills in ten use only one-line values in maps and lists, which never need
// repair. Reading those without the YAML parser makes a first scan several times faster.

/** Tabs, control characters, unusual line breaks, and closing tags (the lenient reader ignores keys inside tags). */
const NEEDS_PARSER = /[^\n -~\xa1-\u2027\u202a-\ufdff]|<\//;
const LINE = /^( *)(?:- +|([a-z][\w-]{0,63}):(?: +|$))(.*)$/;
const TOP_KEY = /^(?!user$|assistant$)[^A-Z]+$/;
const QUOTED = /^(?:"[^"\\]*"|'[^']*')$/;
const NOT_BARE = /^[-?:,[\]{}#&*!|>'"%@`\s]|: | #|[:\s]$/;
const MAX_NESTING_DEPTH = 8;

interface PlainLine {
  readonly indent: number;
  /** Undefined for a list item. */
  readonly key: string | undefined;
  readonly inline: string;
}

/** The same fields that `readFields` gives, with no repairs; or undefined for a block that is not plain. */
export function readPlainFields(block: string, firstLine: number): Field[] | undefined {
  if (NEEDS_PARSER.test(block)) return undefined;
  const lines: PlainLine[] = [];
  for (const text of block.split('\n')) {
    const match = LINE.exec(text);
    if (!match) return undefined;
    lines.push({ indent: match[1]?.length ?? 0, key: match[2], inline: match[3] ?? '' });
  }

  let next = 0;
  const readMap = (indent: number, depth: number): Field[] | undefined => {
    const fields = new Map<string, Field>();
    for (let line = lines[next]; line?.key !== undefined && line.indent === indent; line = lines[next]) {
      const at = firstLine + next++;
      const value = line.inline === '' ? readNested(indent, depth) : readInline(line.inline);
      if (value === undefined || fields.has(line.key)) return undefined;
      fields.set(line.key, { key: line.key, value, line: at });
    }
    return [...fields.values()];
  };
  const readNested = (outer: number, depth: number): unknown => {
    const first = lines[next];
    if (!first || first.indent < outer || (first.indent === outer && first.key !== undefined)) return null;
    if (first.key !== undefined) {
      const fields = depth < MAX_NESTING_DEPTH ? readMap(first.indent, depth + 1) : undefined;
      return fields && Object.fromEntries(fields.map(({ key, value }) => [key, value]));
    }
    const items: unknown[] = [];
    for (let line = lines[next]; line && line.key === undefined && line.indent === first.indent; line = lines[++next]) {
      items.push(readInline(line.inline));
    }
    return items.includes(undefined) ? undefined : items;
  };

  const fields = readMap(0, 0);
  return next === lines.length && fields?.every(isPlainAtTop) ? fields : undefined;
}

function isPlainAtTop({ key, value }: Field): boolean {
  return TOP_KEY.test(key) && (!PROSE_KEYS.has(key) || (typeof value === 'string' && !/^null$/i.test(value)));
}

function readInline(text: string): unknown {
  if (text === '[]') return [];
  if (!text.startsWith('[') || !text.endsWith(']')) return readScalar(text);
  const items = text.slice(1, -1).split(/, ?/);
  const values = items.map((item) => (/[[\]{}]/.test(item) ? undefined : readScalar(item)));
  return values.includes(undefined) ? undefined : values;
}

function readScalar(text: string): unknown {
  if (QUOTED.test(text)) return text.slice(1, -1);
  return text === '' || NOT_BARE.test(text) ? undefined : resolvePlainScalar(text);
}
