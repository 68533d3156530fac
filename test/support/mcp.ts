import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { CLI } from './sandbox.js';

/** The official client, connected to the built CLI or to the command that a host's settings give. */
export async function connectClient(box, { command = process.execPath, args = [CLI, 'mcp'], env = {} } = {}) {
  const client = new Client({ name: 'test', version: '1' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(
    new StdioClientTransport({ command, args, cwd: box.root, env: { ...box.env, ...env }, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError };
  };
  return { client, call, errors };
}
