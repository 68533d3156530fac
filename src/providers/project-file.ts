import { basename, resolve } from 'node:path';
import { fileError } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import { readText } from '../fs/read-file.js';
import { isSecretName } from '../fs/secret-names.js';
import { countTokens } from '../text/tokens/count.js';
import type { Workspace } from '../workspace/workspace.js';
import type { ProvidedFile } from './provider.js';

/** Resolves a path named in a project file. It must stay inside the project, and may not name a file of secrets. */
export function projectPath({ root, guard }: Workspace, file: string): string {
  const path = resolve(root, file.replaceAll('\\', '/'));
  guard.checkRead(path);
  if (!isSecretName(basename(path))) return path;
  throw fileError('FORBIDDEN_PATH', 'may hold secrets', { path, hint: 'Such a file is never given to a model.' });
}

/** A list may name one file without end, so the guard is one that counts all that is read for it. */
export function readProjectFile(workspace: Workspace, file: string, metered: Guard): ProvidedFile {
  const { text } = readText(projectPath(workspace, file), metered);
  return { path: file, tokens: countTokens(text), text };
}
