import type { IndexListeners } from '../search/with-index.js';
import { plural } from '../util/wording.js';
import { withProgress } from './progress.js';
import type { Terminal } from './terminal.js';

/** Indexing fewer skills than this is over before anyone wonders. */
const LONG_BUILD_SKILLS = 1000;

/** Shows the progress of building the search index, and warns when it had to be rebuilt. */
export function withIndexing<Result>(
  terminal: Terminal,
  work: (listeners: IndexListeners) => Promise<Result>,
): Promise<Result> {
  return withProgress(terminal.err, (show) =>
    work({
      onProgress(done, total) {
        show(done, total, 'Indexing skills');
        if (done === 0 && total >= LONG_BUILD_SKILLS && !terminal.err.isTerminal)
          terminal.err.print(`Indexing ${plural(total, 'skill')} for search.`);
      },
      onTrouble: ({ message }) => terminal.warn(`the search index is being built afresh: ${message}`),
    }),
  );
}
