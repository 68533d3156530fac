import { posix } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { leavesFolder, MAX_PATH_LENGTH, MAX_SYSTEM_PATH_LENGTH } from '../../fs/portable-path.js';
import { pathsUnder, pathsUpFrom } from '../../fs/posix-paths.js';
import { submodulePaths } from '../../items/git-files.js';
import { unique } from '../../util/collections.js';
import { formatCount, plural } from '../../util/wording.js';
import type { Quota } from './quota.js';
import type { Refusal, Store, Tree, TreeFile } from './store.js';

const MAX_LINK_CHAIN = 8;

/** Gathers an archive's entries. They go to the store by digest, so no name in an archive ever reaches the disk. */
export class TreeBuilder {
  private readonly files = new Map<string, TreeFile>();
  private readonly refused = new Map<string, Refusal>();
  private readonly folders: string[] = [];
  private readonly links = new Map<string, string>();
  date: number | undefined;

  constructor(
    private readonly store: Store,
    readonly quota: Quota,
  ) {}

  /** Whether an entry of this size should be read. */
  shouldRead(name: string, size: number): boolean {
    const path = cleanPath(name);
    this.quota.spend(path, size);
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
    this.quota.spend(path, 0);
    if (target.length > MAX_PATH_LENGTH) {
      this.refused.set(path, 'broken-link');
      return;
    }
    const resolved = posix
      .join(type === 'hard' ? '.' : posix.dirname(path), target.replaceAll('\\', '/'))
      .replace(/\/$/, '');
    if (/^(?:[/\\]|[a-z]:)/i.test(target) || leavesFolder(resolved)) this.refused.set(path, 'outside-link');
    else this.links.set(path, resolved);
  }

  /** Folders are made as files need them. They are noted because git gives an empty one for a submodule. */
  addFolder(name: string): void {
    const path = cleanPath(name).replace(/\/$/, '');
    this.quota.spendFolder(path);
    this.folders.push(`${path}/`);
  }

  addSpecial(name: string): void {
    const path = cleanPath(name);
    this.quota.spend(path, 0);
    this.refused.set(path, 'special-file');
  }

  /** `unwrap` takes off the one folder that everything lies in. Links become copies, which work on every system. */
  build(unwrap: 'always' | 'if-skill'): Tree {
    const wrapper = this.wrapper(unwrap);
    const paths = [...this.files.keys(), ...this.links.keys(), ...this.refused.keys()].sort();
    if (unwrap === 'always') this.findSubmodules(wrapper, paths);
    for (const link of this.links.keys()) this.copyLinked(link, link, wrapper, paths, []);
    const strip = <Value>(map: ReadonlyMap<string, Value>): Map<string, Value> =>
      new Map([...map].map(([path, value]) => [path.slice(wrapper.length), value]));
    return { files: strip(this.files), refused: strip(this.refused), date: this.date };
  }

  private findSubmodules(wrapper: string, sortedPaths: readonly string[]): void {
    const listing = this.store.get(this.files.get(`${wrapper}.gitmodules`)?.sha256 ?? '');
    const listed = listing ? submodulePaths(listing).map((path) => `${wrapper}${path}/`) : [];
    const folders = unique([...this.folders, ...listed]).sort();
    for (const [at, folder] of folders.entries()) {
      const isEmpty = !folders[at + 1]?.startsWith(folder) && pathsUnder(sortedPaths, folder).length === 0;
      if (isEmpty && folder !== wrapper && folder.startsWith(wrapper))
        this.refused.set(folder.slice(0, -1), 'submodule');
    }
  }

  private wrapper(unwrap: 'always' | 'if-skill'): string {
    const paths = [...this.files.keys(), ...this.links.keys(), ...this.refused.keys()];
    const top = paths[0]?.slice(0, paths[0].indexOf('/') + 1) ?? '';
    const holdsSkill = paths.some((path) => path.toLowerCase() === `${top.toLowerCase()}skill.md`);
    return paths.every((path) => path.startsWith(top)) && (unwrap === 'always' || holdsSkill) ? top : '';
  }

  /** Puts at `path` a copy of what `link` leads to. `trail` holds the linked folders that `path` lies in. */
  private copyLinked(
    path: string,
    link: string,
    wrapper: string,
    sortedPaths: readonly string[],
    trail: readonly string[],
  ): void {
    const target = this.follow(link);
    const isInside = target !== undefined && `${target}/`.startsWith(wrapper);
    const isOneEntry = target !== undefined && (this.files.has(target) || this.refused.has(target));
    // A link to a folder above it would hold itself.
    const isCircle = target === undefined || target === '.' || link.startsWith(`${target}/`) || trail.includes(target);
    const sources = isOneEntry ? [target] : isCircle || !isInside ? [] : pathsUnder(sortedPaths, `${target}/`);
    if (!isInside || sources.length === 0 || trail.length > MAX_LINK_CHAIN) {
      this.refused.set(path, target === undefined || isInside ? 'broken-link' : 'outside-link');
      return;
    }
    for (const source of sources) {
      const copy = path + source.slice(target.length);
      const file = this.files.get(source);
      this.quota.spend(copy, file?.size ?? 0);
      if (this.links.has(source)) this.copyLinked(copy, source, wrapper, sortedPaths, [...trail, target]);
      else if (file) this.files.set(copy, { ...file, realPath: source.slice(wrapper.length) });
      else this.refused.set(copy, this.refused.get(source) ?? 'special-file');
    }
  }

  /** The path with every link in it followed. Undefined where they lead in a circle. */
  private follow(path: string): string | undefined {
    let current = path;
    for (let hops = 0; hops <= MAX_LINK_CHAIN; hops++) {
      const link = pathsUpFrom(current).findLast((above) => this.links.has(above));
      if (link === undefined) return current;
      current = posix.join(this.links.get(link) ?? '', current.slice(link.length));
    }
    return undefined;
  }
}

function cleanPath(name: string): string {
  if (name.length > MAX_SYSTEM_PATH_LENGTH) {
    const message = `the archive holds a path of ${plural(name.length, 'character')}, past the limit of ${formatCount(MAX_SYSTEM_PATH_LENGTH)}`;
    throw new SkillfoldError('LIMIT_EXCEEDED', message, {
      hint: 'No system could hold it. Tell the owner of the source.',
    });
  }
  if (!leavesFolder(name)) return posix.normalize(name);
  throw new SkillfoldError('FORBIDDEN_PATH', `the archive holds "${name}", which leads outside its folder`, {
    hint: 'Nothing of it was installed. Do not trust this source until its owner has explained.',
  });
}
