import { join } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { removeEntry } from '../../fs/entries.js';
import { type RunFolder, WORK } from './run-folder.js';
import { statusOf } from './status.js';
import { headline } from './status-text.js';

/** Removes `_work/`, and gives the files that were in it. */
export async function clean(run: RunFolder): Promise<{ readonly removed: readonly string[] }> {
  return run.started().change(() => {
    const status = statusOf(run);
    if (status.nextPhase !== null) {
      const pending = status.gates.find((gate) => gate.status === 'pending');
      throw new SkillfoldError(
        'UNFINISHED',
        `${run.name} has not finished, so all of it is kept (${headline(status)})`,
        {
          hint: pending
            ? `Record a result for gate ${pending.gate} first.`
            : 'Finish the run first. If its last phase has been written, write that again with --final.',
        },
      );
    }
    const removed = run.filesIn(WORK);
    removeEntry(join(run.path, WORK), run.guard);
    return { removed };
  });
}
