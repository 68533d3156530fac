import { createReadStream } from 'node:fs';
import { PassThrough, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { limitExceeded } from '../../errors/limits.js';
import type { TreeBuilder } from '../store/tree.js';

/** Headers and padding: what an archive may hold beside its entries' names and content. */
const MAX_OVERHEAD_BYTES_PER_ENTRY = 4096;
const MAX_OVERHEAD_BYTES = 2 * 2 ** 20;

export async function readTar(file: string, isCompressed: boolean, builder: TreeBuilder): Promise<void> {
  const reader = new TarReader(builder);
  // Node's gunzip, not tar's own: it notices a stream that is cut short, and gives its output in small pieces.
  const stream = createReadStream(file);
  const closed = new Promise<void>((resolve) => stream.on('close', resolve));
  try {
    for await (const chunk of pipeline(stream, isCompressed ? createGunzip() : new PassThrough(), () => {}))
      reader.write(chunk);
  } finally {
    // Windows does not let go of a file that is removed while it is open.
    stream.destroy();
    await closed;
  }
  await reader.end();
}

/** Takes an uncompressed tar piece by piece, and throws at the piece that breaks a limit. */
export class TarReader {
  private readonly parser = new Parser({ strict: true, brotli: false, zstd: false });
  private readonly finished = new Promise((resolve) => this.parser.on('end', resolve).on('error', resolve));
  private failure: unknown;
  private head = '';
  private allowedBytes = MAX_OVERHEAD_BYTES;

  constructor(private readonly builder: TreeBuilder) {
    this.parser.on('error', (error) => {
      this.failure ??= error;
    });
    this.parser.on('ignoredEntry', (entry: ReadEntry) => this.attempt(() => builder.addSpecial(entry.path)));
    this.parser.on('entry', (entry: ReadEntry) => {
      this.attempt(() => this.take(entry));
      entry.resume();
    });
  }

  write(chunk: Buffer): void {
    if (this.head.length < 2) this.head += chunk.toString('latin1', 0, 2);
    // The parser would unzip this by itself, where nothing counts the bytes.
    if (this.head.startsWith('\x1f\x8b')) throw new Error('it is compressed twice');
    this.parser.write(chunk);
    this.allowedBytes -= chunk.length;
    if (this.failure !== undefined) throw this.failure;
    if (this.allowedBytes < 0)
      throw limitExceeded('the archive', 'what it holds beside its files', 'sourceBytes', this.builder.quota.limits);
  }

  async end(): Promise<void> {
    this.parser.end();
    await this.finished;
    if (this.failure !== undefined) throw this.failure;
  }

  private take(entry: ReadEntry): void {
    const { builder } = this;
    const { path, type, linkpath = '', size, mode = 0 } = entry;
    this.allowedBytes += MAX_OVERHEAD_BYTES_PER_ENTRY + path.length;
    builder.date = Math.max(builder.date ?? 0, entry.mtime?.getTime() ?? 0);
    if (type === 'Directory') builder.addFolder(path);
    else if (type === 'SymbolicLink' || type === 'Link')
      builder.addLink(path, linkpath, type === 'Link' ? 'hard' : 'symbolic');
    else if (!['File', 'OldFile', 'ContiguousFile'].includes(type)) builder.addSpecial(path);
    else {
      this.allowedBytes += size;
      if (!builder.shouldRead(path, size)) return;
      const chunks: Buffer[] = [];
      entry.on('end', () => this.attempt(() => builder.addFile(path, Buffer.concat(chunks), (mode & 0o100) !== 0)));
      entry.on('data', (chunk) => chunks.push(chunk));
    }
  }

  /** An error thrown inside one of the parser's events would be lost. */
  private attempt(work: () => void): void {
    try {
      if (this.failure === undefined) work();
    } catch (error) {
      this.failure = error;
    }
  }
}
