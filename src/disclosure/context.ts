import type { Snapshot } from '../registry/snapshot.js';
import type { HowTo } from './how-to.js';
import type { Ledger } from './ledger.js';

/** What every disclosure is made from. */
export interface DisclosureContext {
  readonly snapshot: Snapshot;
  readonly howTo: HowTo;
  /** Leaves out an agent's project context, which measuring must neither wait for nor index. */
  readonly withoutProject?: boolean;
  /** The caller is a model, whose files must not get it text from outside the project and the registry. */
  readonly isConfined?: boolean;
  /** Present in a session. */
  readonly ledger?: Ledger;
}
