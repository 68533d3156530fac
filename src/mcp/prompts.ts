import type { GetPromptResult, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { load } from '../disclosure/load.js';
import { fillArguments } from '../disclosure/placeholders.js';
import type { Entry } from '../items/item.js';
import { activateByName } from '../tools/agent-tools.js';
import type { Serving } from '../tools/serving.js';
import { shorten } from '../util/wording.js';

const MAX_DESCRIPTION_CHARS = 300;

/** Hosts show prompts as commands. Skills are among them only where no hook can see what the user types. */
export function registerPrompts(server: McpServer, serving: Serving): void {
  const { context, host, asked } = serving;
  const { snapshot } = context;
  const about = ({ description }: Entry): { description: string } => ({
    description: shorten(description, MAX_DESCRIPTION_CHARS),
  });
  const asUser = (text: string): GetPromptResult => ({ messages: [{ role: 'user', content: { type: 'text', text } }] });

  const agents = new Map(snapshot.winners('agent').map((agent) => [snapshot.names('agent').addressOf(agent), agent]));
  for (const [address, agent] of agents)
    server.registerPrompt(address, about(agent), async () => asUser(await activateByName(serving, address)));
  for (const skill of host && !host.hooks ? snapshot.winners('skill') : []) {
    const address = snapshot.names('skill').addressOf(skill);
    const argsSchema = z.object({ arguments: z.string().optional() });
    server.registerPrompt(
      agents.has(address) ? `skill:${address}` : address,
      { ...about(skill), argsSchema },
      async ({ arguments: args = '' }) => {
        asked?.add([skill.id], args);
        return asUser(fillArguments((await load(await serving.current(), [address])).text, args));
      },
    );
  }
}
