import { existsSync } from 'node:fs';
import { writeAtomically } from '../core/atomic-write.js';
import { encodeLike } from '../core/decode.js';
import { DEFAULT_LIMITS } from '../core/limits.js';
import { readText } from '../core/read-file.js';
import { removeKey, setKey } from '../core/yaml-edit.js';
import { parseSettings } from './settings-file.js';
import type { SourceConfig } from './sources.js';

/** Adds or replaces one source in registry.yaml. Every other byte stays as it is. */
export function writeSource(path: string, { name, from, only, exclude, allowHttp }: SourceConfig): void {
  const details = {
    ...(only?.length && { only }),
    ...(exclude?.length && { exclude }),
    ...(allowHttp && { allowHttp }),
  };
  edit(path, (text) => setKey(text, ['sources', name], Object.keys(details).length > 0 ? { from, ...details } : from));
}

export function deleteSource(path: string, name: string): void {
  edit(path, (text) => removeKey(text, ['sources', name]));
}

function edit(path: string, change: (text: string) => string): void {
  const original = existsSync(path) ? readText(path, DEFAULT_LIMITS) : undefined;
  const text = change(original?.text ?? 'version: 1\n');
  // Never write what could not be read back.
  parseSettings(text, path);
  writeAtomically(path, original ? encodeLike(original, text) : text);
}
