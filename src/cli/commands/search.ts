import { describeSkills } from '../../disclosure/catalog-formats.js';
import { toItem } from '../../items/item.js';
import { DEFAULT_LIMIT, search } from '../../search/search.js';
import { plural } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { open } from '../open.js';
import { withProgress } from '../progress.js';
import { readStdin } from '../stdin.js';

/** Indexing fewer skills than this is over before anyone wonders. */
const LONG_BUILD_SKILLS = 1000;

export default defineCommand({
  args: ['QUERY...'],
  flags: { limit: { value: 'N', numeric: true, help: `The most skills to give (default ${DEFAULT_LIMIT})` } },
  about: 'Any text is a query, from one word to a whole task; - reads it from stdin. Nothing is loaded.',
  examples: ['search postgres migration', 'search "c++" --limit 3', 'search - < task.md'],
  async run({ args: [words], flags, options, terminal }) {
    const query = words.length === 1 && words[0] === '-' ? await readStdin() : words.join(' ');
    const { snapshot } = await open({ options, terminal });
    const entries = await withProgress(terminal.err, (show) =>
      search(snapshot, query, flags, {
        onProgress(done, total) {
          show(done, total, 'Indexing skills');
          if (done === 0 && total >= LONG_BUILD_SKILLS && !terminal.err.isTerminal) {
            terminal.err.print(`Indexing ${plural(total, 'skill')} for search.`);
          }
        },
        onTrouble: ({ message }) => terminal.warn(`the search index is being built afresh: ${message}`),
      }),
    );
    return {
      json: () => ({ items: entries.map(toItem) }),
      text() {
        if (entries.length === 0)
          terminal.err.print('No skill matches. Try other words, or see them all with `skillfold list`.');
        return describeSkills(snapshot, entries);
      },
    };
  },
});
