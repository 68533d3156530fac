import { resolve } from 'node:path';
import { SkillfoldError } from '../core/errors.js';
import { quoteShell } from '../core/escape.js';
import type { Snapshot } from '../registry/snapshot.js';
import { allSteps, type Workflow } from './definition.js';
import { strayEntries } from './position.js';
import { findWorkflow, readWorkflow } from './read-workflow.js';
import type { OutputFile } from './run-state.js';
import { Variables } from './variables.js';

/** The workflow that a document is the output of. */
export function workflowOf(snapshot: Snapshot, output: OutputFile): Workflow {
  const { workspace } = snapshot;
  const { record, data } = output.state;
  if (record) {
    const address = record.path === undefined ? record.workflow : resolve(workspace.root, record.path);
    return readWorkflow(findWorkflow(snapshot, address), workspace);
  }
  const candidates = 'stepsCompleted' in data ? likelyWorkflows(snapshot, output) : [];
  const [only] = candidates;
  if (only && candidates.length === 1) return only;
  const problem = !output.exists
    ? 'does not exist'
    : 'stepsCompleted' in data
      ? 'does not say which workflow it is from'
      : 'holds no workflow run';
  throw new SkillfoldError(only ? 'AMBIGUOUS' : 'NOT_FOUND', `${output.path} ${problem}`, {
    hint: `Run \`skillfold workflow start NAME --output ${quoteShell(output.path)}\`, which keeps any text and progress in it.`,
    candidates: candidates.map(({ id }) => id),
    path: output.path,
  });
}

/** For a document that BMAD began: the workflows that its type, its entries or its place point to. */
export function likelyWorkflows(snapshot: Snapshot, { path, state }: OutputFile): Workflow[] {
  const { workspace } = snapshot;
  const type = String(state.data.workflowType ?? state.data.workflow ?? '');
  const workflows = snapshot
    .viewFor('workflow')
    .winners('workflow')
    .flatMap((entry) => {
      try {
        return readWorkflow(entry, workspace);
      } catch (error) {
        if (error instanceof SkillfoldError) return [];
        throw error;
      }
    });
  const tests: ((workflow: Workflow) => boolean)[] = [
    ({ name, alias }) =>
      type !== '' && [name, alias].some((own) => own?.replace(/^(?:bmad-)?(?:create-)?/, '') === type || own === type),
    (workflow) =>
      state.completed.some((entry) => /[a-z]{3}/i.test(String(entry))) &&
      strayEntries(workflow, state.completed).length === 0,
    (workflow) => {
      const variables = new Variables(workflow.path, workflow.values, workspace);
      return allSteps(workflow).some(
        ({ values }) =>
          resolve(workspace.root, variables.fill('{outputFile}', values)) === path ||
          resolve(workspace.root, variables.fill('{default_output_file}', values)) === path,
      );
    },
  ];
  const narrowed = tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), workflows);
  return narrowed === workflows ? [] : narrowed;
}
