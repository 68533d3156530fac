import type { DocsProblemType } from '../../errors/diagnostic-codes.js';
import { wordsOf } from '../../search/words.js';

export const CATEGORIES = ['backend', 'frontend', 'feature', 'plan'] as const;
export type Category = (typeof CATEGORIES)[number];

/** An entry for `error_log`. */
export interface IndexProblem {
  readonly severity: 'warning' | 'error' | 'critical';
  readonly type: DocsProblemType;
  readonly message: string;
  readonly hint: string;
  readonly file?: string;
  readonly line?: number;
}

/** What one file says of itself. */
export interface ScannedDoc {
  /** From the project root, with `/`. */
  readonly path: string;
  readonly title: string;
  readonly category: Category;
  readonly summary: string;
  /** As JSON, which is how the database has them. */
  readonly tags: string;
  /** The feature that its frontmatter names, else the one that its folder suggests. */
  readonly feature: string;
  readonly namesFeature: boolean;
  readonly tokens: number;
  /** In Unix seconds. */
  readonly modified: number;
  readonly words: string;
  /** The signature of the version before, where that was different. */
  readonly superseded: string;
}

export interface DocScan {
  readonly docs: readonly ScannedDoc[];
  /** The paths of which no earlier scan knew. Never kept, since the next scan does. */
  readonly firstSeen?: ReadonlySet<string>;
  /** Of the files that were read with a fallback, and of those that could not be read. */
  readonly problems: readonly IndexProblem[];
}

/** Each word has a space on either side, and a tab stands between the three fields. */
export function searchWords(title: string, tags: readonly string[], summary: string): string {
  return [title, tags.join(' '), summary].map((part) => ` ${wordsOf(part).join(' ')} `).join('\t');
}
