import type { Diagnostic } from '../errors/diagnostics.js';
import { errorAt } from '../errors/diagnostics.js';
import { didYouMean, suggester } from '../errors/near-names.js';
import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import { plural } from '../util/wording.js';
import type { Sequence, Step } from './definition.js';
import { DONE, END } from './formats/step-controls.js';
import { stepsCalled } from './step-names.js';

const DEFAULT_MAX_ROUNDS = 3;

/** One way in which a step can end. */
export interface StepOutcome {
  readonly name: string;
  /** The step's name as the workflow writes it. */
  readonly target: string;
  /** `end` finishes the run. Undefined when the target names no step, or several. */
  readonly to: Step | typeof END | undefined;
  /** Whether it leads to this step or an earlier one. */
  readonly goesBack: boolean;
}

/** The default comes first. A step that declares only ways back also has `done`, which goes on as usual. */
export function outcomesOf(sequence: Sequence, step: Step): StepOutcome[] {
  const { steps } = sequence;
  const declared = Object.entries(step.controls.next ?? {}).map(([name, target]): StepOutcome => {
    const [found, ...others] = stepsCalled(target, steps);
    const to = found ? (others.length === 0 ? found : undefined) : target.toLowerCase() === END ? END : undefined;
    return { name, target, to, goesBack: typeof to === 'object' && steps.indexOf(to) <= steps.indexOf(step) };
  });
  if (declared.length === 0 || declared.some(({ goesBack }) => !goesBack)) {
    const isDefault = ({ name }: StepOutcome): boolean => name === step.controls.default;
    return [...declared.filter(isDefault), ...declared.filter((outcome) => !isDefault(outcome))];
  }
  // A step whose own `done` leads back, as a fix does to its review, has no other way on.
  if (declared.some(({ name }) => name === DONE)) return declared;
  const [following] = sequence.waysAfter(step).next;
  return [{ name: DONE, target: following?.id ?? END, to: following ?? END, goesBack: false }, ...declared];
}

/** An outcome is called by its name, or by the step that it leads to. With no name, this gives the default, if any. */
export function outcomeCalled(written: string | undefined, sequence: Sequence, step: Step): StepOutcome | undefined {
  const outcomes = outcomesOf(sequence, step);
  if (written === undefined)
    return outcomes.length === 1 ? outcomes[0] : outcomes.find(({ name }) => name === (step.controls.default ?? DONE));
  const steps = stepsCalled(written, sequence.steps);
  return (
    outcomes.find(({ name }) => name.toLowerCase() === written.trim().toLowerCase()) ??
    outcomes.find(({ to }) => typeof to === 'object' && steps.includes(to))
  );
}

export function maxRoundsOf({ controls }: Step): number {
  return controls.maxRounds ?? DEFAULT_MAX_ROUNDS;
}

/** Throws if the outcome leads nowhere, or would start a round too many. */
export function checkOutcome(
  step: Step,
  { name, target, to, goesBack }: StepOutcome,
  round: number,
  output: string,
): void {
  if (to === undefined) {
    const hint = `Give a step's number, name or title there, or "${END}".`;
    throw fileError('INVALID_FILE', leadsNowhere(name, target), { path: step.path, line: step.line, hint });
  }
  if (!goesBack || round < maxRoundsOf(step)) return;
  throw new SkillfoldError(
    'LIMIT_EXCEEDED',
    `step ${step.id} has had its ${plural(maxRoundsOf(step), 'round')}, and cannot send the work back again`,
    {
      hint: `Stop, and tell the user what still fails. They can take another outcome, or allow more rounds by lowering skillfold.rounds in ${output}.`,
      path: output,
    },
  );
}

/** Outcomes that cannot be taken as they are written. */
export function brokenOutcomes(sequence: Sequence, step: Step): Diagnostic[] {
  const outcomes = outcomesOf(sequence, step);
  const suggest = suggester(() => sequence.steps.map(({ slug, id }) => slug || id));
  const problem = (message: string, hint: string): Diagnostic =>
    errorAt(step.path, { code: 'broken-step-link', message, hint, line: step.line });
  const lacksDefault =
    step.controls.default !== undefined && !outcomes.some(({ name }) => name === step.controls.default);
  return [
    ...outcomes
      .filter(({ to }) => to === undefined)
      .map(({ name, target }) =>
        problem(
          leadsNowhere(name, target),
          didYouMean(suggest(target), `Give a step's number, name or title, or "${END}".`),
        ),
      ),
    ...(lacksDefault
      ? [problem(`the default ${step.controls.default} is not an outcome`, 'Add it under "next:".')]
      : []),
  ];
}

function leadsNowhere(name: string, target: string): string {
  return `the outcome ${name} leads to ${target}, which is not exactly one step`;
}
