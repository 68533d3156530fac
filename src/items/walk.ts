import { type Dirent, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import fastGlob from 'fast-glob';
import type { StampRecorder } from '../cache/stamps.js';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import { pathWithin, realPathOrUndefined, toPosix } from '../fs/paths.js';
import { EXPORT_MARKER } from '../workspace/host-table.js';
import { MARKETPLACE_MANIFEST, PLUGIN_FOLDER, PLUGIN_MANIFEST } from './plugins.js';
import type { Root } from './root.js';

const MAX_DEPTH = 6;
const SKIPPED_FOLDERS: ReadonlySet<string> = new Set(['.git', 'node_modules', 'test', 'tests', 'fixtures', 'examples']);
const ANY_DEPTH = /(?:^|\/)(?:agents|workflows)\//;

/** fast-glob takes a backslash in a real root's path for a separator, so it never sees that path. */
const VIEW_ROOT = resolve('/root');

const MANIFESTS = [`**/${PLUGIN_MANIFEST}`, `**/${MARKETPLACE_MANIFEST}`];
const BUNDLE = [
  '**/SKILL.md',
  '**/agents/**/*.md',
  '**/templates/*.md',
  '**/workflows/**/*.{md,yaml,yml}',
  ...MANIFESTS,
];
const PATTERNS: Readonly<Record<Root['holds'], string[]>> = {
  bundle: BUNDLE,
  skill: BUNDLE,
  agent: ['**/*.md', ...MANIFESTS],
  template: ['*.md'],
  workflow: ['**/*.{md,yaml,yml}', ...MANIFESTS],
};

type FolderEntry = Pick<Dirent, 'name' | 'isDirectory' | 'isFile' | 'isSymbolicLink'>;

export function isSkillFile(name: string): boolean {
  return name.length === 8 && name.toLowerCase() === 'skill.md';
}

/** The files below a root that may be items or manifests: relative, with `/`, in bytewise order. */
export function walkRoot(root: Root, recorder: StampRecorder): { files: string[]; diagnostics: Diagnostic[] } {
  const view = new PrunedView(root, recorder);
  const files = fastGlob.sync(PATTERNS[root.holds], {
    cwd: VIEW_ROOT,
    dot: true,
    caseSensitiveMatch: false,
    followSymbolicLinks: false,
    // Patterns cannot say "not below a skill" or "each link once", so fast-glob walks a view that does.
    fs: {
      readdirSync: ((folder: string) =>
        view.list(toPosix(folder.slice(VIEW_ROOT.length + 1)))) as unknown as typeof readdirSync,
    },
  });
  return { files: files.sort(), diagnostics: view.diagnostics };
}

/** The folder tree as discovery sees it: links resolved, dead ends removed, and each reading witnessed. */
class PrunedView {
  readonly diagnostics: Diagnostic[] = [];
  private readonly linkTargets = new Set<string>();
  private readonly links = new Set<string>();

  constructor(
    private readonly root: Root,
    private readonly recorder: StampRecorder,
  ) {}

  list(way: string): FolderEntry[] {
    const folder = join(this.root.path, way);
    let entries: Dirent[];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      this.recorder.observe(folder);
      this.diagnostics.push(skippedFile(folder, error));
      return [];
    }
    const segments = way === '' ? [] : way.split('/');
    const skillFile = this.skillFileAmong(entries, folder, segments.length);
    if (skillFile && this.isSecondName(folder)) return [];
    if (skillFile) return this.listSkill(folder, entries, skillFile, segments.length);

    this.recorder.observe(folder);
    const name = segments.at(-1) ?? '';
    if (SKIPPED_FOLDERS.has(name) || (this.links.has(folder) && !this.isFirstVisit(folder))) return [];
    const goesDeeper =
      segments.length < MAX_DEPTH || ['agent', 'workflow'].includes(this.root.holds) || ANY_DEPTH.test(`${way}/`);
    return entries
      .filter((entry) => !(isSkillFile(entry.name) && this.root.holds !== 'template'))
      .flatMap((entry) => this.follow(folder, entry) ?? [])
      .filter((entry) => goesDeeper || !entry.isDirectory());
  }

  /** A link to a skill that lies right beside it. */
  private isSecondName(folder: string): boolean {
    return (
      this.links.has(folder) && dirname(realPathOrUndefined(folder) ?? '') === realPathOrUndefined(dirname(folder))
    );
  }

  private skillFileAmong(entries: readonly Dirent[], folder: string, depth: number): Dirent | undefined {
    const candidates = entries.filter((entry) => isSkillFile(entry.name) && !entry.isDirectory());
    const file = candidates.find(({ name }) => name === 'SKILL.md') ?? candidates[0];
    if (!file || depth > 0 || this.root.holds === 'bundle') return file;
    // Were the skills folder itself taken for a skill, it would hide every skill in it.
    if (this.root.holds === 'skill') {
      const message = 'lies directly in the skills folder, so it is not a skill';
      const hint = 'Move it into a folder named after the skill.';
      this.diagnostics.push(warningAt(join(folder, file.name), { code: 'stray-skill-file', message, hint }));
    }
    return undefined;
  }

  /** A skill is not searched further, but it may be a plugin of its own. A copy of ours does not count again. */
  private listSkill(folder: string, entries: readonly Dirent[], file: Dirent, depth: number): FolderEntry[] {
    if (entries.some(({ name }) => name === EXPORT_MARKER)) {
      this.recorder.observe(folder);
      return [];
    }
    const manifests = entries.find(({ name }) => name === PLUGIN_FOLDER);
    if (manifests || file.name !== 'SKILL.md' || depth > MAX_DEPTH) this.recorder.observe(folder);
    else this.recorder.observeAbsent(join(folder, PLUGIN_FOLDER));
    if (depth > MAX_DEPTH) return [];
    const manifestFolder = manifests && this.follow(folder, manifests);
    // Whatever the file turns out to be, reading it will say what is wrong.
    return [folderEntry(file.name, false), ...(manifestFolder ? [manifestFolder] : [])];
  }

  private follow(folder: string, entry: Dirent): FolderEntry | undefined {
    if (!entry.isSymbolicLink()) return entry.isDirectory() || entry.isFile() ? entry : folderEntry(entry.name, false);
    const path = join(folder, entry.name);
    const { stats } = this.recorder.observe(path);
    if (stats?.isDirectory()) this.links.add(path);
    if (stats) return folderEntry(entry.name, stats.isDirectory());
    const message = 'is a link to nothing that can be reached';
    this.diagnostics.push(warningAt(path, { code: 'broken-link', message, hint: 'Remove it, or restore its target.' }));
    return undefined;
  }

  /** A linked folder is entered once, and never when it leads back to a folder above the link. */
  private isFirstVisit(link: string): boolean {
    const target = realPathOrUndefined(link);
    if (target === undefined || this.linkTargets.has(target)) return false;
    this.linkTargets.add(target);
    return [join(link, '..'), this.root.path].every(
      (above) => pathWithin(target, realPathOrUndefined(above) ?? above) === undefined,
    );
  }
}

function folderEntry(name: string, isDirectory: boolean): FolderEntry {
  return { name, isDirectory: () => isDirectory, isFile: () => !isDirectory, isSymbolicLink: () => false };
}
