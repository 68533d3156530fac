import { SkillfoldError } from './errors.js';

/** For an argument that a caller without types may have got wrong. */
export function checkChoice<Choice extends string>(written: string, choices: readonly Choice[], noun: string): Choice {
  const choice = choices.find((known) => known === written);
  if (choice !== undefined) return choice;
  throw new SkillfoldError('USAGE', `"${written}" is not a ${noun}`, { hint: `Use one of ${choices.join(', ')}.` });
}
