import { groupBy } from '../core/collections.js';
import { type Diagnostic, warningAt } from '../core/diagnostics.js';
import type { Sequence } from './definition.js';

export function duplicateNumbers({ steps }: Sequence): Diagnostic[] {
  const numbered = steps.filter(({ number }) => number !== undefined);
  return [...groupBy(numbered, ({ number, letter }) => `${number}${letter}`).values()].flatMap(([first, ...others]) =>
    others.map(({ path }) =>
      warningAt(path, {
        code: 'duplicate-step',
        message: `has the same number as ${first?.id}`,
        hint: 'Renumber one, or give both a letter if they are alternatives.',
      }),
    ),
  );
}
