import { groupBy, unique } from '../../util/collections.js';
import { formatCount, listSome, oneLine, paragraphs, plural, shorten } from '../../util/wording.js';
import { renderProvided } from '../provider.js';
import type { ScannedDoc } from './document.js';
import { type DocsRequest, matchDocs } from './match.js';
import type { Answer, Doc, DocsIndex, DocsOptions } from './shapes.js';

/** Caps the list shown when the matches exceed the budget, since it may go into a model's context. */
const MAX_OVER_BUDGET_ROWS = 50;
const MAX_SUMMARY_CHARS = 80;
const MAX_HINTS = 12;

export function reportDocs(answer: Answer, options: DocsOptions): string {
  const { documents, loaded, index, whenEmpty } = answer;
  const overview = describeMatches(answer, options);
  const rows = options.listOnly ? documents : documents.slice(0, MAX_OVER_BUDGET_ROWS);
  const list = (): string =>
    paragraphs([
      overview,
      table(rows),
      rows.length < documents.length &&
        `And ${formatCount(documents.length - rows.length)} more; --list-only shows all.`,
      !options.listOnly &&
        'That is past the budget, so none was loaded. Add filters, or use --yes or a larger --budget.',
    ]);
  return paragraphs([
    describeChanges(index),
    whenEmpty || (loaded ? renderProvided({ overview, files: documents }) : list()),
    index.total > 0 && describeIndex(index),
  ]);
}

export function describeMatches({ documents, tokens }: Answer, request: DocsRequest): string {
  const asked = describeRequest(request);
  return `Found ${plural(documents.length, 'document')}${asked && ` for ${asked}`}: ${plural(tokens, 'token')}.`;
}

/** Explains an empty result: which filter to drop, and which tags and features exist. */
export function describeNoMatch(docs: readonly ScannedDoc[], request: DocsRequest, folders: readonly string[]): string {
  if (docs.length === 0) {
    return `No documents match your request: there is no Markdown in ${folders.join(', ')}. Add some, or set docFolders in registry.yaml.`;
  }
  const looser = (['request', 'category', 'tags', 'feature'] as const).flatMap((key) => {
    const count = request[key]?.length ? matchDocs(docs, { ...request, [key]: undefined }).length : 0;
    return count > 0 ? `Without the ${key}: ${plural(count, 'match', 'matches')}.` : [];
  });
  const tags = [
    ...groupBy<string, string>(
      docs.flatMap((doc) => JSON.parse(doc.tags)),
      (tag) => tag.toLowerCase(),
    ),
  ]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([tag]) => tag);
  const features = request.feature ? unique(docs.map(({ feature }) => feature)).filter(Boolean) : [];
  return [
    `No documents match your request (${describeRequest(request)}).`,
    ...looser,
    ...(tags.length > 0 ? [`Tags in use: ${listSome(tags, MAX_HINTS)}.`] : []),
    ...(features.length > 0 ? [`Features: ${listSome(features, MAX_HINTS)}.`] : []),
    '`skillfold docs --list-only` lists every document.',
  ].join('\n');
}

function describeRequest({ request, category, tags, feature }: DocsRequest): string {
  const parts = [
    request && `"${shorten(request, MAX_SUMMARY_CHARS)}"`,
    category && `category ${category}`,
    tags?.length && `tags ${tags.join(' and ')}`,
    feature && `feature ${feature}`,
  ];
  return oneLine(parts.filter(Boolean).join(', '));
}

function describeChanges({ added, updated, removed }: DocsIndex): string {
  return added + updated + removed > 0
    ? `Index updated: ${formatCount(added)} new, ${formatCount(updated)} changed, ${formatCount(removed)} removed.`
    : '';
}

function describeIndex({ total, categories, updatedAt }: DocsIndex): string {
  const counts = Object.entries(categories).map(([category, count]) => `${category} ${formatCount(count)}`);
  return `Index: ${plural(total, 'document')} (${counts.join(', ')})${updatedAt ? `, last updated ${updatedAt} UTC` : ''}.`;
}

function table(documents: readonly Doc[]): string {
  const row = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => oneLine(cell).replace(/[\\|]/g, '\\$&')).join(' | ')} |`;
  const titles = ['ID', 'Title', 'Category', 'Tags', 'Tokens', 'Path', 'Summary'];
  const rows = documents.map(({ id, title, category, tags, tokens, path, summary }) => [
    String(id ?? ''),
    title,
    category,
    tags.join(','),
    String(tokens),
    path,
    shorten(summary, MAX_SUMMARY_CHARS),
  ]);
  return [titles, titles.map(() => '---'), ...rows].map(row).join('\n');
}
