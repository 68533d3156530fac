import type { Diagnostic } from '../../errors/diagnostics.js';
import type { ProvidedFile } from '../provider.js';
import type { DocCategory } from './document.js';
import type { DocsRequest } from './match.js';
import type { IndexChanges } from './reindex.js';

export interface DocsOptions extends DocsRequest {
  readonly listOnly?: boolean;
  /** Matches that take more tokens than this are listed, not loaded. Defaults to 5,000. */
  readonly budget?: number;
}

export interface Doc extends ProvidedFile {
  /** Its row in `context_documents`. Null where that could not be written. */
  readonly id: number | null;
  readonly title: string;
  readonly category: DocCategory;
  readonly tags: readonly string[];
  readonly summary: string;
  readonly feature: string | null;
}

export interface DocsIndex extends IndexChanges {
  readonly total: number;
  readonly categories: Readonly<Record<DocCategory, number>>;
}

export interface Docs {
  /** The matches, best first. */
  readonly documents: readonly Doc[];
  /** The total tokens of all matches, whether or not they were loaded. */
  readonly tokens: number;
  readonly loaded: boolean;
  readonly text: string;
  readonly index: DocsIndex;
  readonly diagnostics: readonly Diagnostic[];
}

export type Answer = Omit<Docs, 'text'> & { readonly whenEmpty: string };
