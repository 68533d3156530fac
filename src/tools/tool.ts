import * as z from 'zod';
import type { DisclosureContext } from '../disclosure/context.js';
import type { PartLimits } from '../disclosure/parts.js';

export const part = z.number().optional();

export interface ToolCall {
  readonly signal?: AbortSignal;
  readonly limits: PartLimits;
}

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodType;
  /** `input` must have passed `schema`. */
  run(input: unknown, call: ToolCall): string | Promise<string>;
}

export function defineTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, call: ToolCall) => string | Promise<string>,
): ToolDefinition {
  return { name, description, schema: z.object(shape), run };
}

/** `$schema` tells a model nothing, and is a quarter of what our tools cost in each request. */
export function jsonSchemaOf({ schema }: ToolDefinition): Record<string, unknown> {
  const { $schema, ...json } = z.toJSONSchema(schema, { io: 'input' });
  return json;
}

/** A text is made again for each of its parts, but only the first is recorded. */
export function forPart(context: DisclosureContext, wanted = 1): DisclosureContext {
  return wanted > 1 ? { ...context, ledger: undefined, isUncounted: true } : context;
}
