import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { Guard } from '../fs/guard.js';
import { isLink, namesIn, realPathOrUndefined } from '../fs/paths.js';
import { type Entry, folderOf } from '../items/item.js';
import { SKILL_FILE } from '../items/kinds.js';
import type { Snapshot } from '../registry/snapshot.js';
import { once } from '../util/collections.js';
import { EXPORT_MARKER } from '../workspace/well-known-names.js';
import { readCopies } from './export/copies.js';

/** One of the folders in which a host looks for skills. It is read only as far as a question needs. */
export class SkillsFolder {
  readonly names = once(() => new Set(namesIn(this.path)));
  /** Where the skills that it has through a link of any name really are. */
  private readonly linked = once(() => {
    const isMoved = realPathOrUndefined(this.path) !== this.path;
    const links = [...this.names()].map((name) => join(this.path, name)).filter((path) => isMoved || isLink(path));
    return new Set(links.flatMap((path) => realPathOrUndefined(join(path, SKILL_FILE)) ?? []));
  });
  /** The name of each exported copy, by its skill's id. */
  readonly exported = once(() => {
    const copies = existsSync(join(this.path, EXPORT_MARKER))
      ? [...readCopies(this.path, this.guard.named(join(this.path, SKILL_FILE)))]
      : [];
    return new Map(copies.flatMap(([name, marker]) => (marker ? [[marker.id, name]] : [])));
  });

  constructor(
    readonly path: string,
    private readonly guard: Guard,
    private readonly isRecursive = false,
  ) {}

  /** Whether this very file is there, directly or by a link. */
  holds(skill: Entry): boolean {
    if (this.names().size === 0) return false;
    if (skill.path.startsWith(this.path + sep) && (this.isRecursive || dirname(folderOf(skill)) === this.path))
      return !skill.isCommand;
    return this.linked().size > 0 && this.linked().has(realPathOrUndefined(skill.path) ?? '');
  }

  /** Whether it holds this skill, or another file with the same id and content. */
  holdsSame(skill: Entry, snapshot: Snapshot): boolean {
    if (this.holds(skill)) return true;
    const rivals = snapshot.names('skill').rivalsOf(skill);
    return rivals.some((other) => other !== skill && this.holds(other) && !snapshot.shadowedBy(skill).includes(other));
  }
}
