import { isAbsolute, posix } from 'node:path';
import { pathWithin } from '../../fs/paths.js';
import type { Database } from '../../fs/sqlite.js';
import { CATEGORIES, type ScannedDoc, searchWords } from './document.js';

export interface Row {
  readonly id: number;
  readonly featureId: number | null;
  readonly modified: unknown;
  /** The row was written in the same second as the file, so `modified` may miss a later edit. */
  readonly isRacy: boolean;
  /** As `signatureOf` gives it. */
  readonly signature: string;
}

/** Joins the indexed fields for comparison. Reading one string from SQLite is several times faster than five values. */
export function signatureOf({ title, category, summary, tags, tokens }: ScannedDoc): string {
  return `${title}\t${category}\t${summary}\t${tags}\t${tokens}`;
}

/** Returns the rows by normalised path from the project root. */
export function readRows(database: Database, root: string): Map<string, Row> {
  const fields = ['title', 'category', 'summary', 'tags', 'estimated_tokens'].map(
    (field) => `replace(ifnull(${field}, ''), char(9), ' ')`,
  );
  const query = `SELECT file_path, id, feature_id, file_modified, file_modified >= unixepoch(last_indexed), concat_ws(char(9), ${fields.join(', ')}) FROM context_documents ORDER BY id DESC`;
  const rows = new Map<string, Row>();
  for (const [path, id, featureId, modified, racy, signature] of database
    .prepare<[], [string, number, number | null, unknown, number | null, string]>(query)
    .raw()
    .all()) {
    const isPlain = !/\\|^(?:\.|\w:)?\//.test(path);
    const relative = isPlain || !isAbsolute(path) ? path : (pathWithin(root, path) ?? path);
    rows.set(isPlain ? path : posix.normalize(relative.replaceAll('\\', '/')), {
      id,
      featureId,
      modified,
      isRacy: racy === 1,
      signature,
    });
  }
  return rows;
}

/** The row's metadata overrides the file's until the file changes, since CADI or a person may have edited the row. */
export function describedByRow(doc: ScannedDoc, { signature }: Row, feature: string | undefined): ScannedDoc {
  if (signature === signatureOf(doc)) return feature === undefined ? doc : { ...doc, feature };
  const [title = '', written, summary = '', list = ''] = signature.split('\t');
  const tags = tagsIn(list);
  const category = CATEGORIES.find((known) => known === written) ?? doc.category;
  return {
    ...doc,
    title,
    category,
    summary,
    tags: JSON.stringify(tags),
    feature: feature ?? doc.feature,
    words: searchWords(title, tags, summary),
  };
}

/** A JSON list, or names with commas between. */
function tagsIn(list: string): string[] {
  try {
    const parsed: unknown = JSON.parse(list);
    if (Array.isArray(parsed)) return parsed.map(String);
    return typeof parsed === 'string' ? tagsIn(parsed) : [];
  } catch {
    return list
      .split(',')
      .map((tag) => tag.trim())
      .filter(Boolean);
  }
}
