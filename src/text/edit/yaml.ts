import { Document, isMap, isNode, isScalar, isSeq, type Pair, parseDocument, visit, type YAMLMap } from 'yaml';

// Edits are spliced into the text at the places that the parser reports. Printing the parsed document
// again would keep comments, but not their alignment, the quoting or the indents.

const PARSING = { schema: 'failsafe', uniqueKeys: false } as const;
const PRINTING = { lineWidth: 0, flowCollectionPadding: false } as const;

/** Sets a key of a YAML map, making the maps above it as needed. */
export function setKey(text: string, keys: readonly string[], value: unknown): string {
  let map: unknown = parseDocument(text, PARSING).contents;
  let parent: Pair | undefined;
  for (const [depth, key] of keys.entries()) {
    const nested = keys.slice(depth + 1).reduceRight((inner, outer) => ({ [outer]: inner }), value);
    if (isMap(map) && map.flow && map.items.length > 0) return reprint(text, (document) => document.setIn(keys, value));
    if (!isMap(map) || map.flow) return fillEmpty(text, parent, map, printPair(key, nested));
    const pair = findPair(map, key);
    const indent = indentAt(text, startOf(map.items[0]?.key));
    if (!pair) return insertLines(text, endOfLine(text, endOfPair(map.items.at(-1))), printPair(key, nested), indent);
    if (depth === keys.length - 1) {
      const printed = printPair(key, value).trimEnd().replaceAll('\n', `\n${indent}`);
      return text.slice(0, startOf(pair.key)) + printed + text.slice(trimmedEnd(text, endOfPair(pair)));
    }
    [parent, map] = [pair, pair.value];
  }
  return text;
}

export function removeKey(text: string, keys: readonly string[]): string {
  const map = parseDocument(text, PARSING).getIn(keys.slice(0, -1), true);
  const pair = isMap(map) ? findPair(map, keys.at(-1) ?? '') : undefined;
  if (!isMap(map) || !pair) return text;
  if (map.flow) return reprint(text, (document) => document.deleteIn(keys));
  return text.slice(0, text.lastIndexOf('\n', startOf(pair.key)) + 1) + text.slice(endOfLine(text, endOfPair(pair)));
}

export function isMapAt(text: string, keys: readonly string[]): boolean {
  return isMap(parseDocument(text, PARSING).getIn(keys, true));
}

/** Prints text as a YAML scalar that is valid in both block and flow lists. */
export function printScalar(text: string): string {
  return /^[A-Za-z][\w./-]*$/.test(text) ? text : JSON.stringify(text);
}

/** Adds an entry to a list, in the list's own style. `entry` is YAML. Undefined when there is no such list. */
export function appendToList(text: string, keys: readonly string[], entry: string): string | undefined {
  const top: unknown = parseDocument(text, PARSING).contents;
  const list = keys.reduce((map, key) => (isMap(map) ? findPair(map, key)?.value : undefined), top);
  if (!isSeq(list)) return undefined;
  const last = list.items.at(-1);
  if (list.flow) {
    const at = last === undefined ? startOf(list) + 1 : endOf(last);
    return `${text.slice(0, at)}${last === undefined ? '' : ', '}${entry}${text.slice(at)}`;
  }
  return insertLines(text, endOfLine(text, endOf(last)), `- ${entry}\n`, indentAt(text, startOf(list)));
}

/** Adds the first key to a document or parent key whose value is empty or `{}`. */
function fillEmpty(text: string, parent: Pair | undefined, value: unknown, lines: string): string {
  const emptied = isNode(value) ? text.slice(0, startOf(value)) + text.slice(endOf(value)) : text;
  if (!parent) return insertLines(emptied, emptied.length, lines, '');
  return insertLines(emptied, endOfLine(emptied, endOf(parent.key)), lines, `${indentAt(text, startOf(parent.key))}  `);
}

function insertLines(text: string, at: number, lines: string, indent: string): string {
  const before = text.slice(0, at);
  return `${before}${before === '' || before.endsWith('\n') ? '' : '\n'}${lines.replace(/^(?=.)/gm, indent)}${text.slice(at)}`;
}

/** Prints the whole document again. Flow style needs this, as its entries have no lines of their own to splice. */
function reprint(text: string, change: (document: Document) => void): string {
  const document: Document = parseDocument(text, { uniqueKeys: false, stringKeys: true });
  change(document);
  return document.toString(PRINTING);
}

function printPair(key: string, value: unknown): string {
  const document = new Document(new Map([[key, value]]));
  visit(document, {
    Seq(_, list) {
      list.flow = true;
    },
  });
  return document.toString(PRINTING);
}

function findPair(map: YAMLMap, key: string): Pair | undefined {
  return map.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key);
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** The end of a node's last value, short of any comments after it. */
function endOf(node: unknown): number {
  if (isMap(node) && !node.flow) return endOfPair(node.items.at(-1));
  if (isSeq(node) && !node.flow) return endOf(node.items.at(-1));
  return (isNode(node) && node.range?.[1]) || 0;
}

function endOfPair(pair: Pair | undefined): number {
  return Math.max(endOf(pair?.value), endOf(pair?.key) + 1);
}

function trimmedEnd(text: string, end: number): number {
  return text.slice(0, end).trimEnd().length;
}

function endOfLine(text: string, end: number): number {
  const lineEnd = text.indexOf('\n', trimmedEnd(text, end));
  return lineEnd < 0 ? text.length : lineEnd + 1;
}

function indentAt(text: string, offset: number): string {
  return ' '.repeat(offset - (text.lastIndexOf('\n', offset - 1) + 1));
}
