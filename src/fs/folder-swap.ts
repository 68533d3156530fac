import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryName } from './atomic-write.js';
import { moveEntry, type NewFile, removeEntry, writeFolder } from './entries.js';
import type { Guard } from './guard.js';
import { isEntry, isLink, namesIn } from './paths.js';

/**
 * Replaces the folders in one place, each as a whole. It must run under a mutex, and may be killed between any two
 * lines: `finish` then completes what was begun. A new copy is made aside, and an old one is never deleted unseen.
 */
export class FolderSwap {
  /** Exists only while a swap is under way, or after one was killed. */
  readonly work: string;

  constructor(
    readonly folder: string,
    workName: string,
    readonly guard: Guard,
  ) {
    this.work = join(folder, workName);
  }

  /** A swap is two renames. Between them, the whole copy is the next one. */
  readable(name: string): string {
    const [current, next] = [join(this.folder, name), join(this.work, 'next', name)];
    return existsSync(current) || !existsSync(next) ? current : next;
  }

  /** Puts these files in the folder's place; without any, takes it away. Call `finish` afterwards. */
  replace(name: string, files: Iterable<NewFile> | undefined, beforeSwap?: () => void): void {
    const [current, staging, next] = [
      join(this.folder, name),
      join(this.work, 'staging'),
      join(this.work, 'next', name),
    ];
    if (files) writeFolder(staging, files, this.workGuard);
    beforeSwap?.();
    if (files) moveEntry(staging, next, this.workGuard);
    if (isEntry(current)) moveEntry(current, join(this.work, 'replaced', name), this.guard);
    if (files) moveEntry(next, current, this.guard);
  }

  /** Completes any swap, and shows `inspect` each replaced folder before it goes, since it may have just been edited. */
  finish(inspect: (name: string, replaced: string) => void): void {
    if (!isEntry(this.work)) return;
    const [next, replaced] = [join(this.work, 'next'), join(this.work, 'replaced')];
    for (const folder of [next, replaced]) this.workGuard.checkWrite(folder);
    for (const name of namesIn(next)) {
      if (!isEntry(join(this.folder, name))) moveEntry(join(next, name), join(this.folder, name), this.guard);
    }
    for (const name of namesIn(replaced)) if (!isLink(join(replaced, name))) inspect(name, join(replaced, name));
    // Readers fall back on the next copy, and a later run would inspect a replaced one, so neither may be half deleted.
    for (const folder of [next, replaced].filter(isEntry))
      moveEntry(folder, join(this.work, temporaryName()), this.guard);
    removeEntry(this.work, this.guard);
  }

  private get workGuard(): Guard {
    return this.guard.within(this.work);
  }
}
