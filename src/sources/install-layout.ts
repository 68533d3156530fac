import { join } from 'node:path';
import { FolderSwap } from '../fs/folder-swap.js';
import type { Scope } from '../workspace/scopes.js';

/** The places under `.skills/sources`. No source's name starts with a dot, so ours cannot clash with one. */
export class InstallLayout extends FolderSwap {
  readonly receipts: string;

  constructor({ itemsFolder, guard }: Scope) {
    const folder = join(itemsFolder, 'sources');
    super(folder, '.work', guard.within(folder));
    this.receipts = join(folder, '.receipts');
  }

  installed(name: string): string {
    return join(this.folder, name);
  }

  receipt(name: string): string {
    return join(this.receipts, `${name}.json`);
  }
}
