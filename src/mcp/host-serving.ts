import { toolHints } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { AskedSkills } from '../hosts/asked.js';
import type { HostView } from '../hosts/view.js';
import { installIfOutdated } from '../registry/catch-up.js';
import { MAX_RESULT_TOKENS } from '../tools/results.js';
import type { Serving } from '../tools/serving.js';
import { CLIENTS } from '../workspace/host-table.js';
import { reopenWorkspace } from '../workspace/workspace.js';

/** Two hosts cut a result at 2,000 lines. */
const MAX_RESULT_LINES = 1900;

export function hostServing(view: HostView, opened: DisclosureContext): Serving {
  const { row, snapshot } = view;
  const context = { ...opened, hints: toolHints(opened.hints, row.toolPrefix) };
  return {
    context,
    host: row,
    current: async () => ({
      ...context,
      snapshot: await installIfOutdated(await snapshot.reopen(await reopenWorkspace(snapshot.workspace))),
    }),
    limits(clientName) {
      const client =
        Object.values(CLIENTS).find((other) => clientName !== undefined && other.clientName === clientName) ?? row;
      return { tokens: MAX_RESULT_TOKENS, bytes: client.maxResultBytes, lines: MAX_RESULT_LINES };
    },
    asked: new AskedSkills(view),
  };
}
