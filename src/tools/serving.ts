import { toolHints } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { isOffered } from '../disclosure/offered.js';
import type { PartLimits } from '../disclosure/parts.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import type { AskedSkills } from '../hosts/asked.js';
import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import type { Host } from '../workspace/host.js';
import { MAX_RESULT_TOKENS } from './results.js';

/** Whom the tools serve: any model, or that of a host that `connect` has set up. */
export interface Serving {
  /** As it was on starting. */
  readonly context: DisclosureContext;
  /** Absent for a bare server, and in the library. */
  readonly host?: Host;
  /** For one call. A host's hooks see skills that were added since the start, so its server must too. */
  current(): Promise<DisclosureContext>;
  limits(clientName?: string): PartLimits;
  /** Absent where the model may load any skill by name. */
  readonly asked?: AskedSkills;
}

export function bareServing(opened: DisclosureContext): Serving {
  const context = { ...opened, hints: toolHints(opened.hints) };
  return { context, current: async () => context, limits: () => ({ tokens: MAX_RESULT_TOKENS }) };
}

/** A connected host's model gets a hidden skill only once the user or a manifest has asked for it. */
export function requireAllowed(item: Entry, address: string, snapshot: Snapshot, { asked }: Serving): Entry {
  if (!asked || isOffered(item, snapshot) || asked.has(item.id)) return item;
  throw new SkillfoldError('FORBIDDEN_PATH', `${item.id} is a skill that only the user may start`, {
    hint: `If it is needed, ask them to type /${address} or $${address}.`,
  });
}
