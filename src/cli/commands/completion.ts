import { usageError } from '../arguments.js';
import { defineCommand, textOutcome } from '../command.js';
import { complete } from '../complete.js';
import { COMPLETION_SCRIPTS } from '../completion-scripts.js';

export default defineCommand({
  args: ['bash|zsh|fish', '[WORD...]'],
  flags: {},
  about:
    'It completes commands, options and the names of skills and agents. Add `source <(skillfold completion bash)` to .bashrc, the same for zsh, or `skillfold completion fish | source` to config.fish. The script passes the WORDs.',
  examples: ['completion bash', 'completion zsh', 'completion fish'],
  async run({ args: [shell, words], commands }) {
    const script = COMPLETION_SCRIPTS.get(shell);
    if (script === undefined)
      throw usageError(`there is no completion for "${shell}"`, 'completion', 'Use bash, zsh or fish.');
    return textOutcome({ text: words.length > 0 ? (await complete(commands, words)).join('\n') : script });
  },
});
