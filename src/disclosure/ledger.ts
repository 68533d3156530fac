import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unique } from '../util/collections.js';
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

interface StoredEntry extends Omit<LedgerEntry, 'kind'> {
  /** A `compaction` stands for all that came before it. Its id has the skills that were loaded, one on each line. */
  readonly kind: LedgerEntry['kind'] | 'compaction';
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
    return this.stored.flatMap(({ kind, id, tokens }) => (kind === 'compaction' ? [] : { kind, id, tokens }));
  }

  /** The ids of the skills that were loaded, the latest last. */
  get loaded(): string[] {
    return unique(this.stored.flatMap(({ kind, id }) => (kind === 'skill' ? id : [])).reverse()).reverse();
  }

  get loadedBeforeCompaction(): string[] {
    return this.stored.flatMap(({ kind, id }) => (kind === 'compaction' && id !== '' ? id.split('\n') : []));
  }

  /** Whether a compaction has taken the catalog, and none was given since. */
  get lacksCatalog(): boolean {
    return this.stored.findLast(({ kind }) => kind === 'compaction' || kind === 'catalog')?.kind === 'compaction';
  }

  hasTold(text: string): boolean {
    const digest = sha256(text);
    return this.stored.some((entry) => entry.digest === digest);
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
    this.append({ kind, id, tokens, digest: sha256(text) });
  }

  /** The context has lost its texts. Only the names of the skills that it had loaded are kept. */
  compact(): void {
    const ids = unique([...this.loadedBeforeCompaction, ...this.loaded]);
    this.clear();
    this.append({ kind: 'compaction', id: ids.join('\n'), tokens: 0, digest: '' });
  }

  private append(entry: StoredEntry): void {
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
