import type { DocsProblemType } from '../../errors/diagnostic-codes.js';
import { wordsOf } from '../../text/words.js';

export const CATEGORIES = ['backend', 'frontend', 'feature', 'plan'] as const;
export type DocCategory = (typeof CATEGORIES)[number];

/** An entry for `error_log`. */
export interface IndexProblem {
  readonly severity: 'warning' | 'error' | 'critical';
  readonly type: DocsProblemType;
  readonly message: string;
  readonly hint: string;
  readonly file?: string;
  readonly line?: number;
}

/** The metadata read from one document. */
export interface ScannedDoc {
  /** From the project root, with `/`. */
  readonly path: string;
  readonly title: string;
  readonly category: DocCategory;
  readonly summary: string;
  /** A JSON array, as the database stores it. */
  readonly tags: string;
  /** The feature that its frontmatter names, else the one that its folder suggests. */
  readonly feature: string;
  readonly namesFeature: boolean;
  readonly tokens: number;
  /** In Unix seconds. */
  readonly modified: number;
  readonly words: string;
  /** The `signatureOf` the previous version that differed, or empty. It identifies rows that are out of date. */
  readonly superseded: string;
}

export interface DocScan {
  readonly docs: readonly ScannedDoc[];
  /** The paths that the previous scan did not have. This field is not cached. */
  readonly firstSeen?: ReadonlySet<string>;
  /** Problems in files that needed a fallback or could not be read. */
  readonly problems: readonly IndexProblem[];
}

/** Builds the text that queries match: each word has a space on either side, and tabs separate the three fields. */
export function searchWords(title: string, tags: readonly string[], summary: string): string {
  return [title, tags.join(' '), summary].map((part) => ` ${wordsOf(part).join(' ')} `).join('\t');
}
