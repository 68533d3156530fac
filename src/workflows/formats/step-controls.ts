import * as z from 'zod';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { errorAt, warningAt } from '../../errors/diagnostics.js';
import { didYouMean, suggester } from '../../errors/near-names.js';
import type { Field } from '../../text/frontmatter/fields.js';
import { text, textList } from '../../text/schemas.js';
import type { StepControls } from '../definition.js';

/** The target that finishes a run. */
export const END = 'end';
/** The outcome of a step that has only one way forward. */
export const DONE = 'done';

const target = text.nullable().transform((written) => written ?? END);
const name = text.pipe(z.string().trim().min(1));

/** Each control's schema, and what to write instead of a value that fails it. */
const CONTROLS = {
  next: [
    z.union([z.record(z.string(), target), text.transform((only) => ({ [DONE]: only }))]),
    'outcomes and their steps, as in {rejected: build, approved: ship}',
  ],
  default: [name, 'one of the outcomes'],
  maxRounds: [text.transform(Number).pipe(z.int().min(1)), 'a whole number, 1 or more'],
  agent: [name, "an agent's name"],
  needs: [textList, 'a list, as in [gate-1]'],
  handoff: [name, "a hand-off's name"],
} as const satisfies { [Key in keyof StepControls]-?: readonly [z.ZodType<StepControls[Key]>, string] };

export const CONTROL_KEYS = Object.keys(CONTROLS) as readonly (keyof StepControls)[];

/** A control that is malformed is left out, since these keys once meant nothing and such a workflow must still run. */
export function readControls(
  path: string,
  fields: readonly Field[],
): { controls: StepControls; diagnostics: Diagnostic[] } {
  const controls: Record<string, unknown> = {};
  const diagnostics: Diagnostic[] = [];
  for (const { key, value, line } of fields) {
    const known = CONTROL_KEYS.find((control) => control === key);
    if (known === undefined || value === null) continue;
    const [schema, expected] = CONTROLS[known];
    const result = schema.safeParse(value);
    if (result.success) controls[known] = result.data;
    else
      diagnostics.push(
        errorAt(path, { code: 'step-key', message: `"${key}" was ignored`, hint: `Give ${expected}.`, line }),
      );
  }
  return { controls, diagnostics };
}

/** A key that Skillfold does not act on can still be a `{variable}`, so only those that no text uses are reported. */
export function unknownKeys(
  path: string,
  fields: readonly Field[],
  known: readonly string[],
  variables: ReadonlySet<string>,
): Diagnostic[] {
  const suggest = suggester(() => known);
  return fields
    .filter(({ key }) => !known.includes(key) && !variables.has(key))
    .map(({ key, line }) =>
      warningAt(path, {
        code: 'unknown-key',
        message: `"${key}" has no effect`,
        hint: didYouMean(
          suggest(key),
          `Remove it, or say it in the instructions. The keys here are ${known.join(', ')}.`,
        ),
        line,
      }),
    );
}

export function variablesIn(texts: readonly string[]): Set<string> {
  return new Set(texts.flatMap((written) => written.match(/(?<=\{)[\w-]{1,64}(?=\})/g) ?? []));
}
