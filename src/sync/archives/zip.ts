import { buffer } from 'node:stream/consumers';
import yauzl from 'yauzl';
import type { TreeBuilder } from '../store/tree.js';

const FILE_TYPE = 0o170000;
const SYMBOLIC_LINK = 0o120000;

export async function readZip(file: string, builder: TreeBuilder): Promise<void> {
  // Names are decoded here so that a bad one is refused with the same words as in a tar.
  const zip = await yauzl.openPromise(file, { decodeStrings: false, autoClose: false });
  try {
    for await (const entry of zip.eachEntry()) {
      const name = entry.fileNameRaw.toString('utf8').replaceAll('\\', '/');
      const mode = entry.externalFileAttributes >>> 16;
      if (name.endsWith('/')) builder.addFolder(name);
      // yauzl fails the stream if it runs past the declared size.
      else if (builder.shouldRead(name, entry.uncompressedSize)) {
        const bytes = await buffer(await zip.openReadStreamPromise(entry));
        if ((mode & FILE_TYPE) === SYMBOLIC_LINK) builder.addLink(name, bytes.toString(), 'symbolic');
        else builder.addFile(name, bytes, (mode & 0o100) !== 0);
      }
    }
  } finally {
    const closed = new Promise((resolve) => zip.on('close', resolve).on('error', resolve));
    zip.close();
    await closed;
  }
}
