import { randomUUID } from 'node:crypto';
import { accessSync, constants, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode, SkillfoldError, systemCode, toSkillfoldError } from '../../errors/skillfold-error.js';
import { temporaryName, writeAtomically, writeIfPossible } from '../../fs/atomic-write.js';
import { Guard } from '../../fs/guard.js';
import { liveTicketsOf, Ticket, withMutex } from '../../fs/mutex.js';
import { isFile, statOrUndefined } from '../../fs/paths.js';
import type { FileRecord } from '../../sources/lock.js';
import { sha256 } from '../../util/sha256.js';

/** Content by its SHA-256, shared by all projects. Nothing is trusted: every read is checked against its name. */
export class Store {
  readonly folder: string;
  private readonly added = new Set<string>();
  /** What could not be written, because the cache is read-only. It lasts for this command. */
  private readonly unsaved = new Map<string, Buffer>();
  private ticket: Promise<Ticket | undefined> | undefined;

  constructor(cacheFolder: string) {
    this.folder = join(cacheFolder, 'store-v1');
  }

  /** Undefined when it is missing or damaged. */
  get(digest: string): Buffer | undefined {
    const bytes = this.unsaved.get(digest) ?? readOrUndefined(this.pathOf(digest));
    return bytes && sha256(bytes) === digest ? bytes : undefined;
  }

  has(digest: string): boolean {
    return this.get(digest) !== undefined;
  }

  /** For content that was there a moment ago. */
  require(digest: string): Buffer {
    const bytes = this.get(digest);
    if (bytes) return bytes;
    throw new SkillfoldError('INTEGRITY', `${this.pathOf(digest)} changed while it was in use`, {
      hint: 'Run the command again.',
    });
  }

  put(bytes: Uint8Array): string {
    const digest = sha256(bytes);
    if (this.has(digest)) return digest;
    try {
      writeAtomically(this.pathOf(digest), bytes, Guard.trusting(), { durable: false });
    } catch (error) {
      if (!isReadOnly(error)) throw error;
      this.unsaved.set(digest, Buffer.from(bytes));
    }
    this.added.add(digest);
    return digest;
  }

  /** The size of content that was here before this command began; otherwise 0. */
  sizeIfOld(digest: string): number {
    return this.added.has(digest) ? 0 : (statOrUndefined(this.pathOf(digest))?.size ?? 0);
  }

  /** Starts the time to live afresh. */
  touch(digest: string): void {
    try {
      utimesSync(this.pathOf(digest), new Date(), new Date());
    } catch {}
  }

  /** What an archive or a commit unpacked to, which spares fetching it again. */
  getTree(key: string): Tree | undefined {
    const [digest, json = ''] = readOrUndefined(this.treePath(key))?.toString().split('\n') ?? [];
    if (digest !== sha256(key + json)) return undefined;
    const { files, refused, date } = JSON.parse(json);
    return { files: new Map(files), refused: new Map(refused), date };
  }

  putTree(key: string, { files, refused, date }: Tree): void {
    const json = JSON.stringify({ files: [...files], refused: [...refused], date });
    writeIfPossible(this.treePath(key), `${sha256(key + json)}\n${json}`);
  }

  /** A path for a file or folder that the caller makes and removes. */
  scratchPath(): string {
    const folder = join(this.folder, 'scratch');
    try {
      mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
    } catch (error) {
      if (isReadOnly(error)) return join(tmpdir(), `skillfold-${randomUUID()}`);
      throw toSkillfoldError(error, folder);
    }
    return join(folder, temporaryName());
  }

  /** Keeps a prune away until `release`. Any number of commands may hold the store at once. */
  async hold(): Promise<void> {
    const guard = Guard.trusting();
    this.ticket ??= withMutex(
      join(this.folder, 'prune'),
      guard,
      () => new Ticket(join(this.folder, 'use'), guard),
    ).catch((error) => {
      // Where no ticket can be written, nothing can be pruned either.
      if (!hasCode(error, 'IO_ERROR')) throw error;
      return undefined;
    });
    await this.ticket;
  }

  async release(): Promise<void> {
    (await this.ticket?.catch(() => undefined))?.release();
  }

  /** Whether there is a file for this content, without reading it. */
  lists(digest: string): boolean {
    return this.unsaved.has(digest) || isFile(this.pathOf(digest));
  }

  /** Runs `work` while no command can start to use the store. It is told whether one is using it already. */
  prune<Result>(work: (isInUse: boolean) => Promise<Result>): Promise<Result> {
    return withMutex(join(this.folder, 'prune'), Guard.trusting(), () =>
      work(liveTicketsOf(join(this.folder, 'use')).length > 0),
    );
  }

  private pathOf(digest: string): string {
    return join(this.folder, 'files', digest.slice(0, 2), digest);
  }

  private treePath(key: string): string {
    return join(this.folder, 'trees', sha256(key));
  }
}

function isReadOnly(error: unknown): boolean {
  const code = systemCode(error instanceof SkillfoldError ? error.cause : error);
  return ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST'].includes(code ?? '');
}

function readOrUndefined(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

export interface TreeFile extends FileRecord {
  readonly size: number;
  /** For the copy that stands in for a link: the path of the real file. */
  readonly realPath?: string;
}

/** Upstream's files, with their content in the store. */
export interface Tree {
  readonly files: ReadonlyMap<string, TreeFile>;
  /** Entries that cannot be installed. They matter only where they are part of what is wanted. */
  readonly refused: ReadonlyMap<string, Refusal>;
  /** The latest time of its entries, which in an archive of git's is the commit's. */
  readonly date?: number;
}

export type Refusal = 'too-large' | 'outside-link' | 'broken-link' | 'special-file' | 'submodule';
