import type { DisclosureContext } from '../disclosure/context.js';
import { type DoneOptions, done, type StartOptions, start, status, step } from '../workflows/commands.js';
import type { WorkflowStep } from '../workflows/run.js';
import { listTracks, type Tracks } from '../workflows/tracks.js';

/** Runs workflows one step at a time. `output` is the Markdown file whose frontmatter holds a run's state. */
export interface Workflows {
  /** Gives the workflow's instructions and its first step, or the current step if the run has already started. */
  start(output: string, options?: StartOptions): Promise<WorkflowStep>;
  /** The current step again. With `step`, fails unless that is the current one. */
  step(output: string, options?: Pick<DoneOptions, 'step'>): Promise<WorkflowStep>;
  /** Completes the current step, and gives the next. */
  done(output: string, options?: DoneOptions): Promise<WorkflowStep>;
  /** Where the run stands, without the step's text. Never writes. */
  status(output: string): Promise<WorkflowStep>;
  tracks(): Promise<Tracks>;
}

export function createWorkflows(context: DisclosureContext): Workflows {
  return {
    start: async (output, options = {}) => start(context, output, options),
    step: async (output, options = {}) => step(context, output, options.step),
    done: async (output, options = {}) => done(context, output, options),
    status: async (output) => status(context, output),
    tracks: async () => listTracks(context.snapshot),
  };
}
