import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import fastGlob from 'fast-glob';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { isTemporaryName, retryOnChange, writeAtomically } from '../../fs/atomic-write.js';
import type { Guard } from '../../fs/guard.js';
import { withMutex } from '../../fs/mutex.js';
import { gitRootOf, isFolder, isReallyWithin, namesIn } from '../../fs/paths.js';
import { leavesFolder, pathProblem } from '../../fs/portable-path.js';
import { readBytes, readText } from '../../fs/read-file.js';
import { unique } from '../../util/collections.js';
import type { Workspace } from '../../workspace/workspace.js';

export const WORK = '_work';
export const ARCHIVE = '_archive';
export const SUMMARY_FILE = 'summary.md';

/** The folder of all runs. It is under the project root, unless only the git root has one. */
function memoryFolder({ root }: Workspace): string {
  const gitRoot = gitRootOf(root) ?? root;
  const [own = '', shared = ''] = [root, gitRoot].map((folder) => join(folder, '.claude', '.localmemory'));
  return !isFolder(own) && isFolder(shared) ? shared : own;
}

export function runNames(workspace: Workspace): string[] {
  const folder = memoryFolder(workspace);
  workspace.guard.checkRead(folder);
  return namesIn(folder).filter((name) => !name.startsWith('.') && isFolder(join(folder, name)));
}

/** One run's files. Every path goes through here, so that no name or link can lead out of the run. */
export class RunFolder {
  readonly path: string;
  readonly guard: Guard;

  constructor(
    workspace: Workspace,
    readonly name: string,
  ) {
    const memory = memoryFolder(workspace);
    this.path = join(memory, name);
    this.guard = workspace.guard;
    this.guard.checkRead(memory);
    if (/^\.|\//.test(name) || pathProblem(name) !== undefined || !isReallyWithin(memory, this.path)) {
      throw new SkillfoldError('FORBIDDEN_PATH', `"${name}" cannot be the name of a run`, {
        hint: `Give the name of one folder in ${memory}, such as create-module-github.`,
      });
    }
  }

  get exists(): boolean {
    return isFolder(this.path);
  }

  /** Throws unless the run exists. */
  started(): this {
    if (this.exists) return this;
    throw new SkillfoldError('NOT_FOUND', `there is no run ${this.name}`, {
      hint: '`skillfold handoff status` lists them.',
    });
  }

  /** Normalises a path within the run, and rejects one that leads outside it. */
  normalize(written: string): string {
    const file = posix.normalize(written.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
    if (!leavesFolder(file) && !file.includes('\0') && isReallyWithin(this.path, join(this.path, file))) return file;
    throw new SkillfoldError('FORBIDDEN_PATH', `${written} leads outside the run ${this.name}`, {
      hint: `Give a path within the run's folder, such as ${WORK}/notes.md.`,
    });
  }

  pathOf(file: string): string {
    return join(this.path, this.normalize(file));
  }

  has(file: string): boolean {
    return existsSync(this.pathOf(file));
  }

  /** The file itself or, once it has been archived, that copy. */
  locate(file: string): string | undefined {
    return [file, `${ARCHIVE}/${file}`].find((candidate) => this.has(candidate));
  }

  read(file: string): string {
    return readText(this.pathOf(file), this.guard, 'fileBytes').text;
  }

  names(pattern: RegExp): string[] {
    return namesIn(this.path).filter((name) => pattern.test(name));
  }

  filesIn(folder: string): string[] {
    const cwd = this.pathOf(folder);
    const files = isFolder(cwd)
      ? fastGlob.sync('**', { cwd, dot: true, ignore: ['**/.*.tmp'], followSymbolicLinks: false })
      : [];
    return files.sort().map((file) => posix.join(folder, file));
  }

  /** Like `filesIn`, but includes archived files under their original names. */
  filesEverIn(folder: string): string[] {
    const archived = this.filesIn(`${ARCHIVE}/${folder}`).map((file) => file.slice(ARCHIVE.length + 1));
    return unique([...this.filesIn(folder), ...archived]).sort();
  }

  write(file: string, content: string | Uint8Array, replaces?: Buffer): void {
    writeAtomically(this.pathOf(file), content, this.guard, { replaces });
  }

  /** Copies a file that is about to be replaced, and gives the copy's name. */
  keepEarlier(file: string): string {
    let count = 1;
    const copy = (): string => `${ARCHIVE}/earlier/${count}/${file.replace(`${ARCHIVE}/`, '')}`;
    while (this.has(copy())) count++;
    this.write(copy(), readBytes(this.pathOf(file), this.guard, 'fileBytes'));
    return copy();
  }

  /** Runs `work` while no other process changes this run. */
  change<Result>(work: () => Result): Promise<Result> {
    // Runs can hold test responses and credentials, so a new folder ignores itself.
    if (namesIn(dirname(this.path)).every(isTemporaryName))
      writeAtomically(join(dirname(this.path), '.gitignore'), '*\n', this.guard);
    return withMutex(join(this.path, 'run'), this.guard, () => retryOnChange(work));
  }
}
