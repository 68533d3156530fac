import { readdirSync } from 'node:fs';
import { basename, join, posix, relative, sep } from 'node:path';
import type { StampRecorder } from '../cache/stamps.js';
import type { LimitName } from '../errors/limits.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { Guard } from '../fs/guard.js';
import { realPathOrUndefined, toPosix } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { guardOf } from './access.js';
import type { ItemPlace } from './item.js';

export interface FolderEntry {
  readonly name: string;
  /** What it is once any link is followed. `broken` is a link that leads nowhere. */
  readonly type: 'file' | 'folder' | 'broken';
  readonly isLink: boolean;
}

/**
 * The files below one root, on the disk or in a download. Paths given to it are from the root and have `/`; the root
 * itself is `.`. Both go through the same scan, so sync and the registry find the same items.
 */
export interface FileTree {
  /** The name of the root's own folder. */
  readonly name: string;
  /** The path by which items and diagnostics name a file. */
  pathOf(file: string): string;
  /** Throws for a folder that cannot be read. */
  list(folder: string): readonly FolderEntry[];
  has(file: string): boolean;
  /** Reads a manifest or the like. The bytes are valid only until the next call. */
  read(file: string, limit: LimitName): Buffer;
  /** Reads an item's main file. `isLinked` says that there is a link on the way from the root. */
  readItem(file: string, item: ItemPlace, isLinked: boolean): Buffer;
  /** Where a path really lies. That may be above the root. */
  realPath(file: string): string | undefined;
}

const sharedBuffer = Buffer.allocUnsafeSlow(256 * 1024);

/** Records a stamp for all that it looks at, so that the result can be cached. */
export class DiskTree implements FileTree {
  readonly name: string;
  private readonly prefix: string;
  private readonly trusting: Guard;
  private realRoot: string | undefined;

  constructor(
    private readonly root: string,
    private readonly guard: Guard,
    private readonly recorder: StampRecorder,
    private readonly topFolders?: readonly string[],
  ) {
    this.name = basename(root);
    this.prefix = join(root, sep);
    this.trusting = Guard.trusting(guard.limits);
  }

  pathOf(file: string): string {
    // Paths in a tree are clean already, and `join` would check each character again.
    return file === '.' ? this.root : this.prefix + (sep === '/' ? file : file.replaceAll('/', sep));
  }

  list(folder: string): FolderEntry[] {
    const path = this.pathOf(folder);
    if (folder === '.' && this.topFolders)
      return this.topFolders.map((name) => ({ name, type: 'folder', isLink: false }));
    this.recorder.observe(path);
    return this.attempt(() => readdirSync(path, { withFileTypes: true })).map((entry): FolderEntry => {
      const { name } = entry;
      if (!entry.isSymbolicLink()) return { name, type: entry.isDirectory() ? 'folder' : 'file', isLink: false };
      const { stats } = this.recorder.observe(join(path, name));
      return { name, type: stats ? (stats.isDirectory() ? 'folder' : 'file') : 'broken', isLink: true };
    });
  }

  has(file: string): boolean {
    return this.recorder.observe(this.pathOf(file)).stats !== undefined;
  }

  /** The caller has recorded the file's stamp, through `has` or by itself. */
  read(file: string, limit: LimitName): Buffer {
    const guard = this.guard.alsoReading((realPath) => basename(realPath) === posix.basename(file));
    return this.attempt(() => readBytes(this.pathOf(file), guard, limit, sharedBuffer));
  }

  readItem(file: string, item: ItemPlace, isLinked: boolean): Buffer {
    // A file that is really called SKILL.md is a real item anywhere, and most are, so they are spared the check.
    const guard = !isLinked && file.endsWith('/SKILL.md') ? this.trusting : guardOf(item, this.guard);
    return this.attempt(() => readBytes(item.path, guard, 'itemBytes', sharedBuffer));
  }

  realPath(file: string): string | undefined {
    this.realRoot ??= realPathOrUndefined(this.root) ?? this.root;
    const real = realPathOrUndefined(this.pathOf(file));
    return real && (toPosix(relative(this.realRoot, real)) || '.');
  }

  /** A failure of the disk may pass, so a scan that met one is not kept. */
  private attempt<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof SkillfoldError) || error.code === 'IO_ERROR') this.recorder.markIncomplete();
      throw error;
    }
  }
}
