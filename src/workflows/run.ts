import type { DisclosureContext } from '../disclosure/context.js';
import { type Disclosure, discloseWith } from '../disclosure/disclosure.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { paragraphs, plural } from '../util/wording.js';
import type { Track } from '../workspace/track.js';
import type { Step, Workflow } from './definition.js';
import { referenceTo } from './find-workflow.js';
import { labelsOf, type Place, type Position, placesCalled, positionOf } from './position.js';
import type { OutputFile, RunState } from './run-state.js';
import { duplicateNumbers, hasChanged, runWarnings } from './run-warnings.js';
import { type Completed, entryFor, stepsCalled } from './step-names.js';
import { StepText } from './step-text.js';

/** A run's position, and the text to show the model. */
export interface WorkflowStep extends Disclosure {
  readonly workflow: string;
  /** The step file's name, or its `n` in a YAML workflow. Null once finished, and while a choice is open. */
  readonly step: string | null;
  /** The entries exactly as they appear in the output file. */
  readonly stepsCompleted: readonly Completed[];
  readonly finished: boolean;
  /** The valid values of `next` for the coming `done`, if there is a choice. */
  readonly choices: readonly string[];
  /** Whether the workflow's files have changed since the run last advanced. */
  readonly changed: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

/** A validated change of position that has not been saved yet. */
interface Move {
  readonly completes?: Place;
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

  constructor(
    private readonly context: DisclosureContext,
    private readonly workflow: Workflow,
    private readonly output: OutputFile,
    private readonly file: string,
    track?: Track,
  ) {
    this.state = output.state;
    this.position = positionOf(workflow, this.state);
    this.text = new StepText(context, workflow, file, output.path);
    this.changed = hasChanged(workflow, this.state);
    this.warnings = runWarnings(workflow, this.state, output.path);
    this.track = track ?? this.state.record?.track;
  }

  start(next: string | undefined): WorkflowStep {
    const to = next === undefined ? this.position.current : this.choose(this.position.options, next);
    const isResuming = this.state.completed.length > 0 && this.position.options.length > 0;
    const resume = isResuming ? (to ?? this.position.options[0])?.sequence.resume : undefined;
    const opening = [
      this.position.options.length > 0 && this.text.instructions(),
      !this.output.exists && 'This run is new: its output file has only just been made, so there is nothing to resume.',
      resume && `${this.text.step(resume)}\n\nThat was for picking the work up again. The current step follows.`,
    ];
    return this.move({ to }, paragraphs(opening));
  }

  step(asked: string | undefined): WorkflowStep {
    const { current } = this.position;
    if (asked !== undefined && !this.isCurrent(asked)) throw this.wrongStep(`${asked} is not the current step`);
    // Save the position when showing this step, so that the next `done` completes it.
    return this.isBehind ? this.move({ to: current }) : this.result(this.describe(current));
  }

  status(): WorkflowStep {
    const { current, options } = this.position;
    const { completed } = this.state;
    const left = current ? current.sequence.steps.length - current.sequence.steps.indexOf(current.step) - 1 : 0;
    const title = current?.step.title ? ` (${current.step.title})` : '';
    const where = current
      ? `Current step: ${current.step.id}${title}, with ${left > 0 ? `up to ${plural(left, 'step')}` : 'none'} after it.`
      : options.length > 0
        ? this.text.choice(options)
        : 'Finished.';
    return this.result(`${this.workflow.id}, in ${this.file}\nCompleted: ${completed.join(', ') || 'none'}.\n${where}`);
  }

  done(asked: string | undefined, next: string | undefined): WorkflowStep {
    const { current, options } = this.position;
    const isRepeat = asked !== undefined && !this.isCurrent(asked);
    if (isRepeat && !this.isCompleted(asked)) throw this.wrongStep(`${asked} is not the current step`);
    if (options.length === 0) return this.move({ to: undefined });
    if (!current) return this.move({ to: this.choose(options, next) });
    // The step is in stepsCompleted already, so all that is left is to give the one after it.
    if (this.isBehind && (isRepeat || asked === undefined))
      return this.move({ to: next ? this.choose(options, next) : current });
    if (isRepeat)
      return this.result(
        paragraphs([`That step (${asked}) was completed before, so none was skipped.`, this.describe(current)]),
      );
    return this.move({ completes: current, to: this.nextPlace(current, next) });
  }

  private nextPlace({ sequence, step }: Place, next: string | undefined): Place | undefined {
    const ways = sequence.waysAfter(step);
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

  private choose(options: readonly Place[], next: string | undefined): Place {
    const matches = next === undefined ? options : placesCalled(next, options);
    if (matches[0] && matches.length === 1) return matches[0];
    const candidates = labelsOf(matches.length > 0 ? matches : options);
    if (matches.length === 0) throw this.wrongStep(`${next} cannot come next`, candidates);
    throw new SkillfoldError('AMBIGUOUS', `${this.workflow.id} can go on in ${candidates.length} ways`, {
      hint: `Use ${this.context.hints.completeStep(this.file, this.position.current?.step.id, true)}, with one of: ${candidates.join(', ')}.`,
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
  private move({ completes, to }: Move, opening = ''): WorkflowStep {
    const { workflow, state } = this;
    const text = paragraphs([opening, this.describe(to, completes ? [] : this.position.options)]);
    const record = {
      ...referenceTo(this.context.snapshot, workflow),
      digest: completes ? workflow.digest : (state.record?.digest ?? workflow.digest),
      sequence: (workflow.sequences.length > 1 && to?.sequence.name) || state.record?.sequence,
      track: this.track,
    };
    const like = (models: readonly Completed[]): Completed | undefined =>
      completes && entryFor(completes.step, completes.sequence, models);
    const { lastStep } = state.data;
    this.state = this.output.save({
      completes: like(state.completed),
      lastStep: like(typeof lastStep === 'string' && lastStep ? [lastStep] : []),
      currentStep: to?.step.id ?? null,
      record,
    });
    this.position = positionOf(workflow, this.state);
    return this.result(text);
  }

  private describe(place: Place | undefined, options = this.position.options): string {
    if (!place)
      return options.length > 0
        ? this.text.choice(options)
        : `${this.workflow.id} is finished. Its output is ${this.file}.`;
    const track = this.track ?? this.context.snapshot.workspace.settings.track;
    const text = paragraphs([this.text.step(place.step, track), this.text.guidance(place)]);
    this.context.snapshot.requireCurrent();
    return text;
  }

  private result(text: string): WorkflowStep {
    const { current, options } = this.position;
    const ways = current?.sequence.waysAfter(current.step);
    const choices = ways ? [...ways.next, ...ways.detours].map(({ id }) => id) : labelsOf(options);
    const notice = this.changed && `Note: ${this.workflow.id} has changed since this run last moved.`;
    return discloseWith(paragraphs([notice, text]), {
      workflow: this.workflow.id,
      step: current?.step.id ?? null,
      stepsCompleted: this.state.completed,
      finished: options.length === 0,
      choices: choices.length > 1 || ways?.detours.length ? choices : [],
      changed: this.changed,
      diagnostics: [...this.warnings, ...(current ? duplicateNumbers(current.sequence) : []), ...this.text.diagnostics],
    });
  }
}
