import { basename, dirname, join, sep } from 'node:path';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { decodeText } from '../fs/decode.js';
import { isIgnoredBeside, usersIgnoreFiles } from '../fs/git-ignore.js';
import { followLinks, isWithin, realPathOrUndefined } from '../fs/paths.js';
import { isKeyFile } from '../fs/secret-names.js';
import type { Entry } from '../items/item.js';
import { SKILL_FILE } from '../items/kinds.js';
import { isOwnState } from '../items/layout.js';
import { KEY_PATTERNS } from '../text/keys.js';
import type { Workspace } from '../workspace/workspace.js';

// What must not reach a site, which anyone may read and which keeps every version.

/** Why an item that was found in the folder is not one of its own. Undefined where it is. */
export function whyWithheld({ path }: Entry, folder: string, workspace: Workspace): string | undefined {
  const real = realPathOrUndefined(path) ?? path;
  const top = realPathOrUndefined(folder) ?? folder;
  if (!isWithin(top, real) && !workspace.guard.holds(real)) return `was not published, since it is a link to ${real}`;
  const isState = (way: string): boolean =>
    way.split(sep).some((name, at, names) => isOwnState(names[at - 1] ?? '', name));
  if (isState(real) && !isState(top)) return 'was not published, since it is a link to a synced copy or a backup';
  return isWithheld(path, join(folder, SKILL_FILE), workspace)
    ? 'was not published, since git ignores it or it is named like a key'
    : undefined;
}

/** Whether a file, or the one that it is a link to, is named like a key or is ignored by git while `mainFile` is not. */
export function isWithheld(path: string, mainFile: string, { home, variables }: Workspace): boolean {
  const usersRules = usersIgnoreFiles(home, variables.XDG_CONFIG_HOME || undefined);
  const isPrivate = (file: string, main: string): boolean => isKeyFile(file) || isIgnoredBeside(main, file, usersRules);
  const real = followLinks(path) ?? path;
  return (
    isPrivate(path, mainFile) ||
    (real !== path && isPrivate(real, join(followLinks(dirname(mainFile)) ?? '', basename(mainFile))))
  );
}

/** Documentation is full of sample keys, so these are named and not refused. The key itself is never printed. */
export function keyWarnings(path: string, bytes: Buffer): Diagnostic[] {
  const text = decodeText(bytes)?.text ?? '';
  return Object.entries(KEY_PATTERNS).flatMap(([kind, pattern]) => {
    const match = pattern.exec(text);
    if (!match) return [];
    return warningAt(path, {
      code: 'possible-key',
      message: `has what looks like ${kind}, and is published with it`,
      hint: 'If it is real, do not serve the site: remove the key, and publish to an empty folder.',
      line: text.slice(0, match.index).split('\n').length,
    });
  });
}
