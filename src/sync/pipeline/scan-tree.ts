import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StampRecorder } from '../../cache/stamps.js';
import type { Diagnostic } from '../../errors/diagnostics.js';
import type { Limits } from '../../errors/limits.js';
import { systemCode } from '../../errors/skillfold-error.js';
import { pathWithin } from '../../fs/paths.js';
import { leavesFolder } from '../../fs/portable-path.js';
import type { Entry } from '../../items/item.js';
import { type Scan, scanRoot } from '../../items/scan.js';
import { rootsOfSource } from '../../registry/source-roots.js';
import type { SourceConfig } from '../../sources/config.js';
import type { SourceSpec } from '../../sources/spec.js';
import type { Store, Tree } from '../store/store.js';

const MAY_DESCRIBE_ITEM =
  /(?:^|\/)(?:skill\.md|\.claude-plugin\/[^/]+\.json)$|(?:^|\/)(?:agents|templates|workflows)\/.*\.(?:md|ya?ml)$/i;

/**
 * Finds the items in a tree by laying out the files that could describe one and scanning them, so that sync
 * and the registry can never disagree on what an item is. Paths come back relative to the tree.
 */
export function scanTree(tree: Tree, config: SourceConfig, spec: SourceSpec, store: Store, limits: Limits): Scan {
  const scratch = store.scratchPath();
  const copy = join(scratch, config.name);
  try {
    for (const [path, { sha256 }] of tree.files) {
      if (MAY_DESCRIBE_ITEM.test(path) && !leavesFolder(path)) layOut(join(copy, path), store.require(sha256));
    }
    const roots = rootsOfSource({ tier: 'project' }, config, spec, copy);
    for (const root of roots) mkdirSync(root.path, { recursive: true });
    const scans = roots.map((root) => scanRoot(root, limits, new StampRecorder()));
    const relative = (path: string): string => pathWithin(copy, path) ?? path;
    const entries = scans.flatMap((scan) => scan.entries);
    return {
      entries: entries.map(
        (entry): Entry => ({
          ...entry,
          path: relative(entry.path),
          bundleFolder: relative(entry.bundleFolder ?? copy),
        }),
      ),
      diagnostics: scans
        .flatMap((scan) => scan.diagnostics)
        .map((found): Diagnostic => ({ ...found, path: relative(found.path ?? copy) })),
      elsewhere: scans.flatMap((scan) => scan.elsewhere),
    };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** A name that this system cannot write is refused later, and only if it is wanted. */
function layOut(path: string, bytes: Buffer): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  } catch (error) {
    if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(systemCode(error) ?? '')) throw error;
  }
}
