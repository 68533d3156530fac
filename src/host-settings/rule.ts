import { basename } from 'node:path';
import type { Diagnostic } from '../errors/diagnostics.js';
import type { Guard } from '../fs/guard.js';

/** One line of a host's settings that switches skills on or off. */
export interface SkillRule {
  /** `name` is a skill's name or id, with `*` for any text. `path` is its SKILL.md or its folder. */
  readonly by: 'name' | 'path' | 'plugin';
  readonly value: string;
  readonly state: 'on' | 'name-only' | 'off';
}

export interface OptOuts {
  /** The rules of each host that has any. Among one host's, the last that matches decides. */
  readonly hosts: readonly (readonly SkillRule[])[];
  readonly diagnostics: readonly Diagnostic[];
}

/** A project's host settings may be links to the user's own of that name, of which only the switches are read. */
export function settingsGuard(path: string, project: Guard): Guard {
  return project.named(path).alsoReading((realPath) => basename(realPath) === basename(path));
}
