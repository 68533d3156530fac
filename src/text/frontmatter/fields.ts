import type { DiagnosticCode } from '../../errors/diagnostic-codes.js';
import type { Problem } from '../../errors/diagnostics.js';
import { isRecord } from '../../util/collections.js';
import { BLOCK_SCALAR_HEADER, classifyLines, dedent, KNOWN_KEYS, type Line, PROSE_KEYS } from './lines.js';
import { isSameProse, readProse, unquote } from './prose.js';

/** One top-level key. A key that was given twice makes two fields. */
export interface Field {
  readonly key: string;
  readonly value: unknown;
  readonly line: number;
}

/** Parses YAML, or gives `undefined` where it is not valid. */
export type TryParse = (yaml: string) => unknown;

interface RawField {
  readonly key: string;
  readonly line: number;
  readonly keyLine: Line & { role: 'key' };
  readonly rest: string[];
}

const LIST_KEYS: ReadonlySet<string> = new Set(['required', 'optional', 'tags']);
const MAX_NESTED_REPAIRS = 6;

/** Reads the top-level keys. If the block is not valid YAML, each is parsed separately, so a bad key loses no other. */
export function readFields(
  block: readonly string[],
  firstLine: number,
  parse: TryParse,
  depth = 0,
): { fields: Field[]; repairs: Problem[] } {
  const lines = dedent(block);
  const { entries, repairs } = splitEntries(classifyLines(lines), firstLine);
  const whole = parse(lines.join('\n'));
  const isValid = isRecord(whole);
  if (isValid && entries.length === 0) {
    return { fields: Object.entries(whole).map(([key, value]) => ({ key, value, line: firstLine })), repairs: [] };
  }

  const seen = new Set<string>();
  const fields = entries.map((entry): Field => {
    const { key, line, keyLine } = entry;
    const repair = (code: DiagnosticCode, message: string, hint: string): void => {
      repairs.push({ code, message, hint, line });
    };
    if (key !== keyLine.key || !/^["']?[^\s:：][^:：]*:(?:[ \t]|$)/.test(keyLine.text)) {
      repair(
        'frontmatter-key',
        `"${keyLine.key}" is mistyped, and was read as ${key}`,
        `Start the line with "${key}: ".`,
      );
    }
    if (seen.has(key)) repair('frontmatter-duplicate', `${key} is given more than once`, 'Keep one of them.');
    seen.add(key);

    const parsed = isValid && Object.hasOwn(whole, keyLine.key) ? whole[keyLine.key] : parseEntry(entry, parse);
    if (PROSE_KEYS.has(key)) {
      const value = readProse([keyLine.inline, ...entry.rest], parsed);
      if (!isSameProse(value, parsed)) {
        const message = `YAML would reject or cut this ${key}, so it was read as written`;
        repair('frontmatter-value', message, `Write "${key}: >-" and indent the text on the lines below.`);
      }
      return { key, value, line };
    }
    if (parsed !== undefined) return { key, value: parsed, line };
    repair(
      'frontmatter-value',
      `${key} is not valid YAML, so it was read as written`,
      'Indent with spaces and quote the value.',
    );
    return { key, value: salvage(entry, parse, depth), line };
  });
  return { fields, repairs };
}

/** Converts fields to an object. For a repeated key, lists are joined; otherwise the last non-empty value wins. */
export function toRecord(fields: readonly Field[]): Record<string, unknown> {
  const values = new Map<string, unknown>();
  for (const { key, value } of fields) {
    const earlier = values.get(key);
    const isList = LIST_KEYS.has(key) || (Array.isArray(earlier) && Array.isArray(value));
    if (earlier === undefined || earlier === null) values.set(key, value);
    else if (value !== null && value !== '') values.set(key, isList ? [earlier, value].flat() : value);
  }
  return Object.fromEntries(values);
}

function splitEntries(lines: readonly Line[], firstLine: number): { entries: RawField[]; repairs: Problem[] } {
  const entries: RawField[] = [];
  const repairs: Problem[] = [];
  for (const [index, line] of lines.entries()) {
    const current = entries.at(-1);
    const isConflictMarker = /^(?:<{7}|={7}|>{7}|\|{7})(?: |$)/.test(line.text);
    const followsValue = line.role === 'prose' && current && !PROSE_KEYS.has(current.key) && isComplete(current);
    if (line.role === 'key') {
      const lowerCase = line.key.toLowerCase();
      entries.push({
        key: KNOWN_KEYS.has(lowerCase) ? lowerCase : line.key,
        line: firstLine + index,
        keyLine: line,
        rest: [],
      });
    } else if (current && !isConflictMarker && !followsValue) {
      current.rest.push(line.text);
    } else if (line.role !== 'blank' && line.role !== 'comment') {
      repairs.push({
        code: isConflictMarker ? 'frontmatter-conflict' : 'frontmatter-line',
        message: isConflictMarker
          ? 'a merge conflict marker was ignored'
          : 'a line that is not "key: value" was ignored',
        hint: isConflictMarker ? 'Resolve the conflict.' : 'Give it a key, or move it below the frontmatter.',
        line: firstLine + index,
      });
    }
  }
  return { entries, repairs };
}

/** Whether the value is a single word, in which case a following unindented line does not continue it. */
function isComplete({ keyLine }: RawField): boolean {
  return /^[\w.-]+$/.test(keyLine.inline);
}

function parseEntry({ keyLine, rest }: RawField, parse: TryParse): unknown {
  const parsed = parse([`value: ${keyLine.inline}`, ...rest].join('\n'));
  return isRecord(parsed) && Object.keys(parsed).length === 1 ? parsed.value : undefined;
}

/** Recovers what it can from a value that is not valid YAML. */
function salvage(entry: RawField, parse: TryParse, depth: number): unknown {
  const rest = entry.rest.map((line) =>
    line.replace(/^\s+/, (indent) => indent.replace(/\t/g, '  ').replace(/\s/g, ' ')),
  );
  const reindented = parseEntry({ ...entry, rest }, parse);
  if (reindented !== undefined) return reindented;

  const { inline } = entry.keyLine;
  const written = rest.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('#'));
  if (/^(?:|\[\]|#.*)$/.test(inline) && /^[-*•]/.test(written[0] ?? '')) {
    return written
      .join('\n')
      .split(/^[-*•] */m)
      .slice(1)
      .map((item) =>
        unquote(
          item
            .trim()
            .replace(/\s#.*$/s, '')
            .trim(),
        ),
      );
  }
  if (inline === '' && depth < MAX_NESTED_REPAIRS) {
    const { fields } = readFields(rest, entry.line + 1, parse, depth + 1);
    if (fields.length > 0) return toRecord(fields);
  }
  return unquote((BLOCK_SCALAR_HEADER.test(inline) ? written : [inline, ...written]).join(' ').trim());
}
