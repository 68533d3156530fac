import { dirname } from 'node:path';
import * as z from 'zod';
import { DEFAULT_LIMITS } from '../errors/limits.js';
import { writeAtomically } from '../fs/atomic-write.js';
import type { Guard } from '../fs/guard.js';
import { readJsonFile } from '../text/data-file.js';
import { printJson } from '../util/wording.js';
import type { InstallLayout } from './install-layout.js';
import { type Content, contentSchema, plainContent } from './lock.js';

const RECEIPT_VERSION = 1;

/**
 * What Skillfold put in a source's folder. The lock cannot say that, since git changes it without a sync;
 * and only by knowing it can a user's edit be told from an older version.
 */
export interface Receipt {
  readonly installed: Content;
  /** While a swap is under way, the folder holds either this or the other. */
  readonly incoming?: Content;
  /** The edited files that a merge has carried over. */
  readonly merged?: readonly string[];
}

const receiptSchema = z.object({
  receiptVersion: z.literal(RECEIPT_VERSION),
  installed: contentSchema,
  incoming: contentSchema.optional(),
  merged: z.array(z.string()).optional(),
});

/** Without a readable receipt, more files count as edits, and edits are never overwritten. */
export function readReceipt(path: string, guard: Guard): Receipt | undefined {
  try {
    return readJsonFile(path, receiptSchema, guard.withLimits(DEFAULT_LIMITS));
  } catch {
    return undefined;
  }
}

export function installedContent(layout: InstallLayout, name: string): Content | undefined {
  return readReceipt(layout.receipt(name), layout.guard)?.installed;
}

export function writeReceipt(path: string, { installed, incoming, merged }: Receipt, guard: Guard): void {
  const receipt = {
    receiptVersion: RECEIPT_VERSION,
    installed: plainContent(installed),
    incoming: incoming && plainContent(incoming),
    merged: merged?.length ? merged : undefined,
  };
  writeAtomically(path, printJson(receipt), guard.within(dirname(path)));
}
