import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { isTemporaryName, writeAtomically } from '../fs/atomic-write.js';
import { namesIn } from '../fs/paths.js';
import { pathProblem } from '../fs/portable-path.js';
import type { Scope } from '../workspace/scopes.js';
import { isSpecName } from './item.js';
import { type Kind, mainFileFor, ruleOf } from './kinds.js';

/** Writes a new item to start from, and gives the path of its main file. Never overwrites. */
export function scaffoldItem({ itemsFolder, guard }: Scope, kind: Kind, name: string): string {
  if (!isSpecName(name) || pathProblem(name) !== undefined) {
    throw new SkillfoldError('USAGE', `"${name}" is not a valid name`, {
      hint: 'Use up to 64 lower-case letters, digits and single hyphens, as in code-review, and no name that Windows reserves.',
    });
  }
  // Quoted where other tools' YAML would take it for a number or a boolean.
  const scalar = /^(?:\d|(?:true|false|null|yes|no|on|off)$)/.test(name) ? `"${name}"` : name;
  const { starter, ownsFolder } = ruleOf(kind);
  const main = join(itemsFolder, mainFileFor(kind, name, starter.extension));
  const place = ownsFolder(main) ? dirname(main) : main;
  // A full disk or a kill may have left the folder of an earlier try.
  if (existsSync(main) || !namesIn(place).every(isTemporaryName)) {
    throw new SkillfoldError('ALREADY_EXISTS', `${place} already exists`, {
      hint: 'Edit it, or choose another name.',
      path: place,
    });
  }
  writeAtomically(main, starter.text(name, scalar), guard, { replaces: null });
  return main;
}
