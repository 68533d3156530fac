import * as z from 'zod';
import { unquote } from '../../text/frontmatter/prose.js';
import { parseLeniently } from '../../text/frontmatter/read.js';
import { line } from '../../text/schemas.js';
import type { ParsedFile } from '../../text/yaml.js';
import { isRecord } from '../../util/collections.js';
import { oneLine } from '../../util/wording.js';

export interface AgentCommand {
  readonly name: string;
  readonly args: string;
  readonly description: string;
  /**
   * The greetings that show it: `full`, `quick` or `key`. AIOS ignores any value but a list. Null for a command in
   * short form with no list, which is always shown.
   */
  readonly visibility: readonly string[] | null;
}

const detailSchema = z.object({
  name: line,
  args: z.preprocess(asTyped, line),
  description: line,
  visibility: z.array(line).catch([]),
});
const OBJECT_KEY = /^(?:name|visibility|description|args)\s*:/;

/** Accepts a list of objects, a list of one-key maps or strings, or a map. */
export function readCommands(written: unknown): AgentCommand[] {
  const entries = isRecord(written)
    ? Object.entries(written).map((pair) => Object.fromEntries([pair]))
    : [written].flat();
  return entries.flatMap(readEntry).filter(({ name }) => name !== '');
}

/**
 * Reads a `commands:` block that is not valid YAML, such as `- ship: Deploy: all of it`. Each entry is parsed
 * separately, so one bad entry does not lose the others. `lines` are the lines after the key.
 */
export function repairCommands(lines: readonly string[], file: ParsedFile): unknown[] {
  const written = lines.filter((one) => !/^\s*(?:#|$)/.test(one)).map((one) => one.replaceAll('\t', '  '));
  const indent = written[0]?.search(/\S/) ?? 0;
  const entries: string[][] = [];
  for (const one of written) {
    if (one.search(/\S/) < indent || /^[^\s-]|^---/.test(one)) break;
    if (one.search(/\S/) === indent) entries.push([one.replace(/^(\s*)- /, '$1  ')]);
    else entries.at(-1)?.push(one);
  }
  return entries.map((entry) => {
    const { data, diagnostics } = parseLeniently(entry, 1, file);
    const isObject = OBJECT_KEY.test(entry[0]?.trim() ?? '') && 'name' in data;
    return isObject || (diagnostics.length === 0 && Object.keys(data).length > 0) ? data : entry.join(' ');
  });
}

/** Restores the text as written, since YAML parses an unquoted `{story}` as a map and `[side]` as a list. */
function asTyped(args: unknown): unknown {
  if (isRecord(args)) return `{${Object.keys(args).join(', ')}}`;
  return Array.isArray(args) ? `[${args.join(', ')}]` : args;
}

function readEntry(entry: unknown): AgentCommand[] {
  if (typeof entry === 'string') {
    const [signature = '', ...rest] = unquote(oneLine(entry)).split(/:(?: |$)| - /);
    const description = unquote(oneLine(entry))
      .slice(signature.length)
      .replace(/^(?::| -) ?/, '');
    return [command(unquote(signature), { description: rest.length > 0 ? unquote(description) : '' })];
  }
  if (!isRecord(entry)) return [];
  if ('name' in entry || 'command' in entry) {
    const named = command(line.parse(entry.name ?? entry.command), entry);
    return [{ ...named, visibility: named.visibility ?? [] }];
  }
  const pairs = Object.entries(entry);
  // Fields that the author forgot to indent are parsed as siblings of the command's key.
  const beside = Object.fromEntries(pairs.length > 1 ? pairs.filter(([key]) => OBJECT_KEY.test(`${key}:`)) : []);
  return pairs
    .filter(([key]) => !Object.hasOwn(beside, key))
    .flatMap(([key, value]) =>
      Array.isArray(value)
        ? readCommands(value)
        : command(key, isRecord(value) ? value : { description: value, ...beside }),
    );
}

function command(signature: string, details: unknown): AgentCommand {
  const { args, description, visibility } = detailSchema.parse(details);
  const end = signature.search(/[{[]|$/);
  const name = oneLine(signature.slice(0, end)).replace(/^\*/, '');
  return {
    name,
    args: args || signature.slice(end).trim(),
    description,
    visibility: visibility.length > 0 ? visibility.map((level) => level.toLowerCase()) : null,
  };
}
