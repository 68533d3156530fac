import type { Diagnostic } from '../errors/diagnostics.js';
import { errorAt, skippedFile } from '../errors/diagnostics.js';
import { decodeText } from '../fs/decode.js';
import type { Guard } from '../fs/guard.js';
import { readBytes } from '../fs/read-file.js';
import { findInvisible } from '../text/invisible.js';

/** For any file of an item, whatever its type. */
export function invisibleTextIn(path: string, guard: Guard): Diagnostic[] {
  try {
    const text = decodeText(readBytes(path, guard, 'fileBytes'))?.text ?? '';
    return findInvisible(text).map((problem) => errorAt(path, problem));
  } catch (error) {
    return [skippedFile(path, error)];
  }
}
