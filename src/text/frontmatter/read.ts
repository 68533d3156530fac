import { isUtf8 } from 'node:buffer';
import matter from 'gray-matter';
import { type Diagnostic, type Problem, warningAt } from '../../errors/diagnostics.js';
import { limitExceeded } from '../../errors/limits.js';
import { fileError, hasCode } from '../../errors/skillfold-error.js';
import type { Guard } from '../../fs/guard.js';
import { readBytes, textOf } from '../../fs/read-file.js';
import { type ParsedFile, parseYaml } from '../yaml.js';
import { type Field, readFields, toRecord } from './fields.js';
import { locateFrontmatter } from './locate.js';
import { readPlainFields } from './plain.js';

export interface Document {
  readonly hasFrontmatter: boolean;
  readonly data: Readonly<Record<string, unknown>>;
  readonly fields: readonly Field[];
  readonly body: string;
  readonly bodyLine: number;
  /** One for each repair that the reading took. */
  readonly diagnostics: readonly Diagnostic[];
}

export type Metadata = Pick<Document, 'data' | 'fields' | 'diagnostics'>;

/** The one reader of Markdown files with frontmatter. It throws only for a file that is unreadable or past a limit. */
export function readDocument(path: string, guard: Guard, options: { firstLineOnly?: boolean } = {}): Document {
  return documentOf(readBytes(path, guard), { path, limits: guard.limits }, options);
}

export function documentOf(bytes: Buffer, file: ParsedFile, options: { firstLineOnly?: boolean } = {}): Document {
  const { text, encoding, hasByteOrderMark } = textOf(bytes, file.path);
  const document = parseDocument(text, file, options);
  if (encoding === 'utf-8' && !hasByteOrderMark) return document;
  const reencoded: Problem = {
    code: 'encoding',
    message: encoding === 'utf-8' ? 'starts with a byte order mark' : `is saved as ${encoding.toUpperCase()}`,
    hint: 'Save it as UTF-8 without a byte order mark, which is what other tools expect.',
    line: 1,
  };
  return { ...document, diagnostics: [warningAt(file.path, reencoded), ...document.diagnostics] };
}

const MAX_BLANK_RUN = 200;
/** A parse that fails is slow, and no file that a person wrote needs this many. */
const MAX_FAILED_PARSES = 500;
const OPENING_FENCE = Buffer.from('---\n');
const CLOSING_FENCE = Buffer.from('\n---\n');

/** As `documentOf`, without the body. For a clean file with plain frontmatter, that spares decoding and parsing. */
export function metadataOf(bytes: Buffer, file: ParsedFile): Metadata {
  const start = OPENING_FENCE.length;
  const end = OPENING_FENCE.every((byte, at) => bytes[at] === byte) ? bytes.indexOf(CLOSING_FENCE) : -1;
  const isClean = end > start && end - start <= file.limits.frontmatterBytes && isUtf8(bytes) && !bytes.includes(0);
  const fields = isClean ? readPlainFields(bytes.toString('utf8', start, end), 2) : undefined;
  return fields ? { data: toRecord(fields), fields, diagnostics: [] } : documentOf(bytes, file);
}

export function parseDocument(text: string, file: ParsedFile, options: { firstLineOnly?: boolean } = {}): Document {
  const { block, blockLine, body, bodyLine, repairs } = locateFrontmatter(text, options);
  if (Buffer.byteLength(block?.join('\n') ?? '') > file.limits.frontmatterBytes) {
    throw limitExceeded(file.path, 'the frontmatter', 'frontmatterBytes', file.limits);
  }
  const read = parseLeniently(block ?? [], blockLine, file);
  const diagnostics = [...repairs.map((repair) => warningAt(file.path, repair)), ...read.diagnostics];
  return { ...read, hasFrontmatter: block !== undefined, body, bodyLine, diagnostics };
}

/** Reads lines of YAML keys, repairing what it must. */
export function parseLeniently(block: readonly string[], firstLine: number, file: ParsedFile): Metadata {
  let failures = 0;
  const { fields, repairs } = readFields(block, firstLine, (yaml) => {
    const data = tryParse(yaml, file);
    if (data !== undefined || ++failures <= MAX_FAILED_PARSES) return data;
    throw fileError('LIMIT_EXCEEDED', `its YAML needs more than ${MAX_FAILED_PARSES} repairs`, {
      path: file.path,
      hint: 'Check that it is YAML, and correct its first errors.',
    });
  });
  return { data: toRecord(fields), fields, diagnostics: repairs.map((repair) => warningAt(file.path, repair)) };
}

/**
 * gray-matter only ever sees a fence that we wrote, so no `---js` reaches it, and its script engines are
 * replaced all the same. Passing options also bypasses its cache, which answers bad YAML with `{}`.
 */
function tryParse(yaml: string, file: ParsedFile): unknown {
  if (/^---/m.test(yaml)) return undefined;
  const engines = { yaml: (source: string) => parseYaml(source, file) as object, js: refuse, javascript: refuse };
  // gray-matter looks for comments from the start of every line, which over a run of blank ones takes quadratic time.
  const compact = yaml.replace(/\s{200,}/g, (run) => run.slice(-MAX_BLANK_RUN));
  try {
    return matter(`---\n${compact}\n---`, { engines }).data;
  } catch (error) {
    if (hasCode(error, 'INVALID_FILE')) return undefined;
    throw error;
  }
}

function refuse(): never {
  throw new Error('Frontmatter is never executed.');
}
