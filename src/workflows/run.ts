import type { DisclosureContext } from '../disclosure/context.js';
import { type Disclosure, discloseWith } from '../disclosure/disclosure.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { oneLine, paragraphs } from '../util/wording.js';
import type { Track } from '../workspace/track.js';
import type { Step, Workflow } from './definition.js';
import { referenceTo } from './find-workflow.js';
import { END } from './formats/step-controls.js';
import { handoffFor, heldError } from './needs.js';
import { checkOutcome, outcomeCalled, outcomesOf, startsRound } from './outcomes.js';
import {
  choicesAt,
  entriesBefore,
  labelsOf,
  lastPlaceCalled,
  type Place,
  type Position,
  placesCalled,
  positionOf,
} from './position.js';
import type { OutputFile, RunRecord, RunState } from './run-state.js';
import { describeRun } from './run-status.js';
import { duplicateNumbers, hasChanged, runWarnings } from './run-warnings.js';
import { type CompletedStep, entryFor, stepsCalled } from './step-names.js';
import { StepText } from './step-text.js';

/** A run's position, and the text to show the model. */
export interface WorkflowStep extends Disclosure {
  readonly workflow: string;
  /** The step file's name, or its `n` in a YAML workflow. Null once finished, and while a choice is open. */
  readonly step: string | null;
  /** The entries exactly as they appear in the output file. */
  readonly stepsCompleted: readonly CompletedStep[];
  readonly finished: boolean;
  /** The valid values of `next` for the coming `done`, if there is a choice. */
  readonly choices: readonly string[];
  /** The agent that this step activates. */
  readonly agent: string | null;
  /** How often each step has sent work back. */
  readonly rounds: Readonly<Record<string, number>>;
  /** Whether the workflow's files have changed since the run last advanced. */
  readonly changed: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

/** A validated change of position that has not been saved yet. */
interface Move {
  readonly completes?: Place;
  /** The step that starts another round. Unless it is completed too, the steps from `to` on are undone. */
  readonly sentBackBy?: Step;
  readonly to: Place | undefined;
}

/** One workflow and its output file, for the length of one command. */
export class Run {
  private state: RunState;
  private position: Position;
  private readonly text: StepText;
  private readonly changed: boolean;
  private readonly warnings: readonly Diagnostic[];
  private readonly track: Track | undefined;
  private readonly variables: RunRecord['variables'];
  private readonly handoff: string | undefined;

  constructor(
    private readonly context: DisclosureContext,
    private readonly workflow: Workflow,
    private readonly output: OutputFile,
    private readonly file: string,
    { track, variables = {} }: Pick<RunRecord, 'track' | 'variables'> = {},
  ) {
    this.state = output.state;
    this.position = positionOf(workflow, this.state);
    const stored = this.state.record?.variables;
    this.variables = Object.keys(variables).length > 0 ? { ...stored, ...variables } : stored;
    this.handoff = this.state.record?.handoff ?? handoffFor(workflow, output.path, context.snapshot.workspace);
    this.text = new StepText(context, workflow, file, output.path, {
      variables: this.variables,
      handoff: this.handoff,
    });
    this.changed = hasChanged(workflow, this.state);
    this.warnings = runWarnings(workflow, this.state, output.path);
    this.track = track ?? this.state.record?.track;
  }

  async start(next: string | undefined): Promise<WorkflowStep> {
    const to = next === undefined ? this.position.current : this.choose(this.position.options, next);
    const isResuming = this.state.completed.length > 0 && this.position.options.length > 0;
    const resume = isResuming ? (to ?? this.position.options[0])?.sequence.resume : undefined;
    const opening = [
      this.position.options.length > 0 && this.text.instructions(),
      !this.output.exists && 'This run is new: its output file has only just been made, so there is nothing to resume.',
      resume && `${await this.text.step(resume)}\n\nThat was for picking the work up again. The current step follows.`,
    ];
    return this.move({ to }, paragraphs(opening));
  }

  async step(asked: string | undefined): Promise<WorkflowStep> {
    const { current } = this.position;
    if (asked !== undefined && !this.isCurrent(asked)) throw this.wrongStep(`${asked} is not the current step`);
    // Save the position when showing this step, so that the next `done` completes it.
    return this.isBehind ? this.move({ to: current }) : this.result(await this.describe(current));
  }

  status(): WorkflowStep {
    return this.result(`${this.workflow.id}, in ${this.file}\n${describeRun(this.position, this.state, this.text)}`);
  }

  async done(asked: string | undefined, next: string | undefined): Promise<WorkflowStep> {
    const { current, options } = this.position;
    const isRepeat = asked !== undefined && !this.isCurrent(asked);
    if (isRepeat && !this.isCompleted(asked) && !this.hasSentBack(asked, next))
      throw this.wrongStep(`${asked} is not the current step`);
    const amended = isRepeat && next !== undefined && this.isCompleted(asked) ? this.amendment(asked, next) : undefined;
    if (amended) return this.take(amended, next);
    if (options.length === 0) return this.move({ to: undefined });
    if (!current) return this.move({ to: this.choose(options, next) });
    // The step is in stepsCompleted already, so all that is left is to give the one after it.
    if (this.isBehind && (isRepeat || asked === undefined))
      return this.move({ to: next ? this.choose(options, next) : current });
    if (isRepeat)
      return this.result(
        paragraphs([`That step (${asked}) was completed before, so none was skipped.`, await this.describe(current)]),
      );
    return this.take(current, next);
  }

  /** Ends a step, with its outcome if it declares any. */
  private take(place: Place, next: string | undefined): Promise<WorkflowStep> {
    const { sequence, step } = place;
    const candidates = outcomesOf(sequence, step).map(({ name }) => name);
    if (candidates.length === 0) return this.move({ completes: place, to: this.nextPlace(place, next) });
    const outcome = outcomeCalled(next, sequence, step);
    if (!outcome)
      throw next === undefined ? this.openChoice(candidates) : this.wrongStep(`${next} cannot come next`, candidates);
    checkOutcome(sequence, step, outcome, this.roundOf(step), this.output.path);
    const to = typeof outcome.to === 'object' ? { sequence, step: outcome.to } : undefined;
    if (!startsRound(sequence, step, outcome)) return this.move({ completes: place, to });
    const reason = `Step ${step.id} sent the work back (${oneLine(outcome.name)}). See the output file for what must change.`;
    return this.move(
      { completes: outcome.goesBack ? undefined : place, sentBackBy: step, to },
      candidates.length > 1 ? reason : '',
    );
  }

  /**
   * The last completed step may still send the work back, as when a gate fails after its approval. Undefined where the
   * call only repeats an earlier one.
   */
  private amendment(name: string, next: string): Place | undefined {
    const last = lastPlaceCalled(name, this.workflow, this.state);
    const [named] = this.workflow.sequences.flatMap((sequence) =>
      stepsCalled(name, sequence.steps).map((step) => ({ sequence, step })),
    );
    const place = last ?? named;
    if (!place || outcomesOf(place.sequence, place.step).length === 0) return undefined;
    const outcome = outcomeCalled(next, place.sequence, place.step);
    const isBack = outcome !== undefined && startsRound(place.sequence, place.step, outcome);
    if (outcome && (last ? outcome.to === (this.position.current?.step ?? END) : !isBack)) return undefined;
    if (last && isBack) return last;
    throw this.wrongStep(`${name} has already ended in another way`);
  }

  private nextPlace({ sequence, step }: Place, next: string | undefined): Place | undefined {
    const ways = sequence.transitionsFrom(step);
    const places = (steps: readonly Step[]): Place[] => steps.map((to) => ({ sequence, step: to }));
    return next === undefined && ways.next.length <= 1
      ? places(ways.next)[0]
      : this.choose(places([...ways.next, ...ways.detours]), next);
  }

  /**
   * Whether `current_step` lags behind `stepsCompleted`. BMAD's steps tell the agent to add them to that list itself,
   * before it has seen the next step.
   */
  private get isBehind(): boolean {
    const { currentStep } = this.state;
    return currentStep !== undefined && currentStep !== (this.position.current?.step.id ?? null);
  }

  private isCurrent(name: string): boolean {
    const { current } = this.position;
    return current !== undefined && stepsCalled(name, current.sequence.steps).includes(current.step);
  }

  private isCompleted(name: string): boolean {
    return this.workflow.sequences.some(({ steps }) => {
      const completed = this.state.completed.flatMap((entry) => stepsCalled(entry, steps));
      return stepsCalled(name, steps).some((step) => completed.includes(step));
    });
  }

  /** Whether this very call was made before, and sent the work back to where the run now stands. */
  private hasSentBack(name: string, next: string | undefined): boolean {
    const { current } = this.position;
    const [step] = current ? stepsCalled(name, current.sequence.steps) : [];
    if (!current || !step || this.roundOf(step) === 1) return false;
    return outcomeCalled(next, current.sequence, step)?.to === current.step;
  }

  private get rounds(): Readonly<Record<string, number>> {
    return this.state.record?.rounds ?? {};
  }

  private roundOf({ id }: Step): number {
    return 1 + (Object.hasOwn(this.rounds, id) ? (this.rounds[id] ?? 0) : 0);
  }

  private choose(options: readonly Place[], next: string | undefined): Place {
    const matches = next === undefined ? options : placesCalled(next, options);
    if (matches[0] && matches.length === 1) return matches[0];
    const candidates = labelsOf(matches.length > 0 ? matches : options);
    if (matches.length === 0) throw this.wrongStep(`${next} cannot come next`, candidates);
    throw this.openChoice(candidates);
  }

  private openChoice(candidates: readonly string[]): SkillfoldError {
    return new SkillfoldError('AMBIGUOUS', `${this.workflow.id} can go on in ${candidates.length} ways`, {
      hint: `Use ${this.context.hints.completeStep(this.file, this.position.current?.step.id, 'STEP')}, with one of: ${candidates.join(', ')}.`,
      candidates,
    });
  }

  private wrongStep(problem: string, candidates: readonly string[] = []): SkillfoldError {
    const { current, options } = this.position;
    const where = current
      ? `the run is at ${current.step.id}`
      : options.length > 0
        ? 'a choice is open'
        : 'the run is finished';
    const hint =
      candidates.length > 0
        ? `What can come next: ${candidates.join(', ')}.`
        : 'Steps are given one at a time, in order.';
    return new SkillfoldError('WRONG_STEP', `${problem}: ${where}`, { hint, candidates, path: this.output.path });
  }

  /** Renders the text before saving, so that a step which fails to render leaves the run where it was. */
  private async move({ completes, sentBackBy, to }: Move, opening = ''): Promise<WorkflowStep> {
    const { workflow, state } = this;
    // A gate may have failed since its step was given.
    if (completes && !sentBackBy) this.requireNeeds(completes.step);
    const rounds = sentBackBy && { ...this.rounds, [sentBackBy.id]: this.roundOf(sentBackBy) };
    const isAgain = sentBackBy !== undefined && sentBackBy === to?.step;
    const text = paragraphs([opening, await this.describe(to, completes ? [] : this.position.options, isAgain)]);
    const record = {
      ...referenceTo(this.context.snapshot, workflow),
      digest: completes ? workflow.digest : (state.record?.digest ?? workflow.digest),
      sequence: (workflow.sequences.length > 1 && to?.sequence.name) || state.record?.sequence,
      track: this.track,
      variables: this.variables,
      handoff: this.handoff,
      rounds: rounds ?? state.record?.rounds,
    };
    const like = (models: readonly CompletedStep[]): CompletedStep | undefined =>
      completes && entryFor(completes.step, completes.sequence, models);
    const { lastStep } = state.data;
    this.state = this.output.save({
      completes: completes && this.isEntered(completes) ? undefined : like(state.completed),
      keeps: sentBackBy && to && !completes ? entriesBefore(to, state.completed) : undefined,
      lastStep: like(typeof lastStep === 'string' && lastStep ? [lastStep] : []),
      currentStep: to?.step.id ?? null,
      record,
    });
    this.position = positionOf(workflow, this.state);
    return this.result(text);
  }

  /** Whether the agent has itself entered a step with outcomes or needs in stepsCompleted. */
  private isEntered({ sequence, step }: Place): boolean {
    const last = this.state.completed.at(-1);
    return (
      (step.controls.next ?? step.controls.needs) !== undefined &&
      last !== undefined &&
      stepsCalled(last, sequence.steps).includes(step)
    );
  }

  private requireNeeds(step: Step): void {
    const hold = this.text.holdOn(step);
    if (hold) throw heldError(hold, this.context.hints, this.output.path);
  }

  private async describe(place: Place | undefined, options = this.position.options, isAgain = false): Promise<string> {
    if (!place)
      return options.length > 0
        ? this.text.choice(options)
        : `${this.workflow.id} is finished. Its output is ${this.file}.`;
    const track = this.track ?? this.context.snapshot.workspace.settings.track;
    this.requireNeeds(place.step);
    const round = this.roundOf(place.step) + (isAgain ? 1 : 0);
    const text = paragraphs([await this.text.step(place.step, track), this.text.guidance(place, round)]);
    this.context.snapshot.requireCurrent();
    return text;
  }

  private result(text: string): WorkflowStep {
    const { current, options } = this.position;

    const notice = this.changed && `Note: ${this.workflow.id} has changed since this run last moved.`;
    return discloseWith(paragraphs([notice, text]), {
      workflow: this.workflow.id,
      step: current?.step.id ?? null,
      stepsCompleted: this.state.completed,
      finished: options.length === 0,
      choices: choicesAt(this.position),
      agent: current?.step.controls.agent ?? null,
      rounds: this.rounds,
      changed: this.changed,
      diagnostics: [...this.warnings, ...(current ? duplicateNumbers(current.sequence) : []), ...this.text.diagnostics],
    });
  }
}
