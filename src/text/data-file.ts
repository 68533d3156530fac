import type * as z from 'zod';
import { type ErrorCode, fileError, messageOf } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import { readText } from '../fs/read-file.js';
import { append } from '../util/collections.js';
import { formatCount } from '../util/wording.js';
import { parseYaml, syntaxHint } from './yaml.js';

const MAX_JSON_DEPTH = 200;
const MAX_JSON_VALUES = 2_000_000;
const MAX_INDEXED_CHARS = 4 * 2 ** 20;

interface Origin {
  readonly path: string;
  readonly code?: ErrorCode;
  /** The file's text, to find the line of a bad key. */
  readonly text?: string;
}

/** Checks external data against a schema. The error names the first invalid key. */
export function validate<Schema extends z.ZodType>(schema: Schema, data: unknown, origin: Origin): z.output<Schema> {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const { path: keys = [], message = '' } = result.error.issues[0] ?? {};
  const problem = message.replace(/^Invalid input: /, '');
  throw fileError(origin.code ?? 'INVALID_FILE', keys.length > 0 ? `${keys.join('.')}: ${problem}` : problem, {
    path: origin.path,
    line: origin.text === undefined ? undefined : lineOfKey(origin.text, keys),
    hint: 'Correct that value.',
  });
}

let lastIndexed: { readonly text: string; readonly lines: ReadonlyMap<string, readonly number[]> } | undefined;

/** Guesses the line number of a nested key in YAML or JSON text. The last text stays indexed, as it may have many faults. */
export function lineOfKey(text: string, keys: readonly PropertyKey[]): number | undefined {
  const plain = (key: string): string => key.toLowerCase().replace(/[\s"'_-]/g, '');
  if (text.length > MAX_INDEXED_CHARS) return undefined;
  if (lastIndexed?.text !== text) {
    const lines = new Map<string, number[]>();
    for (const [index, line] of text.split('\n').entries()) {
      if (line.includes(':')) append(lines, plain(line.slice(0, line.indexOf(':'))), index + 1);
    }
    lastIndexed = { text, lines };
  }
  let found = 0;
  for (const key of keys) found = lastIndexed.lines.get(plain(String(key)))?.find((line) => line > found) ?? found;
  return found || undefined;
}

/** Parsers and printers recurse, and keep an object for each value, so both are counted before any runs. */
export function checkJsonSize(text: string, path: string): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"')
      for (at++; at < text.length && text[at] !== '"' && text[at] !== '\n'; at++) at += Number(text[at] === '\\');
    else if (mark === ']' || mark === '}') depth = Math.max(0, depth - 1);
    else if (mark === ',') values++;
    else if (mark === '[' || mark === '{') [depth, values] = [depth + 1, values + 1];
    if (depth > MAX_JSON_DEPTH || values > MAX_JSON_VALUES) {
      const problem =
        depth > MAX_JSON_DEPTH
          ? `its nesting is past the limit of ${MAX_JSON_DEPTH}`
          : `its number of values is past the limit of ${formatCount(MAX_JSON_VALUES)}`;
      throw fileError('LIMIT_EXCEEDED', problem, { path, hint: 'Check that it is the right file.' });
    }
  }
}

export function parseJson(text: string, path: string): unknown {
  checkJsonSize(text, path);
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const isCutShort =
      /^\s*(?:[{[]|$)/.test(text) &&
      (position === undefined ? !/[}\]]$/.test(text.trimEnd()) : Number(position) >= text.trimEnd().length);
    // Do not pass on the parser's message: it quotes the text, which may be private.
    throw fileError('INVALID_FILE', `not valid JSON${isCutShort ? ': it is cut short' : ''}`, {
      path,
      line: position === undefined ? undefined : text.slice(0, Number(position)).split('\n').length,
      hint: syntaxHint(text) ?? 'Check its commas, quotes and brackets.',
    });
  }
}

export function readJsonFile<Schema extends z.ZodType>(path: string, schema: Schema, guard: Guard): z.output<Schema> {
  const { text } = readText(path, guard, 'fileBytes');
  return validate(schema, parseJson(text, path), { path, text });
}

/** An empty file reads as an empty map. */
export function readYamlFile<Schema extends z.ZodType>(path: string, schema: Schema, guard: Guard): z.output<Schema> {
  const { text } = readText(path, guard);
  return validate(schema, parseYaml(text, { path, limits: guard.limits }) ?? {}, { path, text });
}
