import { createReadStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { limitExceeded } from '../../errors/limits.js';
import type { TreeBuilder } from '../store/tree.js';

const TAR_OVERHEAD_BYTES_PER_FILE = 2048;

export async function readTar(file: string, isCompressed: boolean, builder: TreeBuilder): Promise<void> {
  const { limits } = builder.quota;
  let failure: unknown;
  const guarded = (work: () => void): void => {
    try {
      if (failure === undefined) work();
    } catch (error) {
      failure = error;
    }
  };

  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  const finished = new Promise((resolve) => parser.on('end', resolve).on('error', resolve));
  parser.on('error', (error) => guarded(() => raise(error)));
  parser.on('ignoredEntry', (entry: ReadEntry) => guarded(() => builder.addSpecial(entry.path)));
  parser.on('entry', (entry: ReadEntry) => {
    guarded(() => takeEntry(entry, builder, guarded));
    entry.resume();
  });

  // Node's gunzip, not tar's own: it notices a stream that is cut short, and gives its output in small pieces.
  await pipeline(
    createReadStream(file),
    isCompressed ? createGunzip() : new PassThrough(),
    async (chunks: AsyncIterable<Buffer>) => {
      let left = limits.sourceBytes + (limits.sourceFiles + 10) * TAR_OVERHEAD_BYTES_PER_FILE;
      for await (const chunk of chunks) {
        left -= chunk.length;
        if (left < 0) failure ??= limitExceeded('the archive', 'the unpacked size', 'sourceBytes', limits);
        if (failure !== undefined) return;
        parser.write(chunk);
      }
    },
  ).catch((error) => guarded(() => raise(error)));
  if (failure === undefined) {
    parser.end();
    await finished;
  }
  if (failure !== undefined) throw failure;
}

function takeEntry(entry: ReadEntry, builder: TreeBuilder, guarded: (work: () => void) => void): void {
  const { path, type, linkpath = '', size, mode = 0 } = entry;
  if (type === 'Directory') builder.addFolder(path);
  else if (type === 'SymbolicLink' || type === 'Link')
    builder.addLink(path, linkpath, type === 'Link' ? 'hard' : 'symbolic');
  else if (!['File', 'OldFile', 'ContiguousFile'].includes(type)) builder.addSpecial(path);
  else if (builder.admits(path, size)) {
    const chunks: Buffer[] = [];
    entry.on('end', () => guarded(() => builder.addFile(path, Buffer.concat(chunks), (mode & 0o100) !== 0)));
    entry.on('data', (chunk) => chunks.push(chunk));
  }
}

function raise(error: unknown): never {
  throw error;
}
