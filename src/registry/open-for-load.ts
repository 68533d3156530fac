import { join } from 'node:path';
import { isEntry, isFile, isLink } from '../fs/paths.js';
import { isSpecName } from '../items/item.js';
import { ruleOf, SKILL_FILE } from '../items/kinds.js';
import { MANIFESTS } from '../items/layout.js';
import type { Root } from '../items/root.js';
import { unique } from '../util/collections.js';
import type { Workspace } from '../workspace/workspace.js';
import { openSnapshot } from './open-snapshot.js';
import type { RootOptions } from './roots.js';
import { cachedScanBytes } from './scan-cache.js';
import type { Snapshot } from './snapshot.js';

/** Below this, about 3,000 skills, checking them all is quicker than loading the parser for one. */
const MIN_SCAN_BYTES = 1.25 * 2 ** 20;

/**
 * A snapshot that is good for loading these names and for nothing else. In a large folder of skills, a skill that has no
 * plugin and lies in the folder of its name wins whatever the others there say, and over all later roots. So only that
 * folder and the earlier roots are checked. Any other case gets the whole snapshot.
 */
export async function openSnapshotFor(
  workspace: Workspace,
  options: RootOptions,
  names: readonly string[],
): Promise<Snapshot> {
  let narrowed: Root | undefined;
  const narrow = (roots: readonly Root[]): readonly Root[] => {
    const at = names.every(isSpecName) ? roots.findIndex((root) => isLargeAndHas(root, names, workspace)) : -1;
    const root = roots[at];
    narrowed = root && { ...root, folders: unique(names).sort() };
    return narrowed ? [...roots.slice(0, at), narrowed] : roots;
  };
  const snapshot = await openSnapshot(workspace, options, narrow);
  const isSettled = (name: string): boolean => {
    const lookup = snapshot.names('skill').lookUp(name);
    const entry = lookup.outcome === 'found' ? lookup.entry : undefined;
    return entry?.id === name && entry.path === join(narrowed?.path ?? '', name, SKILL_FILE);
  };
  return narrowed === undefined || names.every(isSettled) ? snapshot : openSnapshot(workspace, options);
}

function isLargeAndHas(root: Root, names: readonly string[], workspace: Workspace): boolean {
  const has = (name: string): boolean => {
    const folder = join(root.path, name);
    // A link may lose to a skill of its name elsewhere in the root.
    const isOwn = !isLink(folder) && !isLink(join(folder, SKILL_FILE));
    return isOwn && isFile(join(folder, SKILL_FILE));
  };
  return (
    root.holds === 'skill' &&
    root.plugin === undefined &&
    cachedScanBytes(root, workspace) >= MIN_SCAN_BYTES &&
    names.every(has) &&
    // With a `skills` folder or a manifest, the root is a bundle, whose rules are others.
    ![ruleOf('skill').folder, ...MANIFESTS].some((name) => isEntry(join(root.path, name)))
  );
}
