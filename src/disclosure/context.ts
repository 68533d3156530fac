import type { Snapshot } from '../registry/snapshot.js';
import type { HowTo } from './how-to.js';
import type { Ledger } from './ledger.js';

/** What every disclosure is made from. */
export interface DisclosureContext {
  readonly snapshot: Snapshot;
  readonly howTo: HowTo;
  /** Present in a session. */
  readonly ledger?: Ledger;
}
