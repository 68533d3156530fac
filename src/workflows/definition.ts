import type { Diagnostic } from '../errors/diagnostics.js';
import type { Guard } from '../fs/guard.js';
import { guardOf } from '../items/access.js';
import type { DeclaredNames } from '../items/declared-names.js';
import type { Entry, ItemPlace } from '../items/item.js';
import type { StepName } from '../items/step-files.js';
import type { Workspace } from '../workspace/workspace.js';

export type Values = Readonly<Record<string, unknown>>;

/** What a step declares about its place in a run, as written. */
export interface StepControls {
  /** Each outcome, and the name of the step that it leads to. */
  readonly next?: Readonly<Record<string, string>>;
  /** The outcome to take when none is named. */
  readonly default?: string;
  /** How often the step may be given, if it can send work back. */
  readonly maxRounds?: number;
  readonly agent?: string;
  /** The gates, phases and files of a hand-off that must be ready. */
  readonly needs?: readonly string[];
  /** The name of that hand-off. */
  readonly handoff?: string;
}

export interface Step extends StepName {
  /** Its file's name, or its `n` in a YAML workflow. */
  readonly id: string;
  readonly title: string;
  readonly path: string;
  readonly line: number;
  readonly body: string;
  /** Its frontmatter. */
  readonly values: Values;
  readonly skills: Pick<DeclaredNames, 'required' | 'optional'>;
  readonly controls: StepControls;
  /** Why its file could not be read. It keeps its place, so that no run passes over it. */
  readonly failure?: unknown;
}

/** The ways on from one point. With several `next`, the caller must choose; with none, the run is over. */
export interface Transitions {
  readonly next: readonly Step[];
  /** Taken only when asked for. */
  readonly detours: readonly Step[];
}

/** One order of steps. A workflow with several is run through one of them. */
export interface Sequence {
  readonly name: string;
  readonly steps: readonly Step[];
  /** Shown on coming back to unfinished output, and never completed. */
  readonly resume?: Step;
  /** Without a step, the ways in. */
  transitionsFrom(step?: Step): Transitions;
}

/** What one of the formats makes of its files. */
export interface Definition {
  readonly instructions: string;
  readonly values: Values;
  readonly sequences: readonly Sequence[];
  readonly diagnostics: readonly Diagnostic[];
}

export type WorkflowFile = Pick<Entry, 'id' | 'name' | 'aliases' | 'plugin'> & ItemPlace;

export interface Workflow extends WorkflowFile, Definition {
  /** Changes with its instructions and steps, but not with their line ends. */
  readonly digest: string;
}

export function allSteps({ sequences }: Definition): Step[] {
  return sequences.flatMap(({ steps, resume }) => (resume ? [...steps, resume] : steps));
}

/** A step that is a part of a file. */
export function inlineStep(parts: Pick<Step, 'id' | 'title' | 'path' | 'line' | 'body'> & Partial<Step>): Step {
  const skills = { required: [], optional: [] };
  return { mode: '', number: undefined, letter: '', slug: '', values: {}, skills, controls: {}, ...parts };
}

export function straightSequence(steps: readonly Step[]): Sequence {
  return {
    name: '.',
    steps,
    transitionsFrom(step) {
      const index = step ? steps.indexOf(step) + 1 : 0;
      return { next: steps.slice(index, index + 1), detours: [] };
    },
  };
}

/** What the files of one workflow are read with. */
export interface WorkflowReader {
  /** The project root, from which a workflow may name files. */
  readonly root: string;
  readonly guard: Guard;
}

export function readerOf(file: WorkflowFile, { root, guard }: Workspace): WorkflowReader {
  // Steps may all name one large file, so what counts is the size of all that is read.
  return { root, guard: guardOf({ ...file, kind: 'workflow' }, guard).metered(file.path, 'fileBytes') };
}
