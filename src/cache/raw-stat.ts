/** The numbers of one `stat` call, in libuv's order. The array is reused by the next call. */
export type RawStat = (path: string) => Float64Array | undefined;

export const RAW_FIELDS = { inode: 7, size: 8, modified: 12, changed: 14 } as const;

interface FsBinding {
  stat(path: string, bigint: false, request: undefined, throwIfNoEntry: false): Float64Array | undefined;
}

/**
 * Node 20 builds four Dates for every `statSync`, which is two fifths of the time that a large library takes to open.
 * Later versions build them on demand. So on Node 20 alone, whose internals no longer change, this goes below it.
 */
export function rawStat(): RawStat | undefined {
  if (!process.versions.node.startsWith('20.') || process.platform === 'win32') return undefined;
  try {
    const { stat } = (process as unknown as { binding(name: 'fs'): FsBinding }).binding('fs');
    return (path) => stat(path, false, undefined, false);
  } catch {
    return undefined;
  }
}
