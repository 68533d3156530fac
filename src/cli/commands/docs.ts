import { queryDocs } from '../../providers/cadi-docs/query.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { defineCommand, textOutcome } from '../command.js';
import { printSomeWarnings } from '../warnings.js';

export default defineCommand({
  args: ['[REQUEST...]'],
  flags: {
    category: { value: 'CATEGORY', help: 'backend, frontend, feature or plan' },
    tags: { value: 'A,B', repeatable: true, help: 'Only documents with all these tags' },
    feature: { value: 'FEATURE', help: "Only this feature's documents" },
    'list-only': { help: 'Print a table, and load nothing' },
    budget: { value: 'N', numeric: true, help: 'List instead of loading past this many tokens (default 5000)' },
    yes: { short: 'y', help: 'Load the matches, however large' },
  },
  about: 'Any word of REQUEST may match a title, a tag or a summary. The index is .claude/project.db.',
  examples: ['docs --list-only', 'docs "api validation" --category backend', 'docs --tags api,rest --yes'],
  async run({ args: [words], flags, options, terminal }) {
    const docs = await queryDocs(await openWorkspace(options), {
      ...flags,
      request: words.join(' '),
      tags: flags.tags?.flatMap((list) => list.split(',')),
      listOnly: flags['list-only'],
      budget: flags.yes ? Number.POSITIVE_INFINITY : flags.budget,
    });
    printSomeWarnings(terminal, docs.diagnostics);
    return textOutcome(docs);
  },
});
