import type { ActivateOptions, Activation } from '../activation/activate.js';
import { toolHints } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { type Disclosure, disclose } from '../disclosure/disclosure.js';
import { Ledger, type LedgerEntry } from '../disclosure/ledger.js';
import { sum } from '../util/collections.js';
import { createDiscloser, type Discloser } from './discloser.js';
import type { Tool } from './tools.js';
import { createTools } from './tools.js';

/** Runs a sub-agent, and resolves to its final message. */
export type SubAgentRunner = (child: Session, activation: Activation) => string | Promise<string>;

/** One model's context. It records what it has disclosed, and gives each skill only once. */
export interface Session extends Discloser {
  /** What was disclosed, in order. */
  readonly ledger: readonly LedgerEntry[];
  /** The total tokens of the ledger's entries. */
  readonly tokens: number;
  /** Activates `agent` in a session of its own. This one receives, and is charged for, only the final message. */
  delegate(agent: string, run: SubAgentRunner, options?: ActivateOptions): Promise<Disclosure>;
  /** The tools of the MCP server, on this session. From then on, its texts name these tools and no shell command for them. */
  tools(): Tool[];
  /** Forgets everything, as after the model's context was cleared or compacted. */
  reset(): void;
}

export function createSession(context: DisclosureContext, id?: string): Session {
  const ledger = new Ledger(context.snapshot.workspace.cacheFolder, id);
  const own = { ...context, ledger };
  return {
    ...createDiscloser(own),
    tools() {
      own.hints = toolHints(context.hints);
      return createTools(own);
    },
    get ledger() {
      return ledger.entries;
    },
    get tokens() {
      return sum(ledger.entries.map(({ tokens }) => tokens));
    },
    async delegate(agent, run, options) {
      const child = createSession({ ...context, hints: own.hints });
      const message = disclose(await run(child, await child.activate(agent, options)));
      ledger.record('message', agent, message);
      return message;
    },
    reset: () => ledger.clear(),
  };
}
