import { mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { SkillfoldError, toSkillfoldError } from '../../errors/skillfold-error.js';
import { temporaryName, writeAtomically } from '../../fs/atomic-write.js';
import { statOrUndefined } from '../../fs/paths.js';
import type { FileRecord } from '../../sources/lock.js';
import { sha256 } from '../../util/sha256.js';

/** Content by its SHA-256, shared by all projects. Nothing is trusted: every read is checked against its name. */
export class Store {
  readonly folder: string;
  private readonly added = new Set<string>();

  constructor(cacheFolder: string) {
    this.folder = join(cacheFolder, 'store-v1');
  }

  /** Undefined when it is missing or damaged. */
  get(digest: string): Buffer | undefined {
    const bytes = readOrUndefined(this.pathOf(digest));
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
    writeAtomically(this.pathOf(digest), bytes, { durable: false });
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
    const { files, refused } = JSON.parse(json);
    return { files: new Map(files), refused: new Map(refused) };
  }

  putTree(key: string, { files, refused }: Tree): void {
    const json = JSON.stringify({ files: [...files], refused: [...refused] });
    writeAtomically(this.treePath(key), `${sha256(key + json)}\n${json}`, { durable: false });
  }

  /** A path for a file or folder that the caller makes and removes. */
  scratchPath(): string {
    const folder = join(this.folder, 'scratch');
    try {
      mkdirSync(folder, { recursive: true });
    } catch (error) {
      throw toSkillfoldError(error, folder);
    }
    return join(folder, temporaryName());
  }

  private pathOf(digest: string): string {
    return join(this.folder, 'files', digest.slice(0, 2), digest);
  }

  private treePath(key: string): string {
    return join(this.folder, 'trees', sha256(key));
  }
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
}

export type Refusal = 'too-large' | 'outside-link' | 'broken-link' | 'special-file' | 'submodule';
