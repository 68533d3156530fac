import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Scope } from '../workspace/scopes.js';

/** The places under `.skills/sources`. No source's name starts with a dot, so ours cannot clash with one. */
export class InstallLayout {
  readonly folder: string;
  readonly receipts: string;
  /** Exists only while a swap is under way, or after one was killed. */
  readonly work: string;

  constructor({ itemsFolder }: Scope) {
    this.folder = join(itemsFolder, 'sources');
    this.receipts = join(this.folder, '.receipts');
    this.work = join(this.folder, '.work');
  }

  installed(name: string): string {
    return join(this.folder, name);
  }

  /** A whole new copy, about to take the installed one's place. */
  next(name: string): string {
    return join(this.work, 'next', name);
  }

  receipt(name: string): string {
    return join(this.receipts, `${name}.json`);
  }

  /** A swap is two renames. Between them, the whole copy is the next one. */
  readable(name: string): string {
    return existsSync(this.installed(name)) || !existsSync(this.next(name)) ? this.installed(name) : this.next(name);
  }
}
