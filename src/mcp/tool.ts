import { CLIENT_INFO_META_KEY, type McpServer, type StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { PartLimits } from '../disclosure/parts.js';
import { respond } from './results.js';
import type { Serving } from './serving.js';

export const part = z.number().optional();

export interface ToolCall {
  readonly signal: AbortSignal;
  readonly limits: PartLimits;
}

type AddTool = <Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, call: ToolCall) => string | Promise<string>,
) => void;

/** Claude Code would otherwise cut a result at 50,000 characters. Ours are within their own limit. */
const WHOLE_RESULTS = { 'anthropic/maxResultSizeChars': 200_000 };
const clientSchema = z.object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) });

export function toolAdder(
  server: McpServer,
  serving: Serving,
  annotations: { readOnlyHint?: boolean; destructiveHint?: boolean },
): AddTool {
  return (name, description, shape, run) => {
    const schema: z.ZodType = z.object(shape);
    // Claude Code keeps tools behind a search, which for this one would cost a turn each time.
    const _meta = { ...WHOLE_RESULTS, ...(serving.host && name === 'load_skill' && { 'anthropic/alwaysLoad': true }) };
    const inputSchema = serving.host ? withoutDialect(schema) : schema;
    server.registerTool(name, { description, inputSchema, annotations, _meta }, (input, { mcpReq }) => {
      const client =
        clientSchema.safeParse(mcpReq.envelope).data?.[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion();
      return respond(() =>
        run(input as Parameters<typeof run>[0], { signal: mcpReq.signal, limits: serving.limits(client?.name) }),
      );
    });
  };
}

/** `$schema` tells a model nothing, and is a quarter of what our tools cost in each request. */
function withoutDialect(schema: z.ZodType): StandardSchemaWithJSON {
  const { $schema, ...json } = z.toJSONSchema(schema, { io: 'input' });
  return { '~standard': { ...schema['~standard'], jsonSchema: { input: () => json, output: () => json } } };
}
