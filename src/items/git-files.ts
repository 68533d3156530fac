import { decodeText } from '../fs/decode.js';
import { MAX_LFS_POINTER_BYTES } from './layout.js';

/** What git leaves in place of a large file when Git LFS has not fetched it. */
export function isLfsPointer(bytes: Buffer): boolean {
  return (
    bytes.length < MAX_LFS_POINTER_BYTES &&
    bytes.toString('latin1', 0, 42) === 'version https://git-lfs.github.com/spec/v1'
  );
}

/** The paths in a `.gitmodules` file. */
export function submodulePaths(bytes: Buffer): string[] {
  const lines = decodeText(bytes)?.text.split('\n') ?? [];
  return lines.flatMap((line) => /^path *= *"?([^"]+)/.exec(line.trim())?.[1] ?? []);
}
