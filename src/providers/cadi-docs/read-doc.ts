import { join, posix } from 'node:path';
import * as z from 'zod';
import type { DocsProblemType } from '../../errors/diagnostic-codes.js';
import { readText } from '../../fs/read-file.js';
import { parseDocument } from '../../text/frontmatter/read.js';
import { findHeadings, firstParagraph } from '../../text/markdown.js';
import { line, textList } from '../../text/schemas.js';
import { countTokens } from '../../text/tokens/count.js';
import { unique } from '../../util/collections.js';
import { oneLine, shorten } from '../../util/wording.js';
import type { Workspace } from '../../workspace/workspace.js';
import { CATEGORIES, type DocCategory, type IndexProblem, type ScannedDoc, searchWords } from './document.js';

const MAX_SUMMARY_CHARS = 199;
const FOLDER_CATEGORIES: ReadonlyMap<string, DocCategory> = new Map([
  ...CATEGORIES.map((category) => [category, category] as const),
  ['features', 'feature'],
  ['plans', 'plan'],
  ['design', 'frontend'],
  ['scrum', 'plan'],
]);

const headerSchema = z.object({
  title: line,
  category: line,
  summary: line,
  description: line,
  feature: line,
  tags: textList.catch([]),
});

export function readDoc(
  { root, guard }: Workspace,
  path: string,
  modifiedMs: number,
): { doc: ScannedDoc; problems: IndexProblem[] } {
  const file = { path: join(root, path), limits: guard.limits };
  const { text: content } = readText(file.path, guard);
  const { data, body, hasFrontmatter, diagnostics, fields } = parseDocument(content, file, { firstLineOnly: true });
  const header = headerSchema.parse(data);
  const folders = path.split('/').slice(0, -1);
  const categoryAt = folders.findIndex((folder) => FOLDER_CATEGORIES.has(folder.toLowerCase()));
  const implied = FOLDER_CATEGORIES.get(folders[categoryAt]?.toLowerCase() ?? '') ?? 'backend';
  const stated = CATEGORIES.find((category) => category === header.category.toLowerCase());

  const problems: IndexProblem[] = [];
  const warn = (type: DocsProblemType, message: string, hint: string, at?: number): void => {
    problems.push({ severity: 'warning', type, message, hint, file: path, line: at });
  };
  for (const found of diagnostics) warn('frontmatter_parse_failed', found.message, found.hint ?? '', found.line);
  if (!hasFrontmatter)
    warn(
      'frontmatter_missing',
      'has no frontmatter, so its text and folder describe it',
      'Add a title, a summary and tags.',
    );
  if (header.category && !stated) {
    const at = fields.find(({ key }) => key === 'category')?.line;
    warn(
      'invalid_category',
      `"${header.category}" is not a category, so ${implied} is used`,
      `Use one of ${CATEGORIES.join(', ')}.`,
      at,
    );
  }

  const title = header.title || findHeadings(body).find(({ level }) => level === 1)?.title || titleOfName(path);
  const summary = header.summary || shorten(header.description || firstParagraph(body), MAX_SUMMARY_CHARS);
  const tags = unique(
    header.tags
      .flatMap((tag) => tag.split(','))
      .map(oneLine)
      .filter(Boolean),
  );
  const doc: ScannedDoc = {
    path,
    title,
    category: stated ?? implied,
    summary,
    tags: JSON.stringify(tags),
    feature: header.feature || (implied === 'feature' || implied === 'plan' ? (folders[categoryAt + 1] ?? '') : ''),
    namesFeature: header.feature !== '',
    tokens: countTokens(content),
    modified: Math.floor(modifiedMs / 1000),
    words: searchWords(title, tags, summary),
    superseded: '',
  };
  return { doc, problems };
}

function titleOfName(path: string): string {
  return oneLine(posix.parse(path).name.replace(/[-_]/g, ' ')).replace(/(?<=^| )\p{Ll}/gu, (letter) =>
    letter.toUpperCase(),
  );
}
