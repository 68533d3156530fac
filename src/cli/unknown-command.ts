import { didYouMean, nearNames } from '../errors/near-names.js';
import type { SkillfoldError } from '../errors/skillfold-error.js';
import { usageError } from './arguments.js';
import type { CommandTable } from './command.js';

/** What other tools call our commands. They are suggested and never run, since each differs a little. */
const SYNONYMS: Readonly<Record<string, string>> = {
  sync: 'update upgrade up pull fetch refresh bump',
  install: 'i ci restore',
  add: 'get download import a',
  remove: 'uninstall rm delete del un',
  list: 'ls installed',
  search: 'find query grep lookup',
  load: 'show cat view use run',
  resolve: 'info which where why',
  new: 'create scaffold generate make',
  lint: 'validate',
  audit: 'scan inspect review',
  connect: 'link setup export configure',
  disconnect: 'unlink',
  stats: 'usage report cost size',
  publish: 'release pack push',
  eject: 'fork edit patch',
  disable: 'hide off',
  mcp: 'serve server',
  'cache prune': 'clean prune gc',
  '--version': 'version',
};

export function unknownCommand(typed: string, commands: CommandTable): SkillfoldError {
  const word = typed.toLowerCase();
  const meant = Object.keys(SYNONYMS).filter((command) => SYNONYMS[command]?.split(' ').includes(word));
  const near = meant.length > 0 ? meant : nearNames(typed, commands.keys());
  return usageError(`unknown command "${typed}"`, '', didYouMean(near, ''));
}
