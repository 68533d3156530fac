import { CLIENT_INFO_META_KEY, type McpServer, type StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { respond } from '../tools/results.js';
import type { Serving } from '../tools/serving.js';
import type { ToolDefinition } from '../tools/tool.js';
import { jsonSchemaOf } from '../tools/tool.js';

/** Claude Code would otherwise cut a result at 50,000 characters. Ours are within their own limit. */
const WHOLE_RESULTS = { 'anthropic/maxResultSizeChars': 200_000 };
const clientSchema = z.object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) });

export function registerTools(
  server: McpServer,
  serving: Serving,
  tools: readonly ToolDefinition[],
  annotations: { readOnlyHint?: boolean; destructiveHint?: boolean },
): void {
  for (const tool of tools) {
    const { name, description } = tool;
    // Claude Code keeps tools behind a search, which for this one would cost a turn each time.
    const _meta = { ...WHOLE_RESULTS, ...(serving.host && name === 'load_skill' && { 'anthropic/alwaysLoad': true }) };
    const inputSchema = serving.host ? withoutDialect(tool) : tool.schema;
    server.registerTool(name, { description, inputSchema, annotations, _meta }, async (input, { mcpReq }) => {
      const client =
        clientSchema.safeParse(mcpReq.envelope).data?.[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion();
      const { text, ...failure } = await respond(() =>
        tool.run(input, { signal: mcpReq.signal, limits: serving.limits(client?.name) }),
      );
      return { content: [{ type: 'text', text }], ...failure };
    });
  }
}

function withoutDialect(tool: ToolDefinition): StandardSchemaWithJSON {
  const json = jsonSchemaOf(tool);
  return { '~standard': { ...tool.schema['~standard'], jsonSchema: { input: () => json, output: () => json } } };
}
