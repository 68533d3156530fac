import { gzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import type { ItemFile } from '../items/flat-copy.js';

const BLOCK_BYTES = 512;
const GZIP_SYSTEM_BYTE = 9;
const UNKNOWN_SYSTEM = 255;

/** A .tar.gz with no times, owners or system in it, so that equal files give equal bytes. */
export function packArchive(files: readonly ItemFile[]): Buffer {
  const blocks = files.flatMap(({ path, bytes, executable }) => {
    const header = new Header({
      path,
      type: 'File',
      size: bytes.length,
      mode: executable ? 0o755 : 0o644,
      mtime: new Date(0),
      uid: 0,
      gid: 0,
    });
    const block = Buffer.alloc(BLOCK_BYTES);
    const needsPax = header.encode(block);
    const padding = Buffer.alloc((BLOCK_BYTES - (bytes.length % BLOCK_BYTES)) % BLOCK_BYTES);
    return [...(needsPax ? [new Pax({ path }).encode()] : []), block, bytes, padding];
  });
  const archive = gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK_BYTES)]), { level: 9 });
  archive[GZIP_SYSTEM_BYTE] = UNKNOWN_SYSTEM;
  return archive;
}
