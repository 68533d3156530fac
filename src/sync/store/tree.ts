import { posix } from 'node:path';
import { type Limits, limitExceeded } from '../../errors/limits.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { leavesFolder } from '../../fs/portable-path.js';
import type { Refusal, Store, Tree, TreeFile } from './store.js';

const MAX_LINK_CHAIN = 8;

/** Counts what one source unpacks to, over all its downloads. */
export class Quota {
  private bytes = 0;
  private files = 0;

  constructor(
    private readonly source: string,
    readonly limits: Limits,
  ) {}

  /** Call with an entry's declared size, before reading it. */
  spend(size: number): void {
    this.bytes += size;
    if (++this.files > this.limits.sourceFiles)
      throw limitExceeded(this.source, 'the number of files', 'sourceFiles', this.limits);
    if (this.bytes > this.limits.sourceBytes)
      throw limitExceeded(this.source, 'the unpacked size', 'sourceBytes', this.limits);
  }
}

/** Gathers an archive's entries. They go to the store by digest, so no name in an archive ever reaches the disk. */
export class TreeBuilder {
  private readonly files = new Map<string, TreeFile>();
  private readonly refused = new Map<string, Refusal>();
  private readonly links = new Map<string, string>();

  constructor(
    private readonly store: Store,
    readonly quota: Quota,
  ) {}

  /** Whether an entry of this size should be read. */
  admits(name: string, size: number): boolean {
    const path = cleanPath(name);
    this.quota.spend(size);
    if (size > this.quota.limits.fileBytes) this.refused.set(path, 'too-large');
    // The Finder adds these to every archive that it makes.
    return size <= this.quota.limits.fileBytes && !/(?:^|\/)(?:__MACOSX\/|\._[^/]*$)/.test(path);
  }

  addFile(name: string, bytes: Uint8Array, executable: boolean): void {
    this.files.set(cleanPath(name), { sha256: this.store.put(bytes), executable, size: bytes.length });
  }

  /** A symbolic link's target starts from the link's folder, and a hard link's from the archive's root. */
  addLink(name: string, target: string, type: 'symbolic' | 'hard'): void {
    const path = cleanPath(name);
    this.quota.spend(0);
    const resolved = posix
      .join(type === 'hard' ? '.' : posix.dirname(path), target.replaceAll('\\', '/'))
      .replace(/\/$/, '');
    if (/^(?:[/\\]|[a-z]:)/i.test(target) || leavesFolder(resolved)) this.refused.set(path, 'outside-link');
    else this.links.set(path, resolved);
  }

  /** Folders are made as files need them, but a bad name is still a bad sign. */
  addFolder(name: string): void {
    cleanPath(name);
  }

  addSpecial(name: string): void {
    this.quota.spend(0);
    this.refused.set(cleanPath(name), 'special-file');
  }

  /** `unwrap` takes off the one folder that everything lies in. Links become copies, which work on every system. */
  build(unwrap: 'always' | 'if-skill'): Tree {
    const wrapper = this.wrapper(unwrap);
    const paths = [...this.files.keys()].sort();
    for (const link of this.links.keys()) this.copyLinked(link, wrapper, paths);
    const strip = <Value>(map: ReadonlyMap<string, Value>): Map<string, Value> =>
      new Map([...map].map(([path, value]) => [path.slice(wrapper.length), value]));
    return { files: strip(this.files), refused: strip(this.refused) };
  }

  private wrapper(unwrap: 'always' | 'if-skill'): string {
    const paths = [...this.files.keys(), ...this.links.keys(), ...this.refused.keys()];
    const top = paths[0]?.slice(0, paths[0].indexOf('/') + 1) ?? '';
    const holdsSkill = paths.some((path) => path.toLowerCase() === `${top.toLowerCase()}skill.md`);
    return paths.every((path) => path.startsWith(top)) && (unwrap === 'always' || holdsSkill) ? top : '';
  }

  private copyLinked(link: string, wrapper: string, sortedPaths: readonly string[]): void {
    let target = link;
    for (let hops = 0; hops < MAX_LINK_CHAIN; hops++) target = this.links.get(target) ?? target;
    const refusal = `${target}/`.startsWith(wrapper) ? this.refused.get(target) : 'outside-link';
    if (refusal) this.refused.set(link, refusal);
    // A link to a folder above it would hold itself.
    if (refusal || target === '.' || link.startsWith(`${target}/`)) return;
    const sources = this.files.has(target) ? [target] : pathsUnder(sortedPaths, `${target}/`);
    for (const source of sources) {
      const file = this.files.get(source) as TreeFile;
      this.quota.spend(file.size);
      this.files.set(link + source.slice(target.length), file);
    }
  }
}

/** The paths with a prefix, found by bisection. */
export function pathsUnder(sortedPaths: readonly string[], prefix: string): string[] {
  const firstFrom = (bound: string): number => {
    let [low, high] = [0, sortedPaths.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sortedPaths[middle] ?? '') < bound) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return sortedPaths.slice(firstFrom(prefix), firstFrom(`${prefix}\uffff`));
}

function cleanPath(name: string): string {
  if (!leavesFolder(name)) return posix.normalize(name);
  throw new SkillfoldError('FORBIDDEN_PATH', `the archive holds "${name}", which leads outside its folder`, {
    hint: 'Nothing of it was installed. Do not trust this source until its owner has explained.',
  });
}
