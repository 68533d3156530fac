import { dirname } from 'node:path';
import type { Activation } from '../activation/activate.js';
import { describeSkills } from '../disclosure/catalog-formats.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { frame } from '../disclosure/frame.js';
import { prepareSkills } from '../disclosure/load.js';
import { fillPlaceholders, placeholdersOf } from '../disclosure/placeholders.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { toPosix } from '../fs/paths.js';
import type { Entry } from '../items/item.js';
import type { Unresolved } from '../registry/resolve-names.js';
import { NameResolver, unresolvedAt } from '../registry/resolve-names.js';
import { oneLine, paragraphs } from '../util/wording.js';
import { loadingOf, type Track } from '../workspace/track.js';
import { readerOf, type Step, type Values, type Workflow } from './definition.js';
import { END } from './formats/step-controls.js';
import { describeHold, type Hold, holdOn } from './needs.js';
import type { StepOutcome } from './outcomes.js';
import { maxRoundsOf, outcomesOf, startsRound } from './outcomes.js';
import { labelsOf, type Place, stepsAfter } from './position.js';
import type { RunRecord } from './run-state.js';
import { Variables } from './variables.js';

/** Words the parts of one run for a model. */
export class StepText {
  private readonly variables: Variables;
  private readonly problems: Diagnostic[] = [];

  constructor(
    private readonly context: DisclosureContext,
    private readonly workflow: Workflow,
    /** As the caller named it. */
    private readonly file: string,
    outputPath: string,
    private readonly record: Pick<RunRecord, 'variables' | 'handoff'>,
  ) {
    const given = { outputFile: toPosix(outputPath) };
    this.variables = new Variables(
      workflow.path,
      workflow.values,
      readerOf(workflow, context.snapshot.workspace),
      given,
      record.variables,
    );
  }

  get diagnostics(): Diagnostic[] {
    return [...this.variables.diagnostics, ...this.problems];
  }

  instructions(): string {
    const { id, instructions, path } = this.workflow;
    const place = `Workflow folder: ${oneLine(dirname(path))}`;
    return frame('workflow_instructions', id, paragraphs([this.fill(instructions), place]));
  }

  async step(step: Step, track?: Track): Promise<string> {
    if (step.failure) throw step.failure;
    const agent = await this.agent(step, track);
    return paragraphs([
      agent?.text,
      frame('workflow_step', step.id, this.fill(step.body, step.values)),
      ...this.skills(step, track, agent?.loaded ?? []),
    ]);
  }

  holdOn(step: Step): Hold | undefined {
    const fill = (text: string): string => this.variables.fill(text, step.values);
    return holdOn(this.context.snapshot.workspace, step, this.record.handoff ?? '', fill);
  }

  /** What to do when the step is done. */
  guidance(place: Place, round: number): string {
    const holds = stepsAfter(place).flatMap((step) => this.holdOn(step) ?? []);
    return [this.waysOn(place, round), ...holds.map((hold) => `Note: ${describeHold(hold)}`)].join('\n');
  }

  private waysOn({ sequence, step }: Place, round: number): string {
    const outcomes = outcomesOf(sequence, step);
    const placeholder = outcomes.length > 0 ? 'OUTCOME' : 'STEP';
    const done = (choose: boolean): string =>
      this.context.hints.completeStep(this.file, step.id, choose ? placeholder : undefined);
    const opening = (choose: boolean): string =>
      `The output file is ${oneLine(this.file)}; keep the keys in its frontmatter, even if you fill it from a template. Do only this step, and open no other step file. When it is complete, use ${done(choose)}.`;
    if (outcomes.length === 1) return opening(false);
    if (outcomes.length > 1) {
      const lines = outcomes.map((outcome) => `- ${oneLine(outcome.name)}: ${describeOutcome(outcome)}`);
      const bound = outcomes.some((outcome) => startsRound(sequence, step, outcome))
        ? [
            `This is round ${round} of at most ${maxRoundsOf(sequence, step)}. Before you send work back, write in the output file what must change.`,
          ]
        : [];
      return [opening(true), 'OUTCOME is one of:', ...lines, ...bound].join('\n');
    }
    const { next, detours } = sequence.transitionsFrom(step);
    const list = (steps: readonly Step[]): string => this.list(steps.map((other) => ({ sequence, step: other })));
    return [
      opening(next.length > 1),
      ...(next.length > 1 ? [`STEP is one of:\n${list([...next, ...detours])}`] : []),
      ...(next.length <= 1 && detours.length > 0
        ? [`To take another way, use ${done(true)} with:\n${list(detours)}`]
        : []),
    ].join('\n');
  }

  choice(options: readonly Place[]): string {
    return `Choose how to go on, with ${this.context.hints.completeStep(this.file, undefined, 'STEP')}. STEP is one of:\n${this.list(options)}`;
  }

  private list(places: readonly Place[]): string {
    const labels = labelsOf(places);
    return places.map(({ step }, index) => `- ${labels[index]}${step.title && `: ${oneLine(step.title)}`}`).join('\n');
  }

  private fill(text: string, own?: Values): string {
    const values = placeholdersOf(this.context.snapshot.workspace, this.workflow);
    return fillPlaceholders(this.variables.fill(text, own), values);
  }

  /** An agent that is missing is named in the text, as a skill is. It is found only by name, never by a path. */
  private async agent(step: Step, track: Track | undefined): Promise<Pick<Activation, 'text' | 'loaded'> | undefined> {
    if (step.controls.agent === undefined) return undefined;
    const resolver = new NameResolver(this.context.snapshot, this.workflow.plugin);
    const [entry] = resolver.resolveAll('agent', [step.controls.agent], true);
    if (!entry) return { text: this.reportMissing(step, resolver.unresolved), loaded: [] };
    const { activate } = await import('../activation/activate.js');
    const options = { track, variables: this.record.variables, allowMissing: true, force: true };
    const { text, loaded, diagnostics } = await activate(this.context, entry, options);
    this.problems.push(...diagnostics);
    return { text: `For this step, work as the agent ${entry.id}.\n\n${text}`, loaded };
  }

  private reportMissing(step: Step, unresolved: readonly Unresolved[]): string {
    for (const problem of unresolved)
      this.problems.push({ ...unresolvedAt(step.path, step.line, problem), severity: 'warning' });
    const lines = unresolved.map(
      ({ kind, error }) =>
        `This step declares ${kind === 'agent' ? 'an agent' : 'a skill'} that is not available: ${error.message}.`,
    );
    return lines.join('\n');
  }

  /** A skill that is missing is named in the text, since a run must be able to go on. */
  private skills(step: Step, track: Track | undefined, loaded: readonly string[]): string[] {
    const { snapshot, hints } = this.context;
    const resolver = new NameResolver(snapshot, this.workflow.plugin);
    const declared = resolver.skills(step.skills);
    const isNew = ({ id }: Entry): boolean => !loaded.includes(id);
    const [required, optional] = [declared.required.filter(isNew), declared.optional.filter(isNew)];
    const { listsOnly, loadsOptional } = loadingOf(track);
    const offered = listsOnly
      ? optional.map((entry) => snapshot.names('skill').addressOf(entry)).join(', ')
      : describeSkills(snapshot, optional);
    return [
      ...prepareSkills(this.context, loadsOptional ? [...required, ...optional] : required, { force: true }).map(
        ({ text }) => text,
      ),
      offered && !loadsOptional ? `If one helps with this step, load it with ${hints.load()}:\n${offered}` : '',
      this.reportMissing(step, resolver.unresolved),
    ];
  }
}

function describeOutcome({ to, target, goesBack }: StepOutcome): string {
  if (to === END) return 'finishes the run';
  const title = to?.title ? ` (${oneLine(to.title)})` : '';
  return `${goesBack ? 'back' : 'on'} to ${to?.id ?? oneLine(target)}${title}`;
}
