import { dirname } from 'node:path';
import { describeSkills } from '../disclosure/catalog-formats.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { frame } from '../disclosure/frame.js';
import { prepareSkills } from '../disclosure/load.js';
import { fillPlaceholders, placeholdersOf } from '../disclosure/placeholders.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { toPosix } from '../fs/paths.js';
import { NameResolver, unresolvedAt } from '../registry/resolve-names.js';
import { oneLine, paragraphs } from '../util/wording.js';
import { loadingOf, type Track } from '../workspace/track.js';
import { readerOf, type Step, type Values, type Workflow } from './definition.js';
import { labelsOf, type Place } from './position.js';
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
  ) {
    const given = { outputFile: toPosix(outputPath) };
    this.variables = new Variables(
      workflow.path,
      workflow.values,
      readerOf(workflow, context.snapshot.workspace),
      given,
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

  step(step: Step, track?: Track): string {
    if (step.failure) throw step.failure;
    return paragraphs([
      frame('workflow_step', step.id, this.fill(step.body, step.values)),
      ...this.skills(step, track),
    ]);
  }

  /** What to do when the step is done. */
  guidance({ sequence, step }: Place): string {
    const { next, detours } = sequence.waysAfter(step);
    const done = (choose: boolean): string => this.context.hints.completeStep(this.file, step.id, choose);
    const list = (steps: readonly Step[]): string => this.list(steps.map((other) => ({ sequence, step: other })));
    return [
      `The output file is ${oneLine(this.file)}; keep the keys in its frontmatter, even if you fill it from a template. Do only this step, and open no other step file. When it is complete, use ${done(next.length > 1)}.`,
      ...(next.length > 1 ? [`STEP is one of:\n${list([...next, ...detours])}`] : []),
      ...(next.length <= 1 && detours.length > 0
        ? [`To take another way, use ${done(true)} with:\n${list(detours)}`]
        : []),
    ].join('\n');
  }

  choice(options: readonly Place[]): string {
    return `Choose how to go on, with ${this.context.hints.completeStep(this.file, undefined, true)}. STEP is one of:\n${this.list(options)}`;
  }

  private list(places: readonly Place[]): string {
    const labels = labelsOf(places);
    return places.map(({ step }, index) => `- ${labels[index]}${step.title && `: ${oneLine(step.title)}`}`).join('\n');
  }

  private fill(text: string, own?: Values): string {
    const values = placeholdersOf(this.context.snapshot.workspace, this.workflow);
    return fillPlaceholders(this.variables.fill(text, own), values);
  }

  /** A skill that is missing is named in the text, since a run must be able to go on. */
  private skills(step: Step, track: Track | undefined): string[] {
    const { snapshot, hints } = this.context;
    const resolver = new NameResolver(snapshot, this.workflow.plugin);
    const { required, optional } = resolver.skills(step.skills);
    const { unresolved } = resolver;
    this.problems.push(
      ...unresolved.map(
        (problem): Diagnostic => ({ ...unresolvedAt(step.path, step.line, problem), severity: 'warning' }),
      ),
    );
    const { listsOnly, loadsOptional } = loadingOf(track);
    const offered = listsOnly
      ? optional.map((entry) => snapshot.names('skill').addressOf(entry)).join(', ')
      : describeSkills(snapshot, optional);
    return [
      ...prepareSkills(this.context, loadsOptional ? [...required, ...optional] : required, { force: true }).map(
        ({ text }) => text,
      ),
      offered && !loadsOptional ? `If one helps with this step, load it with ${hints.load()}:\n${offered}` : '',
      unresolved.map(({ error }) => `This step declares a skill that is not available: ${error.message}.`).join('\n'),
    ];
  }
}
