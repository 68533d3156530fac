import { describeSkills } from '../../disclosure/catalog-formats.js';
import { DEFAULT_LIMIT, search, toScoredItem } from '../../search/search.js';
import { defineCommand } from '../command.js';
import { withIndexing } from '../indexing.js';
import { open } from '../open.js';
import { textOrStdin } from '../stdin.js';

export default defineCommand({
  args: ['QUERY...'],
  flags: { limit: { value: 'N', numeric: true, help: `The most skills to give (default ${DEFAULT_LIMIT})` } },
  about: 'Any text is a query, from one word to a whole task; - reads it from stdin. Nothing is loaded.',
  examples: ['search postgres migration', 'search "c++" --limit 3', 'search - < task.md'],
  async run({ args: [words], flags, options, terminal }) {
    const query = await textOrStdin(words);
    const { snapshot } = await open({ options, terminal });
    const matches = await withIndexing(terminal, (listeners) => search(snapshot, query, flags, listeners));
    const entries = matches.map(({ entry }) => entry);
    return {
      json: () => ({ items: matches.map(toScoredItem) }),
      text() {
        if (entries.length === 0)
          terminal.err.print('No skill matches. Try other words, or see them all with `skillfold list`.');
        return describeSkills(snapshot, entries);
      },
    };
  },
});
