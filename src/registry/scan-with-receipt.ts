import { join } from 'node:path';
import type { StampRecorder } from '../cache/stamps.js';
import type { Limits } from '../errors/limits.js';
import type { Root } from '../items/root.js';
import { type Scan, scanRoot } from '../items/scan.js';
import { readReceipt } from '../sources/receipt.js';
import { unique } from '../util/collections.js';

/** Scans a root. The links and mirrors of a synced source are not on the disk, so their names come from its receipt. */
export function scanWithReceipt(root: Root, limits: Limits, recorder: StampRecorder, earlier?: Scan): Scan {
  const scan = scanRoot(root, limits, recorder, earlier);
  if (!root.installed) return scan;
  const { folder, receipt } = root.installed;
  recorder.observe(receipt);
  const locked = new Map(readReceipt(receipt)?.installed.items.map((item) => [join(folder, item.path), item]));
  const entries = scan.entries.map((entry) => {
    const more = locked.get(entry.path)?.aliases;
    return more ? { ...entry, aliases: unique([...entry.aliases, ...more]) } : entry;
  });
  return { ...scan, entries };
}
