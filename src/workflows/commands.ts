import { resolve } from 'node:path';
import type { DisclosureContext } from '../disclosure/context.js';
import { onCurrentSources } from '../disclosure/retry-on-sync.js';
import { checkChoice, fileError, SkillfoldError } from '../errors/skillfold-error.js';
import { retryOnChange } from '../fs/atomic-write.js';
import type { Guard } from '../fs/guard.js';
import { withMutex } from '../fs/mutex.js';
import { realPathOrUndefined } from '../fs/paths.js';
import type { Snapshot } from '../registry/snapshot.js';
import { TRACKS, type Track } from '../workspace/track.js';
import { allSteps, type Workflow } from './definition.js';
import { findWorkflow, referenceTo } from './find-workflow.js';
import { likelyWorkflows, workflowOf } from './identify.js';
import { positionOf, strayEntries } from './position.js';
import { readWorkflow } from './read-workflow.js';
import { Run, type WorkflowStep } from './run.js';
import { OutputFile } from './run-state.js';
import { hasSlug } from './step-names.js';
import { onlyWorkflowOf } from './tracks.js';

export interface StartOptions {
  /** A name, or the path of an entry file or its folder. Defaults to the existing run's workflow, else the track's. */
  readonly workflow?: string;
  readonly track?: Track;
  /** The first step, for a workflow that can start in several ways. */
  readonly next?: string;
  /** Values for `{name}` and `{{name}}`. They are kept with the run, for its later steps. */
  readonly variables?: Readonly<Record<string, string>>;
}

export interface DoneOptions {
  /** The step that was completed. Naming it makes a retry safe, since the retry cannot complete the next step. */
  readonly step?: string;
  /** The step's outcome, or one of its alternatives. */
  readonly next?: string;
}

export function start(context: DisclosureContext, file: string, options: StartOptions): Promise<WorkflowStep> {
  return onCurrentSources(context, (current) => startRun(current, file, options));
}

function startRun(context: DisclosureContext, file: string, options: StartOptions): Promise<WorkflowStep> {
  const { snapshot } = context;
  const { workspace } = snapshot;
  const track = options.track && checkChoice(options.track, TRACKS, 'track');
  if (!/\.(?:md|markdown|mdx)$/i.test(file)) {
    const hint = "Name a .md file: the run's state is kept in its frontmatter. The steps may write other files too.";
    throw new SkillfoldError('USAGE', `${file} cannot be the output, as it is not Markdown`, { hint });
  }
  const earlier = openOutput(context, file);
  const isUnderWay = earlier.state.record !== undefined || earlier.state.completed.length > 0;
  const named = (): string =>
    options.workflow ?? onlyWorkflowOf(snapshot, track ?? workspace.settings.track ?? 'standard');
  const workflow =
    options.workflow === undefined && isUnderWay
      ? workflowOf(context, earlier)
      : readWorkflow(findWorkflow(snapshot, named(), options.workflow !== undefined && !context.isConfined), workspace);
  return withOutput(context, file, (output) => {
    claim(output, workflow, snapshot);
    return new Run(context, workflow, output, file, { track, variables: options.variables }).start(options.next);
  });
}

export async function step(context: DisclosureContext, file: string, asked?: string): Promise<WorkflowStep> {
  return withRun(context, file, (run) => run.step(asked), asked);
}

export async function done(context: DisclosureContext, file: string, options: DoneOptions): Promise<WorkflowStep> {
  return withRun(context, file, (run) => run.done(options.step, options.next), options.step);
}

export function status(context: DisclosureContext, file: string): WorkflowStep {
  const output = openOutput(context, file);
  return new Run(context, workflowOf(context, output), output, file).status();
}

function withRun(
  opened: DisclosureContext,
  file: string,
  work: (run: Run) => Promise<WorkflowStep>,
  knownStep?: string,
): Promise<WorkflowStep> {
  return onCurrentSources(opened, (context) => {
    // Skip the mutex for a missing file, since taking it would create the folders of a mistyped path.
    if (!openOutput(context, file).exists) return status(context, file);
    return withOutput(context, file, (output) =>
      work(new Run(context, workflowOf(context, output, knownStep), output, file)),
    );
  });
}

function withOutput(
  context: DisclosureContext,
  file: string,
  work: (output: OutputFile) => Promise<WorkflowStep>,
): Promise<WorkflowStep> {
  const { path, guard } = locateOutput(context, file);
  const attempt = (): Promise<WorkflowStep> => work(new OutputFile(path, guard));
  return withMutex(realPathOrUndefined(path) ?? path, guard, () => retryOnChange(attempt), context.signal);
}

function openOutput(context: DisclosureContext, file: string): OutputFile {
  const { path, guard } = locateOutput(context, file);
  return new OutputFile(path, guard);
}

/** A person may keep the output anywhere. A model may not. */
function locateOutput(
  { snapshot: { workspace }, isConfined }: DisclosureContext,
  file: string,
): { path: string; guard: Guard } {
  const path = resolve(workspace.cwd, file);
  const guard = isConfined ? workspace.guard : workspace.guard.named(path);
  guard.checkWrite(path);
  return { path, guard };
}

/** Lets `start` adopt an existing document, but throws if another workflow is still using it. */
function claim(output: OutputFile, workflow: Workflow, snapshot: Snapshot): void {
  const { record, completed } = output.state;
  const refuse = (problem: string): never => {
    throw fileError('ALREADY_EXISTS', problem, { path: output.path, hint: 'Choose another output file.' });
  };
  const real = realPathOrUndefined(output.path);
  if (real && [workflow, ...allSteps(workflow)].some(({ path }) => realPathOrUndefined(path) === real))
    refuse('is a part of the workflow');
  const reference = referenceTo(snapshot, workflow);
  const isSame =
    record?.path && reference.path
      ? record.path === reference.path
      : [workflow.id, workflow.name, reference.workflow].includes(record?.workflow ?? '');
  if (record ? isSame : completed.length === 0) return;

  const isForeign = strayEntries(workflow, completed).length === completed.length;
  const likely = likelyWorkflows(snapshot, output);
  if (!record && !isForeign && (likely.length === 0 || likely.some(({ name }) => name === workflow.name))) return;
  // Another workflow's document can be adopted once that run has finished, as when editing its result. Its entries must
  // be names, because bare numbers would be mistaken for this workflow's steps.
  const isOver = likely.some((other) => positionOf(other, output.state).options.length === 0);
  if (!isOver || !isForeign || !completed.every(hasSlug))
    refuse(`holds a run of ${record?.workflow ?? likely[0]?.id ?? 'another workflow'}`);
  output.release();
}
