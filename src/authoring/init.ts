import type { Scope } from '../project/scopes.js';
import { STARTER_SETTINGS } from '../project/starter-settings.js';
import { createFile } from './create-file.js';

/** Writes a commented registry.yaml, unless there is one. */
export function initScope({ settingsFile }: Scope): { path: string; created: boolean } {
  return { path: settingsFile, created: createFile(settingsFile, STARTER_SETTINGS) };
}
