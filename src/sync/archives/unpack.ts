import { closeSync, openSync, readSync } from 'node:fs';
import { messageOf, SkillfoldError } from '../../errors/skillfold-error.js';
import type { TreeBuilder } from '../store/tree.js';

/** Reads a .tar.gz, .tar or .zip into a tree. Its first bytes say which: servers often get the type wrong. */
export async function unpack(file: string, origin: string, builder: TreeBuilder): Promise<void> {
  const head = firstBytes(file);
  try {
    if (head.startsWith('PK')) await (await import('./zip.js')).readZip(file, builder);
    else await (await import('./tar.js')).readTar(file, head.startsWith('\x1f\x8b'), builder);
  } catch (error) {
    if (error instanceof SkillfoldError) throw error;
    const problem = /^\s*</.test(head) ? 'a web page, not an archive' : `not a whole archive (${messageOf(error)})`;
    throw new SkillfoldError('INVALID_SOURCE', `${origin} is ${problem}`, {
      hint: 'If a login or proxy stands in the way, get past it first; otherwise tell the owner of the source.',
      cause: error,
    });
  }
}

function firstBytes(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const head = Buffer.alloc(16);
    return head.toString('latin1', 0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}
