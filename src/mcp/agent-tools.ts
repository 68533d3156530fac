import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { activate } from '../activation/activate.js';
import { MAX_RESULT_TOKENS, partOf } from './results.js';
import type { Serving } from './serving.js';
import { part, toolAdder } from './tool.js';

export function registerAgentTool(server: McpServer, serving: Serving): void {
  const tool = toolAdder(server, serving, { readOnlyHint: true });
  tool(
    'activate_agent',
    "Get an agent's instructions, skills and context.",
    { name: z.string(), part },
    async (input, { limits }) => partOf(await activateByName(serving, input.name), limits, input.part),
  );
}

/** Accepts only a name, because a path would let a model read any Markdown file on the machine. */
export async function activateByName(serving: Serving, agent: string): Promise<string> {
  const context = await serving.current();
  const { snapshot } = context;
  const entry = snapshot.resolve('agent', agent);
  const budget = Math.min(snapshot.workspace.settings.budget ?? MAX_RESULT_TOKENS, MAX_RESULT_TOKENS);
  const { text } = await activate(context, entry, { allowMissing: true, budget });
  await serving.asked?.addManifest(snapshot, entry);
  return text;
}
