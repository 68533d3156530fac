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

function declaredOutcomes({ steps }: Sequence, step: Step): StepOutcome[] {
  return Object.entries(step.controls.next ?? {}).map(([name, target]): StepOutcome => {
    const [found, ...others] = stepsCalled(target, steps);
    const to = found ? (others.length === 0 ? found : undefined) : target.toLowerCase() === END ? END : undefined;
    return { name, target, to, goesBack: typeof to === 'object' && steps.indexOf(to) <= steps.indexOf(step) };
  });
}

/** The default comes first. A step that declares only ways back also has `done`, which goes on as usual. */
export function outcomesOf(sequence: Sequence, step: Step): StepOutcome[] {
  const declared = declaredOutcomes(sequence, step);
  // A `next` that names no step at all is a note for a reader, and the usual order holds.
  if (declared.every(({ to }) => to === undefined)) return [];
  if (declared.some(({ goesBack }) => !goesBack)) {
    const isDefault = ({ name }: StepOutcome): boolean => name === step.controls.default;
    return [...declared.filter(isDefault), ...declared.filter((outcome) => !isDefault(outcome))];
  }
  // A step whose own `done` leads back, as a fix does to its review, has no other way on.
  if (declared.some(({ name }) => name === DONE)) return declared;
  const [following] = sequence.transitionsFrom(step).next;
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

/** Whether an outcome leads to this step again: by going back, or through steps that have no choice but to return. */
export function startsRound(sequence: Sequence, step: Step, { to, goesBack }: StepOutcome): boolean {
  if (goesBack || typeof to !== 'object') return goesBack;
  const { steps } = sequence;
  for (let at: Step | undefined = to; at; ) {
    const [only, ...others]: StepOutcome[] = outcomesOf(sequence, at);
    if (others.length > 0 || (only && typeof only.to !== 'object')) return false;
    const following: Step | undefined = typeof only?.to === 'object' ? only.to : sequence.transitionsFrom(at).next[0];
    if (following && only?.goesBack) return steps.indexOf(following) <= steps.indexOf(step);
    at = following;
  }
  return false;
}

/** A step that can only go back takes the workflow's highest limit, so the limit is met at a step with a choice. */
export function maxRoundsOf(sequence: Sequence, step: Step): number {
  const own = ({ controls }: Step): number => controls.maxRounds ?? DEFAULT_MAX_ROUNDS;
  return step.controls.maxRounds === undefined && outcomesOf(sequence, step).length === 1
    ? Math.max(...sequence.steps.map(own))
    : own(step);
}

/** Throws if the outcome leads nowhere, or would start a round too many. */
export function checkOutcome(
  sequence: Sequence,
  step: Step,
  outcome: StepOutcome,
  round: number,
  output: string,
): void {
  const { name, target, to } = outcome;
  if (to === undefined) {
    const hint = `Give a step's number, name or title there, or "${END}".`;
    throw fileError('INVALID_FILE', leadsNowhere(name, target), { path: step.path, line: step.line, hint });
  }
  const most = maxRoundsOf(sequence, step);
  if (round < most || !startsRound(sequence, step, outcome)) return;
  throw new SkillfoldError(
    'LIMIT_EXCEEDED',
    `step ${step.id} has had its ${plural(most, 'round')}, and cannot send the work back again`,
    {
      hint: `Stop, and tell the user what still fails. They can take another outcome, or allow more rounds by lowering skillfold.rounds in ${output}.`,
      path: output,
    },
  );
}

/** Outcomes that cannot be taken as they are written. */
export function brokenOutcomes(sequence: Sequence, step: Step): Diagnostic[] {
  const outcomes = declaredOutcomes(sequence, step);
  const suggest = suggester(() => sequence.steps.map(({ slug, id }) => slug || id));
  const problem = (message: string, hint: string): Diagnostic =>
    errorAt(step.path, { code: 'broken-step-link', message, hint, line: step.line });
  const lacksDefault = step.controls.default !== undefined && !outcomeCalled(undefined, sequence, step);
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
