import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
  stripComments,
} from 'jsonc-parser';
import { fileError } from '../../errors/skillfold-error.js';
import { isRecord } from '../../util/collections.js';
import { checkJsonSize } from '../data-file.js';
import { type ConfigFormat, type Keys, splice } from './format.js';

// jsonc-parser only locates the nodes. Its `modify` is not used, as it reformats the lines around an edit.

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

export const JSON_FORMAT: ConfigFormat = {
  parse(text, path) {
    checkJsonSize(text, path);
    const errors: ParseError[] = [];
    const data: unknown = parse(text, errors, LENIENT);
    const [first] = errors;
    if (!first && (data === undefined || isRecord(data))) return data;
    const problem = first
      ? printParseErrorCode(first.error)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase()
      : 'not an object';
    throw fileError('INVALID_FILE', `not valid JSON: ${problem}`, {
      path,
      line: text.slice(0, first?.offset ?? 0).split('\n').length,
      hint: 'It was left as it is. Correct it, and try again.',
    });
  },

  set(text, keys, value) {
    const root = parseTree(text, [], LENIENT);
    if (!root) return JSON_FORMAT.set(`${text}${/[^\n]$/.test(text) ? '\n' : ''}{}\n`, keys, value);
    const depth = keys.findIndex((_, at) => !findNodeAtLocation(root, keys.slice(0, at + 1)));
    const node = findNodeAtLocation(root, keys.slice(0, depth < 0 ? undefined : depth)) ?? root;
    if (depth < 0) return splice(text, node.offset, endOf(node), JSON.stringify(value));
    return append(text, node, keys[depth] ?? '', nest(keys.slice(depth + 1), value));
  },

  remove(text, keys) {
    const root = parseTree(text, [], LENIENT);
    const value = root && findNodeAtLocation(root, [...keys]);
    const member = value?.parent?.type === 'property' ? value.parent : value;
    if (!member?.parent) return text;
    const siblings = member.parent.children ?? [];
    const previous = siblings[siblings.indexOf(member) - 1];
    const after = commaAfter(text, member);
    if (after >= 0) return cut(splice(text, after, after + 1), member.offset, endOf(member));
    const rest = cut(text, member.offset, endOf(member));
    const before = previous ? commaAfter(text, previous) : -1;
    return before < 0 ? rest : splice(rest, before, before + 1);
  },
};

function nest(keys: Keys, value: unknown): unknown {
  return keys.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
}

/** Adds a last member, after any comments, in the layout of the members before it. */
function append(text: string, container: Node, key: Keys[number], value: unknown): string {
  const label = container.type === 'object' ? `${JSON.stringify(key)}: ` : '';
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  if (last && !text.slice(container.offset, close).includes('\n')) {
    return splice(text, endOf(last), endOf(last), `, ${label}${JSON.stringify(value)}`);
  }
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, container.offset);
  const indent = last ? indentAt(text, last.offset) : outer + unit;
  const hasTrailingComma = last !== undefined && commaAfter(text, last) >= 0;
  const member = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', `\n${indent}`);
  const at = text.slice(0, close).trimEnd().length;
  const ending = text.slice(at, close).includes('\n') ? '' : `\n${outer}`;
  const longer = splice(text, at, at, `${member}${hasTrailingComma ? ',' : ''}${ending}`);
  return last && !hasTrailingComma ? splice(longer, endOf(last), endOf(last), ',') : longer;
}

/** Removes a range, and its lines where nothing else is on them. */
function cut(text: string, start: number, end: number): string {
  const before = text.slice(0, start).replace(/[ \t]*$/, '');
  const blank = /^[ \t]*\n/.exec(text.slice(end))?.[0];
  return before + text.slice(end + (before.endsWith('\n') && blank ? blank.length : 0));
}

function commaAfter(text: string, node: Node): number {
  const gap = stripComments(text.slice(endOf(node), node.parent && endOf(node.parent)), ' ');
  return gap.trimStart().startsWith(',') ? endOf(node) + gap.indexOf(',') : -1;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
