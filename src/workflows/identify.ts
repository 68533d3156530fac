import { resolve } from 'node:path';
import type { DisclosureContext } from '../disclosure/context.js';
import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import { isFile } from '../fs/paths.js';
import type { Snapshot } from '../registry/snapshot.js';
import { narrow } from '../util/collections.js';
import { quoteShell } from '../util/escape.js';
import { allSteps, readerOf, type Workflow } from './definition.js';
import { findWorkflow, isWorkflowPath } from './find-workflow.js';
import { strayEntries } from './position.js';
import { readWorkflow } from './read-workflow.js';
import { listKeyOf, type OutputFile } from './run-state.js';
import { hasSlug } from './step-names.js';
import { Variables } from './variables.js';

/** The workflow that a document is the output of. `step` is one that the caller knows it to have. */
export function workflowOf({ snapshot, isConfined }: DisclosureContext, output: OutputFile, step?: string): Workflow {
  const { workspace } = snapshot;
  const { record, data } = output.state;
  if (record) {
    const path = record.path && resolve(workspace.root, record.path);
    const address = path && isFile(path) ? path : record.workflow;
    if (isConfined && isWorkflowPath(address) && !workspace.guard.mayRead(resolve(workspace.cwd, address))) {
      throw fileError('FORBIDDEN_PATH', 'its workflow lies outside the project', {
        path: output.path,
        hint: 'Go on with it in the shell.',
      });
    }
    return readWorkflow(findWorkflow(snapshot, address), workspace);
  }
  const candidates = listKeyOf(data) || step ? likelyWorkflows(snapshot, output, step) : [];
  const [only] = candidates;
  if (only && candidates.length === 1) return only;
  const problem = !output.exists
    ? 'does not exist'
    : listKeyOf(data)
      ? 'does not say which workflow it is from'
      : 'holds no workflow run';
  throw new SkillfoldError(only ? 'AMBIGUOUS' : 'NOT_FOUND', `${output.path} ${problem}`, {
    hint: `Run \`skillfold workflow start NAME --output ${quoteShell(output.path)}\`, which keeps any text and progress in it.`,
    candidates: candidates.map(({ id }) => id),
    path: output.path,
  });
}

/** For a document that BMAD began: the workflows that its type, its entries or its place point to. */
export function likelyWorkflows(snapshot: Snapshot, { path, state }: OutputFile, step?: string): readonly Workflow[] {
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
  const latest = [...state.completed.slice(-1), ...(step ? [step] : [])].filter(hasSlug);
  const writesHere = (workflow: Workflow): boolean => {
    const variables = new Variables(workflow.path, workflow.values, readerOf(workflow, workspace));
    const named = allSteps(workflow).flatMap(({ values }) =>
      ['{outputFile}', '{default_output_file}'].map((name) => variables.fill(name, values)),
    );
    return named.some((file) => resolve(workspace.root, file) === path);
  };
  const tests: ((workflow: Workflow) => boolean)[] = [
    (workflow) => latest.length > 0 && strayEntries(workflow, latest).length === 0,
    ({ name, aliases }) =>
      type !== '' &&
      [name, ...aliases].some((own) => own === type || own.replace(/^(?:bmad-)?(?:create-)?/, '') === type),
    writesHere,
  ];
  const narrowed = narrow(workflows, tests);
  return narrowed === workflows ? [] : narrowed;
}
