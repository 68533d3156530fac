import { posix } from 'node:path';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import { type Limits, limitExceeded } from '../errors/limits.js';
import { childOf, pathsUpFrom } from '../fs/posix-paths.js';
import { compareText } from '../util/collections.js';
import { EXPORT_MARKER } from '../workspace/well-known-names.js';
import type { FileTree, FolderEntry } from './file-tree.js';
import { submodulePaths } from './git-files.js';
import { isSkillFile, kindOfFolder, ruleOf, SKILL_FILE } from './kinds.js';
import { isMaterialFolder, isOwnState, isSkippedFolder } from './layout.js';
import { inside, PluginMap } from './plugins.js';
import type { Root } from './root.js';

const MAX_DEPTH = 6;
/** A source may have as many folders as files. */
const MAX_ENTRIES_PER_FILE = 2;

/** A file that may be an item's main file. */
export interface Candidate {
  readonly file: string;
  /** There is a link on the way to it. */
  readonly isLinked: boolean;
  /** For a SKILL.md: what else lies in its folder, and whether that is a whole repository or plugin. */
  readonly skill?: { readonly entries: readonly FolderEntry[]; readonly isRoot: boolean };
  /** It lies in the folder of a skill, which is a whole repository or plugin. */
  readonly isInSkill: boolean;
}

interface Visit {
  readonly folder: string;
  readonly name: string;
  readonly parentName: string;
  /** Folders since the root, or since the last one that a manifest names. */
  readonly depth: number;
  readonly isLinked: boolean;
  readonly isInSkill: boolean;
  /** The walk is here only because a manifest names something further down. */
  readonly isPassing: boolean;
}

/** Finds the files below a root that may be items, and reads the manifests on the way. */
export class Walk {
  readonly candidates: Candidate[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly plugins: PluginMap;
  private entriesSeen = 0;
  private readonly linkTargets = new Set<string>();
  private readonly preferred: ReadonlySet<string>;
  private readonly waysToPreferred: ReadonlySet<string>;

  constructor(
    private readonly tree: FileTree,
    private readonly root: Root,
    private readonly limits: Limits,
  ) {
    this.plugins = new PluginMap(tree, root);
    this.preferred = new Set(root.prefer?.flatMap((path) => inside('.', path) ?? []));
    this.waysToPreferred = new Set([...this.preferred].flatMap(pathsUpFrom));
    const top = { folder: '.', name: tree.name, parentName: '', depth: 0 };
    this.visit({ ...top, isLinked: false, isInSkill: false, isPassing: false });
    this.candidates.sort((a, b) => compareText(a.file, b.file));
  }

  isPreferred(file: string): boolean {
    return this.preferred.has(file) || this.preferred.has(posix.dirname(file));
  }

  private visit(visit: Visit): void {
    const { folder, name, parentName, depth, isLinked, isInSkill } = visit;
    const entries = this.list(folder);
    const skillFile = this.skillFileAmong(entries, folder);
    // A copy that `connect --export` made is not an item a second time.
    if (skillFile && entries.some((entry) => entry.name === EXPORT_MARKER)) return;
    if (!visit.isPassing) this.plugins.read(folder, entries);

    const isRepository = folder === '.' ? this.isRepository(entries) : entries.some((entry) => entry.name === '.git');
    const isRoot = isRepository || this.plugins.isBundle(folder);
    if (skillFile && !visit.isPassing) {
      const file = childOf(folder, skillFile.name);
      this.candidates.push({ file, isLinked: isLinked || skillFile.isLink, isInSkill, skill: { entries, isRoot } });
    }
    if (isRoot && entries.some((entry) => entry.name === '.gitmodules')) this.reportSubmodules(folder);

    // Among agents, `test` is a category like any other.
    const isCategory = /(?:^|\/)agents?\/(?:.*\/)?test$/.test(folder) && !isInSkill;
    const isSkipped =
      isSkippedFolder(parentName, name) && !isCategory && !isRoot && !this.isListed(folder) && folder !== '.';
    const isPassing = visit.isPassing || isSkipped || (skillFile !== undefined && !isRoot);
    if (isPassing && !this.leadsThrough(folder)) return;
    const isInside = isInSkill || skillFile !== undefined;
    for (const entry of entries) {
      const path = childOf(folder, entry.name);
      const isListed = this.isListed(path);
      const isOffPath = isPassing || this.isOutOfReach(visit, entry, skillFile !== undefined);
      if (isOffPath && !this.leadsThrough(path)) continue;
      if (entry.type === 'broken') this.reportBrokenLink(path);
      else if (entry.type === 'file') {
        const isCandidate =
          /\.(?:md|ya?ml)$/i.test(entry.name) && (!isSkillFile(entry.name) || this.root.holds === 'template');
        if (isCandidate) this.candidates.push({ file: path, isLinked: isLinked || entry.isLink, isInSkill: isInside });
      } else if (!entry.isLink || this.mayFollow(path, isLinked)) {
        this.visit({
          folder: path,
          name: entry.name,
          parentName: name,
          depth: isListed ? 0 : depth + 1,
          isLinked: isLinked || entry.isLink,
          isInSkill: isInside,
          isPassing: isOffPath && !isListed,
        });
      }
    }
  }

  private list(folder: string): readonly FolderEntry[] {
    const maxEntries = this.limits.sourceFiles * MAX_ENTRIES_PER_FILE;
    if (this.entriesSeen > maxEntries) return [];
    try {
      const entries = this.tree.list(folder);
      this.entriesSeen += entries.length;
      if (this.entriesSeen <= maxEntries) return entries;
      throw limitExceeded(this.tree.pathOf('.'), 'the number of files searched', 'sourceFiles', this.limits);
    } catch (error) {
      this.diagnostics.push(skippedFile(this.tree.pathOf(folder), error));
      return [];
    }
  }

  private skillFileAmong(entries: readonly FolderEntry[], folder: string): FolderEntry | undefined {
    const candidates = entries.filter(({ name, type }) => isSkillFile(name) && type !== 'folder');
    const file = candidates.find(({ name }) => name === SKILL_FILE) ?? candidates[0];
    if (!file || folder !== '.' || this.root.holds === 'bundle') return file;
    // If the skills folder itself were taken for a skill, it would hide every skill in it.
    if (this.root.holds === 'skill') {
      const message = 'lies directly in the skills folder, so it is not a skill';
      const hint = 'Move it into a folder named after the skill.';
      this.diagnostics.push(warningAt(this.tree.pathOf(file.name), { code: 'stray-skill-file', message, hint }));
    }
    return undefined;
  }

  /** An unpacked download has no `.git`, but a skill that is only a skill has no `skills` folder. */
  private isRepository(entries: readonly FolderEntry[]): boolean {
    const isSkillFolder = ({ name, type }: FolderEntry): boolean =>
      type === 'folder' && !isMaterialFolder(name) && this.tree.has(`${name}/${SKILL_FILE}`);
    return (
      this.root.isRepository === true ||
      entries.some(({ name }) => name === '.git' || kindOfFolder(name) === 'skill') ||
      (this.root.source !== undefined && entries.some(({ name }) => isSkillFile(name)) && entries.some(isSkillFolder))
    );
  }

  private isOutOfReach({ folder, name, depth }: Visit, entry: FolderEntry, isSkill: boolean): boolean {
    if (entry.type === 'file') return false;
    if (entry.name === '.git' || isOwnState(name, entry.name)) return true;
    if (entry.type === 'broken') return isSkill;
    if (this.root.holds === 'template' || (isSkill && isMaterialFolder(entry.name))) return true;
    if (depth < MAX_DEPTH) return false;
    const kinds = [this.root.holds, ...folder.split('/').map(kindOfFolder)];
    return !kinds.some((kind) => kind !== undefined && kind !== 'bundle' && ruleOf(kind).isDeep);
  }

  private isListed(path: string): boolean {
    return this.plugins.names(path) || this.preferred.has(path);
  }

  private leadsThrough(path: string): boolean {
    return this.plugins.leadsThrough(path) || this.waysToPreferred.has(path);
  }

  /** Never a link that leads back to a folder above it. Behind one link, each further target is entered only once. */
  private mayFollow(link: string, isBehindLink: boolean): boolean {
    const [target, parent] = [link, posix.dirname(link)].map((path) => this.tree.realPath(path));
    if (target === undefined || (isBehindLink && this.linkTargets.has(target))) return false;
    this.linkTargets.add(target);
    return !/^(?:\.|\.\.(?:\/\.\.)*)$/.test(target) && !`${parent}/`.startsWith(`${target}/`);
  }

  private reportBrokenLink(path: string): void {
    if (isSkillFile(posix.basename(path))) return;
    const message = 'is a link to nothing that can be reached';
    this.diagnostics.push(
      warningAt(this.tree.pathOf(path), { code: 'broken-link', message, hint: 'Remove it, or restore its target.' }),
    );
  }

  private reportSubmodules(repository: string): void {
    for (const path of submodulesOf(this.tree, repository)) {
      if (this.tree.has(path) && this.list(path).length > 0) continue;
      const hint =
        'In a clone, run `git submodule update --init`. Of a remote source, add that repository as a source too.';
      this.diagnostics.push(
        warningAt(this.tree.pathOf(path), {
          code: 'submodule',
          message: 'is a git submodule that was not fetched',
          hint,
        }),
      );
    }
  }
}

function submodulesOf(tree: FileTree, repository: string): string[] {
  const file = childOf(repository, '.gitmodules');
  try {
    return tree.has(file)
      ? submodulePaths(tree.read(file, 'itemBytes')).flatMap((path) => inside(repository, path) ?? [])
      : [];
  } catch {
    return [];
  }
}
