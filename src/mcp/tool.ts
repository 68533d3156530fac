import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { respond } from './results.js';

export const part = z.number().optional();

type AddTool = <Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, signal: AbortSignal) => string | Promise<string>,
) => void;

export function toolAdder(
  server: McpServer,
  annotations: { readOnlyHint?: boolean; destructiveHint?: boolean },
): AddTool {
  return (name, description, shape, run) => {
    const inputSchema: z.ZodType = z.object(shape);
    server.registerTool(name, { description, inputSchema, annotations }, (input, { mcpReq }) =>
      respond(() => run(input as Parameters<typeof run>[0], mcpReq.signal)),
    );
  };
}
