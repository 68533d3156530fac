import type { DisclosureContext } from './context.js';
import type { LedgerView } from './ledger.js';

// A sync may replace a source between any two reads. An answer that it overtakes is thrown away and made again.

const MAX_ATTEMPTS = 5;

/** Runs `work` on the sources as they are installed now, and again if it fails because they were replaced. */
export async function onCurrentSources<Result>(
  context: DisclosureContext,
  work: (context: DisclosureContext) => Result | Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    const snapshot = await context.snapshot.current();
    try {
      return await work({ ...context, snapshot });
    } catch (error) {
      if (snapshot.isCurrent || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** Gives an answer that comes from one version of each source. The ledger records only the one that is given. */
export function fromOneVersion<Result>(
  context: DisclosureContext,
  answer: (context: DisclosureContext) => Result | Promise<Result>,
): Promise<Result> {
  return onCurrentSources(context, async (current) => {
    const ledger = current.ledger && draftOf(current.ledger);
    const pending = answer({ ...current, ledger });
    // Waiting for what is ready would let a second load in this session start before the first is recorded.
    const result = pending instanceof Promise ? await pending : pending;
    current.snapshot.requireCurrent();
    ledger?.commit();
    return result;
  });
}

function draftOf(ledger: LedgerView): LedgerView & { commit(): void } {
  const records: Parameters<LedgerView['record']>[] = [];
  return {
    sessionId: ledger.sessionId,
    hasGiven: (id, text) => ledger.hasGiven(id, text),
    hasSeen: (id) => ledger.hasSeen(id),
    record: (...record) => void records.push(record),
    commit() {
      for (const record of records) ledger.record(...record);
    },
  };
}
