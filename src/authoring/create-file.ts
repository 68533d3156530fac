import { existsSync } from 'node:fs';
import { writeAtomically } from '../core/atomic-write.js';

/** Writes a file unless one is there. Says whether it did. */
export function createFile(path: string, content: string): boolean {
  if (existsSync(path)) return false;
  writeAtomically(path, content);
  return true;
}
