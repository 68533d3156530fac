import { sum } from '../../core/collections.js';
import { countTokens } from '../../core/tokens.js';
import type { Workspace } from '../../project/workspace.js';
import { type Entry, toItem } from '../../registry/item.js';
import { allSteps } from '../../workflows/definition.js';
import { readWorkflow } from '../../workflows/read-workflow.js';
import type { WorkflowStats } from './shapes.js';

export function measureWorkflow(workspace: Workspace, entry: Entry): WorkflowStats {
  const workflow = readWorkflow(entry, workspace);
  const sizes = allSteps(workflow).map(({ body }) => countTokens(body));
  return {
    ...toItem(entry),
    steps: sizes.length,
    largestStep: sizes.reduce((most, size) => Math.max(most, size), 0),
    whole: countTokens(workflow.instructions) + sum(sizes),
  };
}
