import { narrow, unique } from '../util/collections.js';
import { allSteps, type Sequence, type Step, type Workflow } from './definition.js';
import { outcomesOf } from './outcomes.js';
import type { RunState } from './run-state.js';
import { type CompletedStep, stepsCalled } from './step-names.js';

/** A step, and the sequence that it belongs to. */
export interface Place {
  readonly sequence: Sequence;
  readonly step: Step;
}

export interface Position {
  /** Undefined at the end, and while a choice is open. */
  readonly current: Place | undefined;
  /** The steps that could be the current one. Empty at the end. */
  readonly options: readonly Place[];
}

/**
 * Works out a run's position from `stepsCompleted`, the only state that BMAD's own workflows write. `current_step` only
 * says which branch was taken, where there are several.
 */
export function positionOf(workflow: Workflow, state: RunState): Position {
  const sequences = sequencesFor(workflow, state);
  const [led] = sequences.flatMap((sequence) => placeByOutcome(sequence, state) ?? []);
  if (led) return led;
  const ways = sequences.map((sequence) => {
    const completed = lastCompleted(sequence, state.completed);
    const found =
      completed.length > 0 ? completed.map((step) => sequence.transitionsFrom(step)) : [sequence.transitionsFrom()];
    const places = (steps: readonly Step[]): Place[] => unique(steps).map((step) => ({ sequence, step }));
    const isOver = state.currentStep === null && found.some(({ next }) => next.length === 0);
    return {
      next: isOver ? [] : places(found.flatMap(({ next }) => next)),
      detours: places(found.flatMap(({ detours }) => detours)),
    };
  });
  const next = ways.flatMap((way) => way.next);
  const options = [...next, ...ways.flatMap((way) => way.detours)];
  const named = options.filter(({ step }) => step.id === state.currentStep);
  const current = [named, next].find(({ length }) => length === 1)?.[0];
  return { current, options: current || next.length > 0 ? options : [] };
}

/** The position where it follows from an outcome or a gate, and not from the order of the steps. */
function placeByOutcome(sequence: Sequence, { completed, currentStep, record }: RunState): Position | undefined {
  const { steps } = sequence;
  const at = (step: Step): Position => ({ current: { sequence, step }, options: [{ sequence, step }] });
  const [last] = lastCompleted(sequence, completed);
  const named = steps.find(({ id }) => id === currentStep);
  const outcomes = last ? outcomesOf(sequence, last) : [];
  // An agent may enter its own step as completed. The run stays there until its needs and its outcome are checked.
  if (last && last === named && last.controls.needs) return at(last);
  if (last && outcomes.length > 0) {
    if (currentStep === null) return { current: undefined, options: [] };

    return at(named && steps.indexOf(named) > steps.indexOf(last) ? named : last);
  }
  const isLedBackTo = (step: Step): boolean =>
    steps.some((from) => record?.rounds?.[from.id] && outcomesOf(sequence, from).some(({ to }) => to === step));
  return named && (!last || steps.indexOf(named) > steps.indexOf(last)) && isLedBackTo(named) ? at(named) : undefined;
}

/** Finds the places that a name refers to. A sequence's name, with or without `steps`, matches all its places. */
export function placesCalled(written: string, places: readonly Place[]): Place[] {
  const words = written.split(/[/\\]/).filter((word) => word !== '' && word !== '.');
  const inSequence = places.filter(({ sequence }) => words.some((word) => isCalled(sequence, word)));
  if (inSequence.length > 0 && words.length === 1) return inSequence;
  const among = inSequence.length > 0 ? inSequence : places;
  // Names are read against the whole sequence, so that `2` never means 02b where there is a plain 02.
  return among.filter(({ sequence, step }) => stepsCalled(written, sequence.steps).includes(step));
}

/** Names that tell these places apart. */
export function labelsOf(places: readonly Place[]): string[] {
  const isOneSequence = places.every(({ sequence }) => sequence === places[0]?.sequence);
  return places.map(({ sequence, step }) => (isOneSequence ? step.id : `${sequence.name}/${step.id}`));
}

/** Entries that name no step of the workflow. */
export function strayEntries(workflow: Workflow, completed: readonly CompletedStep[]): CompletedStep[] {
  const steps = allSteps(workflow);
  return completed.filter((entry) => stepsCalled(entry, steps).length === 0);
}

/**
 * A document started by BMAD does not record its sequence, so infer it from the entries or a key like `research_type`.
 */
function sequencesFor({ sequences }: Workflow, { record, completed, data }: RunState): readonly Sequence[] {
  const hints = Object.entries(data).flatMap(([key, value]) => (/(?:type|mode)$/i.test(key) ? String(value) : []));
  const tests: ((sequence: Sequence) => boolean)[] = [
    ({ name }) => name === record?.sequence,
    ({ steps }) => completed.slice(-1).every((entry) => stepsCalled(entry, steps).length > 0),
    (sequence) => completed.length > 0 && hints.some((hint) => isCalled(sequence, hint)),
  ];
  return narrow(sequences, tests);
}

/** The furthest completed step, since steps may be skipped. There are several if an entry fits several alternatives. */
function lastCompleted(sequence: Sequence, completed: readonly CompletedStep[]): Step[] {
  const rank = ([step]: readonly Step[]): number => (step ? sequence.steps.indexOf(step) : -1);
  const furthest = completed
    .map((entry) => stepsCalled(entry, sequence.steps))
    .reduce((best, steps) => (rank(steps) > rank(best) ? steps : best), []);
  return furthest.filter((step) => !furthest.some((other) => sequence.transitionsFrom(other).next.includes(step)));
}

function isCalled({ name }: Sequence, word: string): boolean {
  return name !== '.' && [name, name.replace(/^steps?[-_]|[-_]steps?$/, '')].includes(word.toLowerCase());
}

/** The place that a name means, if that is the last one completed. */
export function lastPlaceCalled(name: string, workflow: Workflow, state: RunState): Place | undefined {
  const places = sequencesFor(workflow, state).flatMap((sequence) =>
    lastCompleted(sequence, state.completed).map((step) => ({ sequence, step })),
  );
  return placesCalled(name, places)[0];
}

/** The valid values of `next`, if there is a choice. */
export function choicesAt({ current, options }: Position): string[] {
  if (!current) return options.length > 1 ? labelsOf(options) : [];
  const outcomes = outcomesOf(current.sequence, current.step).map(({ name }) => name);
  if (outcomes.length > 0) return outcomes.length > 1 ? outcomes : [];
  const { next, detours } = current.sequence.transitionsFrom(current.step);
  return next.length > 1 || detours.length > 0 ? [...next, ...detours].map(({ id }) => id) : [];
}

/** The steps that can follow a place directly. */
export function stepsAfter({ sequence, step }: Place): readonly Step[] {
  const outcomes = outcomesOf(sequence, step);
  if (outcomes.length === 0) return sequence.transitionsFrom(step).next;
  return unique(outcomes.flatMap(({ to }) => (typeof to === 'object' && to !== step ? to : [])));
}

/** What stays completed when work goes back to a place. Its step and all later ones must be done again. */
export function entriesBefore(
  { sequence: { steps }, step }: Place,
  completed: readonly CompletedStep[],
): CompletedStep[] {
  const again = steps.slice(steps.indexOf(step));
  return completed.filter((entry) => !stepsCalled(entry, steps).some((named) => again.includes(named)));
}
