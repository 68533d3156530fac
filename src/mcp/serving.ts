import { toolHints } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import type { PartLimits } from '../disclosure/parts.js';
import { AskedSkills } from '../hosts/asked.js';
import type { HostView } from '../hosts/view.js';
import { caughtUp } from '../registry/catch-up.js';
import type { Host } from '../workspace/host.js';
import { CLIENTS } from '../workspace/host-table.js';
import { reopenWorkspace } from '../workspace/workspace.js';
import { MAX_RESULT_TOKENS } from './results.js';

/** Two hosts cut a result at 2,000 lines. */
const MAX_RESULT_LINES = 1900;

/** Whom a server serves: any client, or a host that `connect` has set up. */
export interface Serving {
  /** As it was on starting. */
  readonly context: DisclosureContext;
  /** Absent for a bare server. */
  readonly host?: Host;
  /** For one call. A host's hooks see skills that were added since the start, so its server must too. */
  current(): Promise<DisclosureContext>;
  limits(clientName: string | undefined): PartLimits;
  /** Absent where the model may load any skill by name. */
  readonly asked?: AskedSkills;
}

export function bareServing(opened: DisclosureContext): Serving {
  const context = { ...opened, hints: toolHints(opened.hints) };
  return { context, current: async () => context, limits: () => ({ tokens: MAX_RESULT_TOKENS }) };
}

export function hostServing(view: HostView, opened: DisclosureContext): Serving {
  const { row, snapshot } = view;
  const context = { ...opened, hints: toolHints(opened.hints, row.toolPrefix) };
  return {
    context,
    host: row,
    current: async () => ({
      ...context,
      snapshot: await caughtUp(await snapshot.reopen(await reopenWorkspace(snapshot.workspace))),
    }),
    limits(clientName) {
      const client =
        Object.values(CLIENTS).find((other) => clientName !== undefined && other.clientName === clientName) ?? row;
      return { tokens: MAX_RESULT_TOKENS, bytes: client.maxResultBytes, lines: MAX_RESULT_LINES };
    },
    asked: new AskedSkills(view),
  };
}
