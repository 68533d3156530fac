// How soon the MCP server is ready, and how fast it answers, through the official client.
// Usage: node bench/mcp.mjs [SIZE]
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { realTokens } from '../scripts/token-samples.mjs';
import { writeLibrary } from './library.mjs';
import { CLI, median, percentile, printTable, workbench } from './support.mjs';

const size = Number(process.argv[2] ?? 10_000);
const { folder, env } = workbench();
writeLibrary(join(folder, '.claude', 'skills'), size);

async function start() {
  const startedAt = performance.now();
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: folder, env }));
  const { tools } = await client.listTools();
  return { client, tools, ms: performance.now() - startedAt };
}

const starts = [];
for (let round = 0; round < 8; round++) {
  const { client, ms } = await start();
  starts.push(ms);
  await client.close();
}

const { client, tools } = await start();
const loads = [];
for (let call = 0; call < 500; call++) {
  const startedAt = performance.now();
  await client.callTool({ name: 'load_skill', arguments: { name: `skill-${(call * 37) % size}` } });
  loads.push(performance.now() - startedAt);
}
const standing = realTokens(client.getInstructions() + JSON.stringify(tools));
await client.close();

const times = [starts[0], median(starts.slice(1)), median(loads), percentile(loads, 0.95)];
printTable(
  ['Skills', 'Ready, cold', 'Ready, warm', '`load_skill`, median', 'p95', 'Instructions and tools'],
  [[size, ...times.map((ms) => `${ms.toFixed(ms < 10 ? 1 : 0)} ms`), `${standing.toLocaleString('en')} tokens`]],
);
