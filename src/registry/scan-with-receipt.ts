import { join } from 'node:path';
import type { StampRecorder } from '../cache/stamps.js';
import type { Guard } from '../fs/guard.js';
import { pathWithin } from '../fs/paths.js';
import type { Root } from '../items/root.js';
import { type Scan, scanRoot } from '../items/scan.js';
import { readReceipt } from '../sources/receipt.js';
import { unique } from '../util/collections.js';

/** Scans a root. The links and mirrors of a synced source are not on the disk, so their names come from its receipt. */
export function scanWithReceipt(root: Root, guard: Guard, recorder: StampRecorder, earlier?: Scan): Scan {
  if (!root.installed) return scanRoot(root, guard, recorder, earlier);
  const { folder, receipt } = root.installed;
  recorder.observe(receipt);
  const items = readReceipt(receipt, guard.named(receipt))?.installed.items ?? [];
  const locked = new Map(items.map((item) => [join(folder, item.path), item]));
  // An agent that the lock pins stays one, even if its plugin's manifest does not list it.
  const agents = items.flatMap(
    ({ kind, path }) => (kind === 'agent' && pathWithin(root.path, join(folder, path))) || [],
  );
  const scan = scanRoot({ ...root, prefer: [...(root.prefer ?? []), ...agents] }, guard, recorder, earlier);
  const entries = scan.entries.map((entry) => {
    const more = locked.get(entry.path)?.aliases;
    return more ? { ...entry, aliases: unique([...entry.aliases, ...more]) } : entry;
  });
  return { ...scan, entries };
}
