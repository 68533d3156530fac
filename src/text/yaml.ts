import {
  defineScalarTag,
  dump,
  FAILSAFE_SCHEMA,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  realMapTag,
  YAMLException,
} from 'js-yaml';
import { type Limits, limitExceeded } from '../errors/limits.js';
import { fileError } from '../errors/skillfold-error.js';

export interface ParsedFile {
  readonly path: string;
  readonly limits: Limits;
}

// A scalar gets a type only where `String(value)` gives its text back: `1.10`, `007` and dates stay as written.
const LOSSLESS_SCHEMA = FAILSAFE_SCHEMA.withTags(
  nullCoreTag,
  mergeTag,
  defineScalarTag('tag:yaml.org,2002:bool', {
    implicit: true,
    implicitFirstChars: ['t', 'f'],
    resolve: (text) => (text === 'true' || text === 'false' ? text === 'true' : NOT_RESOLVED),
    identify: () => false,
  }),
  defineScalarTag('tag:yaml.org,2002:float', {
    implicit: true,
    implicitFirstChars: [...'-0123456789'],
    resolve: (text) => (isNumber(text) ? Number(text) : NOT_RESOLVED),
    identify: () => false,
  }),
);

/** Resolves an unquoted scalar as `LOSSLESS_SCHEMA` does. */
export function resolvePlainScalar(text: string): string | number | boolean | null {
  if (text === 'true' || text === 'false') return text === 'true';
  if (/^(?:~|null|Null|NULL)$/.test(text)) return null;
  return isNumber(text) ? Number(text) : text;
}

function isNumber(text: string): boolean {
  return /^-?\d/.test(text) && String(Number(text)) === text;
}

/** Parses one YAML document strictly. An empty one is `undefined`. */
export function parseYaml(text: string, { path, limits }: ParsedFile): unknown {
  const tooManyAliases = (): Error => limitExceeded(path, 'the number of YAML aliases', 'aliases', limits);
  const invalid = (reason: string, line?: number): Error =>
    fileError('INVALID_FILE', `not valid YAML: ${reason}`, {
      path,
      line,
      hint:
        syntaxHint(text) ??
        'Indent with spaces, give each key once, and quote values that hold ": " or start with a symbol.',
    });

  let documents: unknown[];
  try {
    documents = loadAll(text, { schema: LOSSLESS_SCHEMA, maxAliases: limits.aliases }).filter(
      (value) => value !== null,
    );
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;

    // The parser's errors have no code, so count the aliases before the error to see whether the limit caused it.
    if (countAliases(text.slice(0, (error.mark?.position ?? 0) + 1)) > limits.aliases) throw tooManyAliases();
    throw invalid(error.reason, error.mark && error.mark.line + 1);
  }
  if (documents.length > 1) throw invalid('it holds more than one document');
  if (text.includes('*') && expandsPast(documents[0], limits.aliases)) throw tooManyAliases();
  return documents[0];
}

function countAliases(text: string): number {
  return text.match(/(?<=[\s,[{])\*/g)?.length ?? 0;
}

/** A few nested or circular aliases can stand for billions of values, so count them as they expand. */
function expandsPast(value: unknown, maxAliases: number): boolean {
  const seen = new Set<unknown>();
  const pending = [value];
  let repeats = 0;
  while (pending.length > 0 && repeats <= maxAliases) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) continue;
    if (seen.has(next)) repeats++;
    seen.add(next);
    for (const child of Object.values(next)) pending.push(child);
  }
  return repeats > maxAliases;
}

/** Suggests a fix for common causes of syntax errors: conflict markers, code fences and no-break spaces. */
export function syntaxHint(text: string): string | undefined {
  if (/^<{7} /m.test(text)) return 'Resolve the merge conflict in it.';
  if (text.trimStart().startsWith('```')) return 'Remove the ``` lines around it.';
  return text.includes(':\u00a0') ? 'Replace the no-break space after a colon with a plain one.' : undefined;
}

/** Quotes whatever an older YAML reader would take for a number, a date or a boolean. */
export function printYaml(data: object): string {
  return dump(data, { lineWidth: -1, quoteStyle: 'double' });
}

/** The keys of the map under a top-level key, in the order of the text, which must be valid. */
export function keysUnder(text: string, key: RegExp): string[] {
  const top = loadAll(text, { schema: LOSSLESS_SCHEMA.withTags(realMapTag) }).find((value) => value instanceof Map);
  const map = [...(top ?? [])].find(([written]) => key.test(String(written)))?.[1];
  return map instanceof Map ? [...map.keys()].map(String) : [];
}
