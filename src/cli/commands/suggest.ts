import { suggest } from '../../search/suggest.js';
import { defineCommand, textOutcome } from '../command.js';
import { withIndexing } from '../indexing.js';
import { inSession, open } from '../open.js';
import { textOrStdin } from '../stdin.js';

export default defineCommand({
  args: ['TEXT...'],
  flags: { session: { value: 'ID', help: 'Leave out what this session was offered or has loaded' } },
  about: 'Gives at most three descriptions, or nothing at all; - reads the request from stdin. Nothing is loaded.',
  examples: ['suggest "review this pull request for real defects"', 'suggest - --session task-42 < prompt.txt'],
  async run({ args: [words], flags, options, terminal }) {
    const text = await textOrStdin(words);
    const context = await inSession(await open({ options, terminal }), flags.session);
    const result = await withIndexing(terminal, (listeners) => suggest(context, text, listeners));
    // A script or a hook must get nothing at all.
    if (result.text === '' && terminal.out.isTerminal && !terminal.isJson) terminal.err.print('No skill fits.');
    return textOutcome(result);
  },
});
