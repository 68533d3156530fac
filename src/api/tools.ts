import * as z from 'zod';
import type { DisclosureContext } from '../disclosure/context.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { agentTool } from '../tools/agent-tools.js';
import { respond } from '../tools/results.js';
import { bareServing } from '../tools/serving.js';
import { skillTools } from '../tools/skill-tools.js';
import type { ToolDefinition } from '../tools/tool.js';
import { jsonSchemaOf } from '../tools/tool.js';
import { workflowTools } from '../tools/workflow-tools.js';
import { isRecord } from '../util/collections.js';
import { oneLine } from '../util/wording.js';

/** A tool for a model, in the form that most agent SDKs take. */
export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: ToolSchema;
  /** Never rejects. A failure becomes text that starts with its code, so that the model can act on it. */
  execute(input: unknown, options?: ExecuteOptions): Promise<string>;
}

/** A JSON Schema. */
export interface ToolSchema {
  type: 'object';
  properties: Record<string, Record<string, unknown>>;
  required: string[];
  additionalProperties: true;
}

export interface ExecuteOptions {
  readonly signal?: AbortSignal;
}

export function createTools(context: DisclosureContext): Tool[] {
  const serving = bareServing(context);
  return [...skillTools(serving), agentTool(serving), ...workflowTools(serving)].map((tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: { type: 'object', properties: {}, required: [], additionalProperties: true, ...jsonSchemaOf(tool) },
    async execute(input, options) {
      const call = { signal: options?.signal, limits: serving.limits() };
      return (await respond(() => tool.run(parseInput(tool, input), call))).text;
    },
  }));
}

/** Some models send null for an argument that they leave out. */
function parseInput({ name, schema }: ToolDefinition, input: unknown): unknown {
  const given = isRecord(input)
    ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null))
    : input;
  const { data, error } = schema.safeParse(given ?? {});
  if (!error) return data;
  throw new SkillfoldError('USAGE', oneLine(z.prettifyError(error)), {
    hint: `Call ${name} again, with the arguments of its schema.`,
  });
}
