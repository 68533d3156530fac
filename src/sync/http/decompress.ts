import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib';

/** node-fetch would accept a stream that is cut short as complete. */
export function decompress(bytes: Buffer, encoding: string | null, maxBytes: number): Buffer {
  const decode = /gzip/i.test(encoding ?? '')
    ? gunzipSync
    : encoding === 'br'
      ? brotliDecompressSync
      : encoding === 'deflate'
        ? inflateSync
        : undefined;
  return decode?.(bytes, { maxOutputLength: Math.max(1, maxBytes) }) ?? bytes;
}
