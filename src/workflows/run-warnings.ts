import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { groupBy } from '../util/collections.js';
import type { Sequence, Workflow } from './definition.js';
import { strayEntries } from './position.js';
import type { RunState } from './run-state.js';

export function hasChanged({ digest }: Workflow, { record }: RunState): boolean {
  return (record?.digest ?? digest) !== digest;
}

/** Signs that a document's state was not made by this workflow as it is now. */
export function runWarnings(workflow: Workflow, state: RunState, path: string): Diagnostic[] {
  const { id, name, aliases } = workflow;
  // Earlier entries may be those of a workflow that has finished with the document.
  const [stray] = strayEntries(workflow, state.completed.slice(-1));
  const type = state.record ? '' : String(state.data.workflowType ?? '');
  const messages = {
    'workflow-changed': hasChanged(workflow, state) && `${id} has changed since this run last moved`,
    'unknown-step': stray !== undefined && `${id} has no step ${stray}`,
    'other-workflow':
      ![name, ...aliases].some((own) => own.includes(type)) && `its workflowType is ${type}, which is unlike ${id}`,
  };
  const hint = 'Check that stepsCompleted still says what has been done.';
  return (Object.entries(messages) as [keyof typeof messages, string | false][]).flatMap(([code, message]) =>
    message ? warningAt(path, { code, message, hint }) : [],
  );
}

export function duplicateNumbers({ steps }: Sequence): Diagnostic[] {
  const numbered = steps.filter(({ number }) => number !== undefined);
  return [...groupBy(numbered, ({ number, letter }) => `${number}${letter}`).values()].flatMap(([first, ...others]) =>
    others.map(({ path }) =>
      warningAt(path, {
        code: 'duplicate-step',
        message: `has the same number as ${first?.id}`,
        hint: 'Renumber one, or give both a letter if they are alternatives.',
      }),
    ),
  );
}
