import type * as z from 'zod';
import type { Limits } from '../errors/limits.js';
import { type ErrorCode, fileError, messageOf } from '../errors/skillfold-error.js';
import { readText } from '../fs/read-file.js';
import { parseYaml, syntaxHint } from './yaml.js';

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

/** Guesses the line number of a nested key in YAML or JSON text. */
export function lineOfKey(text: string, keys: readonly PropertyKey[]): number | undefined {
  const plain = (key: string): string => key.toLowerCase().replace(/[\s"'_-]/g, '');
  const lines = text.split('\n').map(plain);
  let found = -1;
  for (const key of keys) {
    const label = `${plain(String(key))}:`;
    const next = lines.findIndex((line, index) => index > found && line.startsWith(label));
    if (next >= 0) found = next;
  }
  return found < 0 ? undefined : found + 1;
}

export function parseJson(text: string, path: string): unknown {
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

export function readJsonFile<Schema extends z.ZodType>(path: string, schema: Schema, limits: Limits): z.output<Schema> {
  const { text } = readText(path, limits, 'fileBytes');
  return validate(schema, parseJson(text, path), { path, text });
}

/** An empty file reads as an empty map. */
export function readYamlFile<Schema extends z.ZodType>(path: string, schema: Schema, limits: Limits): z.output<Schema> {
  const { text } = readText(path, limits);
  return validate(schema, parseYaml(text, { path, limits }) ?? {}, { path, text });
}
