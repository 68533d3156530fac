import * as z from 'zod';
import type { DisclosureContext } from '../disclosure/context.js';
import type { PartLimits } from '../disclosure/parts.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { oneLine, shorten } from '../util/wording.js';
import * as workflows from '../workflows/commands.js';
import type { WorkflowStep } from '../workflows/run.js';
import { TRACKS } from '../workspace/track.js';
import { partOf } from './results.js';
import type { Serving } from './serving.js';
import { requireAllowed } from './serving.js';
import type { ToolDefinition } from './tool.js';
import { defineTool, part } from './tool.js';

const MAX_DESCRIPTION_CHARS = 160;
// Models often send a YAML workflow's step id as a number.
const stepName = z.coerce.string().nullish();

export function workflowTools(serving: Serving): ToolDefinition[] {
  const confined = async (signal?: AbortSignal): Promise<DisclosureContext> => ({
    ...(await serving.current()),
    isConfined: true,
    signal,
  });
  // Repeating a call can return different text, so later parts are cut from the text that the first call returned.
  const latest = new Map<string, string>();
  const inParts = async (
    output: string,
    limits: PartLimits,
    wanted: number | undefined,
    move: () => WorkflowStep | Promise<WorkflowStep>,
  ): Promise<string> => {
    const text = ((wanted ?? 1) > 1 && latest.get(output)) || (await move()).text;
    latest.set(output, text);
    return partOf(text, limits, wanted);
  };
  return [
    defineTool(
      'start_workflow',
      'Start or resume a workflow in a Markdown output file. Without output, list the workflows.',
      { name: z.string().optional(), output: z.string().optional(), track: z.enum(TRACKS).optional(), part },
      async ({ name, output, track, part: wanted }, { signal, limits }) => {
        const context = await confined(signal);
        if (!output) return partOf(listWorkflows(context), limits, wanted);
        // Accept only a name, because a path would let a model read any Markdown file on the machine.
        if (name) {
          const view = context.snapshot.viewFor('workflow');
          requireAllowed(view.resolve('workflow', name), name, view, serving);
        }
        return inParts(output, limits, wanted, () =>
          workflows.start(context, output, { workflow: name || undefined, track }),
        );
      },
    ),
    defineTool(
      'workflow_step',
      'Get the current step. With done, complete that step first. next is its outcome, or an alternative.',
      { output: z.string(), done: stepName, next: stepName, part },
      async ({ output, done, next, part: wanted }, { signal, limits }) => {
        const own = await confined(signal);
        return inParts(output, limits, wanted, async () => {
          if (!done && !next) return workflows.step(own, output, undefined);
          // `done` names the step, which makes a retry safe. `next` alone is allowed only while a choice is pending.
          if (done || (await workflows.status(own, output)).step === null)
            return workflows.done(own, output, { step: done || undefined, next: next || undefined });
          throw new SkillfoldError('USAGE', 'next needs done', { hint: 'Name the step that is complete in done.' });
        });
      },
    ),
  ];
}

function listWorkflows({ snapshot }: DisclosureContext): string {
  const view = snapshot.viewFor('workflow');
  const lines = view
    .winners('workflow')
    .filter(({ hidden }) => !hidden)
    .map(
      (entry) =>
        `- ${view.names('workflow').addressOf(entry)}: ${shorten(oneLine(entry.description), MAX_DESCRIPTION_CHARS)}`,
    );
  return lines.join('\n') || 'There are no workflows.';
}
