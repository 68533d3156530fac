import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { type LimitName, type Limits, limitExceeded } from '../errors/limits.js';
import { fileError, toSkillfoldError } from '../errors/skillfold-error.js';
import { formatBytes } from '../util/wording.js';
import { type DecodedText, decodeText } from './decode.js';

// Without O_NONBLOCK, opening a FIFO waits for a writer for ever.
const READ_WITHOUT_WAITING = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);

/** Reads a regular file, refusing one that is past the named limit before any of it is read. Fills `spare` if it fits. */
export function readBytes(path: string, limits: Limits, limit: LimitName = 'itemBytes', spare?: Buffer): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, READ_WITHOUT_WAITING);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) {
      const problem = stats.isDirectory() ? 'is a folder, not a file' : 'is not a regular file';
      throw fileError('INVALID_FILE', problem, { path, hint: 'Only regular files can be read.' });
    }
    if (stats.size > limits[limit]) throw limitExceeded(path, `its size, ${formatBytes(stats.size)},`, limit, limits);
    const bytes = spare && spare.length >= stats.size ? spare : Buffer.allocUnsafe(stats.size);
    let filled = 0;
    while (filled < stats.size) {
      const count = readSync(descriptor, bytes, filled, stats.size - filled, null);
      if (count === 0) break;
      filled += count;
    }
    return bytes.subarray(0, filled);
  } catch (error) {
    throw toSkillfoldError(error, path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function readText(path: string, limits: Limits, limit: LimitName = 'itemBytes'): DecodedText {
  return textOf(readBytes(path, limits, limit), path);
}

export function textOf(bytes: Buffer, path: string): DecodedText {
  const decoded = decodeText(bytes);
  if (decoded) return decoded;
  throw fileError('INVALID_FILE', 'is binary, not text', { path, hint: 'Save it as UTF-8 text.' });
}
