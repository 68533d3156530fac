import { resolve } from 'node:path';
import { hashText } from '../cache/memo.js';
import { applyOptOuts, findOptOuts } from '../host-settings/opt-outs.js';
import type { OptOuts } from '../host-settings/rule.js';
import type { Root } from '../items/root.js';
import { debug } from '../util/debug.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';
import { disablerOf } from './disabled.js';
import type { RootOptions } from './roots.js';
import { findRoots, namedRoots } from './roots.js';
import type { CachedScan } from './scan-cache.js';
import { cachedScan } from './scan-cache.js';
import { Snapshot, withEntries } from './snapshot.js';
import { withSourceNamesKept } from './source-names.js';
import { installedIdentity } from './source-roots.js';

const MAX_SCAN_ATTEMPTS = 5;

export async function openSnapshot(
  workspace: Workspace,
  options: RootOptions,
  narrowing?: (roots: readonly Root[]) => readonly Root[],
): Promise<Snapshot> {
  for (let attempt = 1; ; attempt++) {
    const installed = installedIdentity(workspace);
    const { roots: all, diagnostics, withdrawn = [] } = await findRoots(workspace, options);
    const roots = narrowing?.(all) ?? all;
    const scans: CachedScan[] = [];
    for (const root of roots) {
      scans.push(await cachedScan(root, workspace));
      debug('%s tier: %d items in %s', root.tier, scans.at(-1)?.entries.length, root.path);
    }
    // A sync that swapped a source meanwhile may have left the scan with part of it.
    if (installed === installedIdentity(workspace) || attempt === MAX_SCAN_ATTEMPTS) {
      const optOuts = await findOptOuts(workspace);
      const others = optOuts.diagnostics.filter(({ path }) => !diagnostics.some((known) => known.path === path));
      const setup = [...workspace.diagnostics, ...diagnostics, ...others];
      return new Snapshot(
        workspace,
        roots,
        scans.map((scan) =>
          withholding(withOptOuts(withSourceNamesKept(scan, workspace), optOuts), withdrawn, workspace),
        ),
        setup,
        { reopen: (current) => openSnapshot(current, options), installed },
      );
    }
  }
}

function withOptOuts(scan: CachedScan, optOuts: OptOuts): CachedScan {
  if (optOuts.hosts.length === 0) return scan;
  const entries = scan.entries.map((entry) => applyOptOuts(entry, optOuts));
  return { ...scan, entries, revision: `${scan.revision} ${hashText(JSON.stringify(optOuts.hosts))}` };
}

/** Sets aside the items that are disabled, or that the lock no longer holds. */
function withholding(scan: CachedScan, withdrawn: readonly string[], workspace: Workspace): CachedScan {
  if (withdrawn.length === 0 && scopesOf(workspace).every(({ settings }) => !settings.disabled?.length)) return scan;
  const gone = new Set(withdrawn);
  const withheld = new Set(scan.entries.filter((entry) => gone.has(entry.path) || disablerOf(entry, workspace)));
  if (withheld.size === 0) return scan;
  return {
    ...withEntries(
      scan,
      scan.entries.filter((entry) => !withheld.has(entry)),
    ),
    withheld: [...withheld],
  };
}

/** These folders alone, with no tier around them. Given a `source` name, they are read as `add` would read them. */
export async function openFolders(
  workspace: Workspace,
  folders: readonly string[],
  source?: string,
): Promise<Snapshot> {
  const roots = folders
    .flatMap((folder) => namedRoots(resolve(workspace.cwd, folder)))
    .map((root) => ({ ...root, source }));
  return new Snapshot(workspace, roots, await Promise.all(roots.map((root) => cachedScan(root, workspace))), []);
}
