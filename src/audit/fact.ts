import { maskKeys, maskRandomWords } from '../text/keys.js';
import { sha256 } from '../util/sha256.js';
import { redactUrls } from '../util/urls.js';
import { oneLine, shorten } from '../util/wording.js';
import type { FactKind } from '../workspace/fact-kinds.js';

export interface Fact {
  readonly kind: FactKind;
  /** On one line, and never with a whole key. A long one ends in a digest of all of it. */
  readonly value: string;
  readonly path: string;
  readonly line: number;
}

/** A fact that does not have its file yet. */
export type Finding = Omit<Fact, 'path'>;

export interface AuditedItem {
  readonly id: string;
  readonly kind: string;
  /** Its main file. */
  readonly path: string;
  /** An SPDX id where one is recognised, else as it is written. Null where none is given. */
  readonly license: string | null;
  readonly facts: readonly Fact[];
}

const MAX_VALUE_CHARS = 140;

export function finding(kind: FactKind, text: string, line: number): Finding {
  const whole = oneLine(text);
  // Masking comes first, since a key that was cut would no longer be recognised.
  const masked = maskKeys(redactUrls(whole.slice(0, 20 * MAX_VALUE_CHARS)));
  const shown = kind === 'hook' || kind === 'mcp-server' ? maskRandomWords(masked) : masked;
  const isWhole = shown === whole && shown.length <= MAX_VALUE_CHARS;
  return { kind, value: isWhole ? whole : `${shorten(shown, MAX_VALUE_CHARS)} #${sha256(whole).slice(0, 8)}`, line };
}

/** The files around some items, by paths with `/`. */
export interface AuditedFiles {
  /** An item's own files, with its main file. */
  of(item: Auditable): readonly string[];
  /** The folders above an item that may hold its plugin or its licence, nearest first, each with a closing slash. */
  foldersAround(item: Auditable): readonly string[];
  namesIn(folder: string): readonly string[];
  has(path: string): boolean;
  /** Undefined for a file that cannot be read. */
  read(path: string, item: Auditable): Buffer | undefined;
}

export type Auditable = Pick<AuditedItem, 'id' | 'kind' | 'path'>;
