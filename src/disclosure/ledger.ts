import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256 } from '../util/sha256.js';
import type { Disclosure } from './disclosure.js';

export interface LedgerEntry {
  /** `reminder` is the one line given for a skill loaded before; `message` is a sub-agent's final message. */
  readonly kind:
    | 'catalog'
    | 'suggestion'
    | 'skill'
    | 'reminder'
    | 'file'
    | 'template'
    | 'agent'
    | 'context'
    | 'message';
  readonly id: string;
  readonly tokens: number;
}

/** What a disclosure needs of a ledger. */
export type LedgerView = Pick<Ledger, 'sessionId' | 'hasGiven' | 'hasSeen' | 'record'>;

interface StoredEntry extends LedgerEntry {
  readonly digest: string;
}

/** What one context has been given. With an id it lasts between processes, as a file that is only appended to. */
export class Ledger {
  private readonly stored: StoredEntry[];
  private readonly file: string | undefined;

  constructor(
    cacheFolder: string,
    readonly sessionId?: string,
  ) {
    this.file = sessionId === undefined ? undefined : join(cacheFolder, 'sessions', `${sha256(sessionId)}.v1.jsonl`);
    this.stored = this.file === undefined ? [] : readEntries(this.file);
  }

  get entries(): LedgerEntry[] {
    return this.stored.map(({ kind, id, tokens }) => ({ kind, id, tokens }));
  }

  /** Compares the text, so that a skill edited since it was loaded is given again. */
  hasGiven(id: string, text: string): boolean {
    return this.stored.findLast((entry) => entry.kind === 'skill' && entry.id === id)?.digest === sha256(text);
  }

  /** Whether a skill was suggested or loaded. */
  hasSeen(id: string): boolean {
    return this.stored.some((entry) => entry.id === id && (entry.kind === 'skill' || entry.kind === 'suggestion'));
  }

  record(kind: LedgerEntry['kind'], id: string, { text, tokens }: Disclosure): void {
    const entry = { kind, id, tokens, digest: sha256(text) };
    this.stored.push(entry);
    this.persist((file) => {
      mkdirSync(dirname(file), { recursive: true });
      appendFileSync(file, `${JSON.stringify(entry)}\n`);
    });
  }

  clear(): void {
    this.stored.length = 0;
    this.persist((file) => rmSync(file, { force: true }));
  }

  /** A ledger that cannot be kept only means that a skill is given twice. */
  private persist(change: (file: string) => void): void {
    try {
      if (this.file !== undefined) change(this.file);
    } catch {}
  }
}

function readEntries(file: string): StoredEntry[] {
  try {
    return readFileSync(file, 'utf8')
      .split('\n')
      .flatMap((line) => parseEntry(line) ?? []);
  } catch {
    return [];
  }
}

/** A line cut short by a crash costs only itself. */
function parseEntry(line: string): StoredEntry | undefined {
  try {
    const entry = JSON.parse(line);
    return typeof entry.digest === 'string' ? entry : undefined;
  } catch {
    return undefined;
  }
}
