import { SkillfoldError } from '../errors/skillfold-error.js';
import type { SourceContents } from '../sync/commands/offer.js';
import { groupBy } from '../util/collections.js';
import { escapeTerminal } from '../util/escape.js';
import { shorten } from '../util/wording.js';
import { usageError } from './arguments.js';
import type { Terminal } from './terminal.js';

/** Asks which items to take, and gives them as entries for `only`. */
export async function pickItems(offered: () => Promise<SourceContents>, { out, isJson }: Terminal): Promise<string[]> {
  if (!process.stdin.isTTY || !out.isTerminal || isJson)
    throw usageError('--pick needs a terminal', 'add', 'Use --list, and then --only.');
  const { items, plugins } = await offered();
  const { autocompleteMultiselect, isCancel } = await import('@clack/prompts');
  const namesakes = groupBy(items, ({ name }) => name);
  const options = [
    ...items.map(({ id, name, kind, description }) => ({
      value: namesakes.get(name)?.length === 1 ? name : id,
      label: escapeTerminal(kind === 'skill' ? id : `${id} (${kind})`),
      hint: escapeTerminal(shorten(description, 200)),
    })),
    ...plugins.map((name) => ({ value: name, label: escapeTerminal(`${name} (plugin in another repository)`) })),
  ];
  const chosen =
    options.length > 0 ? await autocompleteMultiselect({ message: 'Which items?', options, required: true }) : [];
  if (isCancel(chosen)) throw new SkillfoldError('USAGE', 'nothing was chosen', { hint: 'Nothing was changed.' });
  return chosen;
}
