import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { type LimitName, limitExceeded } from '../errors/limits.js';
import { fileError, toSkillfoldError } from '../errors/skillfold-error.js';
import { formatBytes } from '../util/wording.js';
import { type DecodedText, decodeText } from './decode.js';
import type { Guard } from './guard.js';
import { statOrUndefined } from './paths.js';

// Without O_NONBLOCK, opening a FIFO waits for a writer for ever.
const READ_WITHOUT_WAITING = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);
const MAX_PIECE_BYTES = 256 * 1024;

/** Reads a regular file, refusing one that is past the named limit before any of it is read. Fills `spare` if it fits. */
export function readBytes(path: string, guard: Guard, limit: LimitName = 'itemBytes', spare?: Buffer): Buffer {
  return withOpenFile(path, guard, (descriptor, size) => {
    const { limits } = guard;
    if (size > limits[limit]) throw limitExceeded(path, `its size, ${formatBytes(size)},`, limit, limits);
    guard.charge(size);
    const bytes = spare && spare.length >= size ? spare : Buffer.allocUnsafe(size);
    let filled = 0;
    while (filled < size) {
      const count = readSync(descriptor, bytes, filled, size - filled, null);
      if (count === 0) break;
      filled += count;
    }
    return bytes.subarray(0, filled);
  });
}

/** Undefined where there is no such file. */
export function readIfThere(path: string, guard: Guard, limit: LimitName = 'fileBytes'): Buffer | undefined {
  guard.checkRead(path);
  return statOrUndefined(path) && readBytes(path, guard, limit);
}

/** For a file of any size. Each piece is valid only during its call. */
export function readInPieces(path: string, guard: Guard, take: (piece: Buffer) => void): void {
  withOpenFile(path, guard, (descriptor, size) => {
    const piece = Buffer.allocUnsafe(Math.min(size + 1, MAX_PIECE_BYTES));
    for (let count = readSync(descriptor, piece); count > 0; count = readSync(descriptor, piece))
      take(piece.subarray(0, count));
  });
}

function withOpenFile<Result>(path: string, guard: Guard, use: (descriptor: number, size: number) => Result): Result {
  guard.checkRead(path);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, READ_WITHOUT_WAITING);
    const stats = fstatSync(descriptor);
    if (stats.isFile()) return use(descriptor, stats.size);
    const problem = stats.isDirectory() ? 'is a folder, not a file' : 'is not a regular file';
    throw fileError('INVALID_FILE', problem, { path, hint: 'Only regular files can be read.' });
  } catch (error) {
    throw toSkillfoldError(error, path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function readText(path: string, guard: Guard, limit: LimitName = 'itemBytes'): DecodedText {
  return textOf(readBytes(path, guard, limit), path);
}

export function textOf(bytes: Buffer, path: string): DecodedText {
  const decoded = decodeText(bytes);
  if (decoded) return decoded;
  throw fileError('INVALID_FILE', 'is binary, not text', { path, hint: 'Save it as UTF-8 text.' });
}
