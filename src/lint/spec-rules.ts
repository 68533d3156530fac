import { basename, dirname } from 'node:path';
import { type Diagnostic, errorAt, warningAt } from '../errors/diagnostics.js';
import { type Entry, isSpecName } from '../items/item.js';
import type { Document } from '../text/frontmatter/read.js';
import { isRecord, unique } from '../util/collections.js';
import { formatCount, listSome } from '../util/wording.js';

const MAX_LENGTHS = { description: 1024, compatibility: 500 } as const;
const SPEC_KEYS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];
/** Not in the specification, but with a meaning in Claude Code or Cursor. */
const HOST_KEYS = `disable-model-invocation user-invocable context agent when_to_use argument-hint arguments
  disallowed-tools model effort background hooks paths shell`.split(/\s+/);

/** The rules of the Agent Skills specification that the reader has no need to check. */
export function checkSpec(
  { path, isRoot, source }: Entry,
  { data, fields, bodyLine }: Document,
  text: string,
): Diagnostic[] {
  const lineOf = (key: string): number | undefined => fields.findLast((field) => field.key === key)?.line;
  const found: Diagnostic[] = [];

  const name = String(data.name ?? '').normalize('NFKC');
  const folder = basename(dirname(path)).normalize('NFKC');
  // The author does not choose what a checkout or a source is called.
  if (isSpecName(name) && name !== folder && !isRoot && folder !== source) {
    const message = `is named ${name}, but its folder is ${folder}`;
    const hint = 'Make the two equal: some hosts go by the name, and others by the folder.';
    found.push(errorAt(path, { code: 'name-mismatch', message, hint, line: lineOf('name') }));
  }

  for (const key of ['description', 'compatibility'] as const) {
    const longest = MAX_LENGTHS[key];
    const length = typeof data[key] === 'string' ? [...data[key].trim()].length : 0;
    if (length <= longest) continue;
    const message = `${key} has ${formatCount(length)} characters, and may have ${formatCount(longest)}`;
    found.push(
      errorAt(path, { code: `${key}-too-long`, message, hint: 'Move detail to the body.', line: lineOf(key) }),
    );
  }

  const mistyped = (key: string, problem: string, hint: string): void => {
    found.push(warningAt(path, { code: 'field-type', message: `${key} ${problem}`, hint, line: lineOf(key) }));
  };
  for (const key of ['license', 'compatibility']) {
    if (isCollection(data[key])) mistyped(key, 'is not text', 'Write it as one string.');
  }
  const { metadata = null } = data;
  const nested = isRecord(metadata) ? Object.keys(metadata).filter((key) => isCollection(metadata[key])) : [];
  if (metadata !== null && !isRecord(metadata))
    mistyped('metadata', 'is not a map', 'Indent "key: value" lines under it.');
  if (nested.length > 0)
    mistyped('metadata', `may hold only text, unlike ${listSome(nested, 4)}`, 'Write each as one string.');

  found.push(...strictYaml(path, text, bodyLine));
  const unknown = unique(fields.map(({ key }) => key)).filter((key) => ![...SPEC_KEYS, ...HOST_KEYS].includes(key));
  if (unknown[0] !== undefined) {
    const message = `has keys that strict validators reject: ${listSome(unknown, 6)}`;
    found.push(
      warningAt(path, { code: 'unknown-key', message, hint: 'Move them under "metadata:".', line: lineOf(unknown[0]) }),
    );
  }
  return found;
}

/** The reference validator reads a strict subset of YAML, and ends the frontmatter at any `---`. */
function strictYaml(path: string, text: string, bodyLine: number): Diagnostic[] {
  const lines = text.split('\n').slice(1, bodyLine - 2);
  let blockIndent = Number.POSITIVE_INFINITY;
  return lines.flatMap((line, at) => {
    const indent = line.search(/\S|$/);
    const isText = indent > blockIndent || line.trim() === '';
    const [, key, mark = ''] = (!isText && /^ *(?:- )?([\w-]+): +([[{&*|>])/.exec(line)) || [];
    if (!isText) blockIndent = mark === '|' || mark === '>' ? indent : Number.POSITIVE_INFINITY;
    const what = line.includes('---')
      ? '"---" in a value'
      : /[[{]/.test(mark) && key !== 'argument-hint'
        ? 'brackets for a list or a map'
        : /[&*]/.test(mark)
          ? 'an anchor or an alias'
          : undefined;
    return what
      ? warningAt(path, {
          code: 'strict-yaml',
          message: `has ${what}, which strict validators reject`,
          hint: 'Write plain values, with each entry of a list on a line of its own.',
          line: at + 2,
        })
      : [];
  });
}

function isCollection(value: unknown): boolean {
  return typeof value === 'object' && value !== null;
}
