import { resolve } from 'node:path';
import { fileError } from '../errors/skillfold-error.js';
import { isReallyWithin } from '../fs/paths.js';
import { readText } from '../fs/read-file.js';
import { countTokens } from '../text/tokens/count.js';
import type { Workspace } from '../workspace/workspace.js';
import type { ProvidedFile } from './provider.js';

/** Resolves a path named in a project file. A cloned project is untrusted, so the path must stay inside it. */
export function projectPath({ root }: Workspace, file: string): string {
  return checkWithin(root, resolve(root, file.replaceAll('\\', '/')));
}

export function checkWithin(root: string, path: string): string {
  if (isReallyWithin(root, path)) return path;
  throw fileError('FORBIDDEN_PATH', 'leads outside the project', { path, hint: 'Only files inside it are read.' });
}

export function readProjectFile(workspace: Workspace, file: string): ProvidedFile {
  const { text } = readText(projectPath(workspace, file), workspace.settings.limits);
  return { path: file, tokens: countTokens(text), text };
}
