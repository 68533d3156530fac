import { StampRecorder } from '../../cache/stamps.js';
import { itemKey } from '../../items/item.js';
import { type Scan, scanRoot } from '../../items/scan.js';
import { rootsOfSource } from '../../registry/source-roots.js';
import type { SourceConfig } from '../../sources/config.js';
import type { SourceSpec } from '../../sources/spec.js';
import type { SyncRun } from '../pipeline/sync-run.js';

// A folder is read in place, so there is nothing to fetch or lock.

export function scanFolder({ scope, workspace }: SyncRun, config: SourceConfig, spec: SourceSpec): Scan[] {
  return rootsOfSource(scope, config, spec).map((root) => scanRoot(root, workspace.guard, new StampRecorder()));
}

export function idsInFolder(run: SyncRun, config: SourceConfig, spec: SourceSpec): string[] {
  const entries = scanFolder(run, config, spec).flatMap((scan) => scan.entries);
  return [...new Map(entries.map((entry) => [itemKey(entry), entry.id])).values()].sort();
}
