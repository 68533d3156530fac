import { basename, dirname, join } from 'node:path';
import { isWithin, realPathOrUndefined } from '../../fs/paths.js';
import { type Entry, folderOf } from '../../items/item.js';
import { SKILL_FILE } from '../../items/kinds.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { HOSTS } from '../../workspace/host-table.js';
import { type CopyMarker, readCopies, realSkillFilesIn } from '../copies.js';
import { hostPathsOf } from '../host-paths.js';

interface SkillsFolder {
  readonly path: string;
  readonly entries: ReadonlyMap<string, CopyMarker | undefined>;
  /** Where the SKILL.md of each entry really is. */
  readonly realPaths: ReadonlySet<string | undefined>;
}

/** The registry as Claude Code sees it by itself: one level of its own folders, the user's first, and its plugins. */
export class ClaudeView {
  private readonly user: SkillsFolder;
  private readonly projects: readonly SkillsFolder[];
  private readonly plugins: readonly string[];
  private readonly exported: ReadonlySet<string | undefined>;

  constructor(private readonly snapshot: Snapshot) {
    const { workspace, roots } = snapshot;
    const open = (path: string): SkillsFolder => ({
      path,
      entries: readCopies(path, workspace.guard.named(join(path, SKILL_FILE))),
      realPaths: realSkillFilesIn(path),
    });
    this.user = open(hostPathsOf('claude', workspace, 'user').skillsFolder);
    this.projects = workspace.projectFolders.map((folder) => open(join(folder, HOSTS.claude.projectFolder, 'skills')));
    this.plugins = roots
      .filter(({ plugin, source }) => plugin !== undefined && source === undefined)
      .map(({ path }) => path);
    this.exported = new Set(
      [this.user, ...this.projects].flatMap(({ entries }) => [...entries.values()].map((marker) => marker?.id)),
    );
  }

  /** Whether this very skill is in the host's own catalog. */
  lists(skill: Entry): boolean {
    if (this.isOverridden(skill)) return false;
    return (
      this.exported.has(skill.id) ||
      this.isInPlugin(skill) ||
      [this.user, ...this.projects].some((folder) => holds(folder, skill))
    );
  }

  /** Whether the host would give a user's skill for the name of this one, a project's. */
  isOverridden(skill: Entry): boolean {
    const name = basename(folderOf(skill));
    if (skill.tier !== 'project' || !this.user.entries.has(name) || holds(this.user, skill)) return false;
    const rivals = this.snapshot.names('skill').named(skill.name);
    const isMereCopy = rivals.some(
      (other) => other.id === skill.id && holds(this.user, other) && !this.snapshot.shadowedBy(skill).includes(other),
    );
    return !isMereCopy;
  }

  /** Whether the host puts this skill in the context of an agent that lists these names. */
  preloads(skill: Entry, names: readonly string[]): boolean {
    const isNamed = this.isInPlugin(skill) ? names.includes(skill.id) : names.includes(basename(folderOf(skill)));
    return isNamed && !skill.hidden && this.lists(skill);
  }

  /** Whether the host reads this agent's file itself. */
  runs({ path }: Pick<Entry, 'path'>): boolean {
    const folders = [this.user, ...this.projects].map((folder) => join(dirname(folder.path), 'agents'));
    return [...folders, ...this.plugins].some((folder) => isWithin(folder, path));
  }

  private isInPlugin({ path, tier }: Entry): boolean {
    return tier === 'user' && this.plugins.some((folder) => isWithin(folder, path));
  }
}

/** Directly, or by a link. */
function holds({ path, entries, realPaths }: SkillsFolder, skill: Entry): boolean {
  const folder = folderOf(skill);
  if (dirname(folder) === path) return entries.has(basename(folder));
  return realPaths.has(realPathOrUndefined(skill.path) ?? '');
}
