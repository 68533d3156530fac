import { join } from 'node:path';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { writeAtomically } from '../fs/atomic-write.js';
import { copyEntry } from '../fs/entries.js';
import { listSome } from '../util/wording.js';
import type { Scope } from './scopes.js';

/** Copies edited files of a folder to `.skills/backups`, where git ignores them. Gives the new folder. */
export function backUp(scope: Scope, name: string, from: string, files: readonly string[]): string {
  const folder = join(backupsFolder(scope), `${name}-${new Date().toISOString().replace(/[:.]/g, '-')}`);
  ignoreBackups(scope);
  for (const file of files) copyEntry(join(from, file), join(folder, file), scope.guard);
  return folder;
}

/** For edits that nobody asked to have replaced. */
export function lateEditsWarning(backup: string, name: string, files: readonly string[]): Diagnostic {
  return warningAt(backup, {
    code: 'edits-backed-up',
    message: `${name} was edited while it was being replaced, so this keeps ${listSome(files, 3)}`,
    hint: 'Take from it what you need.',
  });
}

export function backupsFolder({ itemsFolder }: Scope): string {
  return join(itemsFolder, 'backups');
}

/** `path` lies in the backups' folder. */
export function writeBackup(scope: Scope, path: string, content: string | Buffer): void {
  ignoreBackups(scope);
  writeAtomically(path, content, scope.guard.within(backupsFolder(scope)));
}

function ignoreBackups(scope: Scope): void {
  const folder = backupsFolder(scope);
  writeAtomically(join(folder, '.gitignore'), '*\n', scope.guard.within(folder));
}
