import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { isTemporaryName, writeAtomically } from '../fs/atomic-write.js';
import type { Guard } from '../fs/guard.js';
import { isFile, namesIn } from '../fs/paths.js';
import { pathProblem } from '../fs/portable-path.js';
import { readText } from '../fs/read-file.js';
import { printJson } from '../util/wording.js';
import type { Scope } from '../workspace/scopes.js';
import { isSpecName } from './item.js';
import { type Kind, mainFileFor, ruleOf } from './kinds.js';
import { EVALS_FOLDER } from './layout.js';
import { STARTER_REQUESTS, STARTER_REQUESTS_FILE } from './starters.js';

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
  if (existsSync(main) || !isUnfinished(place, guard)) {
    throw new SkillfoldError('ALREADY_EXISTS', `${place} already exists`, {
      hint: 'Edit it, or choose another name.',
      path: place,
    });
  }
  // The main file goes last, since it is what makes the item exist.
  if (kind === 'skill') writeAtomically(join(place, STARTER_REQUESTS_FILE), printJson(STARTER_REQUESTS), guard);
  writeAtomically(main, starter.text(name, scalar), guard, { replaces: null });
  return main;
}

function isUnfinished(folder: string, guard: Guard): boolean {
  const others = (path: string, own: string): string[] =>
    namesIn(path).filter((name) => name !== own && !isTemporaryName(name));
  const requests = join(folder, STARTER_REQUESTS_FILE);
  const isUntouched = !isFile(requests) || readText(requests, guard).text === printJson(STARTER_REQUESTS);
  return (
    isUntouched && others(folder, EVALS_FOLDER).length + others(dirname(requests), basename(requests)).length === 0
  );
}
