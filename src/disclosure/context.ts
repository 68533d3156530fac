import type { Entry } from '../items/item.js';
import { openSnapshotFor } from '../registry/open-for-load.js';
import { openSnapshot } from '../registry/open-snapshot.js';
import type { RootOptions } from '../registry/roots.js';
import type { Snapshot } from '../registry/snapshot.js';
import type { UsageEvent } from '../usage/log.js';
import { recordUsage } from '../usage/record-usage.js';
import type { LocationOptions } from '../workspace/environment.js';
import { openWorkspace } from '../workspace/workspace.js';
import { type CommandHints, shellHints } from './command-hints.js';
import type { LedgerView } from './ledger.js';

/** What every disclosure is made from. */
export interface DisclosureContext {
  readonly snapshot: Snapshot;
  readonly hints: CommandHints;
  /** Leaves out an agent's project context, which measuring must neither wait for nor index. */
  readonly withoutProject?: boolean;
  /** The caller is a model, whose files must not get it text from outside the project and the registry. */
  readonly isConfined?: boolean;
  /** Keeps it out of the usage record, as for a later part of one text. */
  readonly isUncounted?: boolean;
  /** Present in a session. */
  readonly ledger?: LedgerView;
  /** Aborted when the caller no longer wants the answer. Nothing is written after that. */
  readonly signal?: AbortSignal;
}

export interface RegistryOptions extends LocationOptions, RootOptions {
  /** `false` leaves out the user tier and the user's settings. */
  readonly user?: boolean;
}

/** With `skills`, it is good for loading those alone, and opens quickly in a library of any size. */
export async function openDisclosureContext(
  options: RegistryOptions,
  skills?: readonly string[],
): Promise<DisclosureContext> {
  const workspace = await openWorkspace(options);
  const snapshot = await (skills ? openSnapshotFor(workspace, options, skills) : openSnapshot(workspace, options));
  return { snapshot, hints: shellHints({ repeatsDirs: (options.dirs?.length ?? 0) > 0 }) };
}

export function countUse(
  { snapshot, isUncounted }: DisclosureContext,
  event: UsageEvent,
  entries: readonly Pick<Entry, 'id'>[],
): void {
  if (!isUncounted)
    recordUsage(
      snapshot.workspace,
      event,
      entries.map(({ id }) => id),
    );
}
