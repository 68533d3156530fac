import * as z from 'zod';
import { activate } from '../activation/activate.js';
import { MAX_RESULT_TOKENS, partOf } from './results.js';
import type { Serving } from './serving.js';
import type { ToolDefinition } from './tool.js';
import { defineTool, forPart, part } from './tool.js';

export function agentTool(serving: Serving): ToolDefinition {
  return defineTool(
    'activate_agent',
    "Get an agent's instructions, skills and context.",
    { name: z.string(), part },
    async (input, { limits }) => partOf(await activateByName(serving, input.name, input.part), limits, input.part),
  );
}

/** Accepts only a name, because a path would let a model read any Markdown file on the machine. */
export async function activateByName(serving: Serving, agent: string, wanted?: number): Promise<string> {
  const context = forPart(await serving.current(), wanted);
  const { snapshot } = context;
  const entry = snapshot.resolve('agent', agent);
  const budget = Math.min(snapshot.workspace.settings.budget ?? MAX_RESULT_TOKENS, MAX_RESULT_TOKENS);
  const { text } = await activate(context, entry, { allowMissing: true, budget, force: true });
  await serving.asked?.addManifest(snapshot, entry);
  return text;
}
