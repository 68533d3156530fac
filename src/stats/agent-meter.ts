import { activate } from '../activation/activate.js';
import { openAgent } from '../activation/agent.js';
import { resolveDeclarations } from '../activation/declarations.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { Ledger, type LedgerEntry } from '../disclosure/ledger.js';
import type { Item } from '../items/item.js';
import { type Entry, toItem } from '../items/item.js';
import { sum } from '../util/collections.js';
import type { AgentStats, Levels } from './shapes.js';

/** Measures agents by activating them, so that the figures always match the real output. */
export class AgentMeter {
  private readonly l3ById: ReadonlyMap<string, number>;
  private readonly allOfL2: number;

  constructor(
    private readonly context: DisclosureContext,
    skills: readonly (Item & Levels)[],
  ) {
    this.l3ById = new Map(skills.map(({ id, l3 }) => [id, l3]));
    this.allOfL2 = sum(skills.map(({ l2 }) => l2));
  }

  async measure(agent: Entry): Promise<AgentStats> {
    const ledger = new Ledger(this.context.snapshot.workspace.cacheFolder);
    const { tokens, loaded, deferred, missing } = await activate(
      { ...this.context, ledger, withoutProject: true, isUncounted: true },
      agent,
      {
        allowMissing: true,
      },
    );
    const { snapshot } = this.context;
    const { required, optional, unresolved } = await resolveDeclarations(snapshot, await openAgent(snapshot, agent));
    const blocking = snapshot.workspace.settings.allowMissing ? [] : unresolved.filter(({ isRequired }) => isRequired);
    const spentOn = (kind: LedgerEntry['kind']): number =>
      sum(ledger.entries.filter((entry) => entry.kind === kind).map((entry) => entry.tokens));
    const [l1, l2] = [spentOn('catalog'), spentOn('skill')];
    // Computed as the remainder, so that it includes the blank lines between parts and the parts sum to the total.
    const instructions = Math.max(0, tokens - l1 - l2);
    return {
      ...toItem(agent),
      l1,
      l2,
      l3: sum(loaded.map((id) => this.l3ById.get(id) ?? 0)),
      instructions,
      activation: tokens,
      everything: instructions + this.allOfL2,
      loaded,
      deferred,
      missing,
      required: required.map(({ id }) => id),
      optional: optional.map(({ id }) => id),
      problems: blocking.map(({ error }) => error.message),
    };
  }
}
