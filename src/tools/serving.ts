import { toolHints } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import type { PartLimits } from '../disclosure/parts.js';
import type { AskedSkills } from '../hosts/asked.js';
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
