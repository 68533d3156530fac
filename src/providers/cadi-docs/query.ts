// CADI is a planning toolkit for Claude Code that indexes a project's documents in `.claude/project.db`. This file
// answers queries from that index, which Skillfold keeps up to date with or without CADI.
import { join } from 'node:path';
import { checkBudget } from '../../disclosure/budget.js';
import { toDiagnosticCode } from '../../errors/diagnostic-codes.js';
import { type Diagnostic, skippedFile, warningAt } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { readText } from '../../fs/read-file.js';
import { sum } from '../../util/collections.js';
import { formatCount, plural } from '../../util/wording.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Provider } from '../provider.js';
import { hasDatabase, withProjectDatabase } from './database.js';
import { CATEGORIES, type DocScan, type IndexProblem } from './document.js';
import { logProblems } from './error-log.js';
import { matchDocs } from './match.js';
import { type Reindexed, reindex } from './reindex.js';
import { describeMatches, describeNoMatch, reportDocs } from './report.js';
import { cachedDocScan, docFolders } from './scan-cache.js';
import type { Answer, Doc, Docs, DocsOptions } from './shapes.js';

const DEFAULT_BUDGET = 5000;

export async function queryDocs(workspace: Workspace, options: DocsOptions = {}): Promise<Docs> {
  const found = await answer(workspace, options);
  const { whenEmpty, ...result } = found;
  return { ...result, text: reportDocs(found, options) };
}

export const provideDocs: Provider<DocsOptions> = async (workspace, request, signal) => {
  const found = await answer(workspace, request, signal);
  return {
    overview:
      found.whenEmpty ||
      `${describeMatches(found, request)}${found.loaded ? '' : ' That is past the budget for docs.'}`,
    files: found.documents,
    diagnostics: found.diagnostics,
  };
};

async function answer(workspace: Workspace, options: DocsOptions, signal?: AbortSignal): Promise<Answer> {
  const budget = checkBudget(options.budget) ?? DEFAULT_BUDGET;
  await checkCategory(workspace, options.category, signal);
  const scan = await cachedDocScan(workspace, signal);
  const diagnostics: Diagnostic[] = [];
  const { docs, rows, problems, ...changes } = await updateIndex(workspace, scan, diagnostics, signal);
  const matches = matchDocs(docs, options);
  const tokens = sum(matches.map((doc) => doc.tokens));
  const loaded = !options.listOnly && tokens <= budget && matches.length > 0;
  if (!options.listOnly && tokens > budget) {
    const message = `the matches take ${plural(tokens, 'token')}, past the budget of ${formatCount(budget)}, so they are only listed`;
    diagnostics.push({
      severity: 'warning',
      code: 'over-budget',
      message,
      hint: 'Add filters, or load them with --yes or a larger --budget.',
    });
  }

  const { root } = workspace;
  const documents = matches.map(({ path, title, category, tags, summary, feature, tokens: size }): Doc => {
    const text = loaded ? readText(join(root, path), workspace.guard).text : null;
    return {
      id: rows.get(path)?.id ?? null,
      path,
      title,
      category,
      tags: JSON.parse(tags),
      summary,
      feature: feature || null,
      tokens: size,
      text,
    };
  });
  const categories = { backend: 0, frontend: 0, feature: 0, plan: 0 };
  for (const { category } of docs) categories[category]++;
  return {
    documents,
    tokens,
    loaded,
    index: { ...changes, total: scan.docs.length, categories },
    diagnostics: [...diagnostics, ...problems.flatMap((problem) => toDiagnostic(root, problem))],
    whenEmpty: matches.length > 0 ? '' : describeNoMatch(docs, options, docFolders(workspace)),
  };
}

/**
 * Creates no database for a project without documents. If the database is unwritable, the query uses the scan alone.
 */
async function updateIndex(
  workspace: Workspace,
  scan: DocScan,
  diagnostics: Diagnostic[],
  signal?: AbortSignal,
): Promise<Reindexed> {
  const notIndexed = {
    added: 0,
    updated: 0,
    removed: 0,
    updatedAt: null,
    docs: scan.docs,
    rows: new Map(),
    problems: [],
  };
  if (scan.docs.length + scan.problems.length === 0 && !hasDatabase(workspace)) return notIndexed;
  try {
    return await withProjectDatabase(workspace, (database) => reindex(database, workspace.root, scan), signal);
  } catch (error) {
    if (!(error instanceof SkillfoldError) || !['IO_ERROR', 'BUSY'].includes(error.code)) throw error;
    const found = skippedFile(error.path ?? workspace.root, error);
    diagnostics.push({ ...found, severity: 'warning', message: `the index was not updated: ${found.message}` });
    return notIndexed;
  }
}

async function checkCategory(workspace: Workspace, category: string | undefined, signal?: AbortSignal): Promise<void> {
  if (!category || CATEGORIES.some((known) => known === category.toLowerCase())) return;
  const problem: IndexProblem = {
    severity: 'error',
    type: 'invalid_category',
    message: `"${category}" is not a category`,
    hint: `Use one of ${CATEGORIES.join(', ')}.`,
  };
  if (hasDatabase(workspace))
    await withProjectDatabase(workspace, (database) => logProblems(database, [problem]), signal);
  throw new SkillfoldError('USAGE', problem.message, problem);
}

/** Missing frontmatter is logged, but is too common to warn about. */
function toDiagnostic(root: string, { type, message, hint, file = '', line }: IndexProblem): Diagnostic[] {
  if (type === 'frontmatter_missing') return [];
  const diagnostic = warningAt(join(root, file), { code: toDiagnosticCode(type), message, hint, line });
  return [/^(?:file_read|database_insert)/.test(type) ? { ...diagnostic, severity: 'error' } : diagnostic];
}
