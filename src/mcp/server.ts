import { McpServer } from '@modelcontextprotocol/server';
import { SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Budget } from '../disclosure/budget.js';
import { buildCatalog } from '../disclosure/catalog.js';
import { inOrderOfClaim } from '../disclosure/catalog-layout.js';
import { toolHints } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { offeredSkills } from '../disclosure/offered.js';
import { version } from '../util/build-info.js';
import { oneLine, shorten } from '../util/wording.js';
import { RegistrySkillSource } from './skill-source.js';
import { activateByName, registerSkillTools } from './skill-tools.js';
import { openTransport } from './transport.js';
import { registerWorkflowTools } from './workflow-tools.js';

// Hosts truncate the instructions and each tool description at 2 KB. Together they must stay under 1,500 tokens.
const INSTRUCTIONS_BUDGET = new Budget(560, 2000, 'bytes');
const MORE_NAMES_BUDGET = new Budget(160, 1900, 'bytes');
const MAX_LINE_CHARS = 300;

/** Serves one snapshot over stdio, until stdin closes. */
export async function serve(opened: DisclosureContext, warn: (message: string) => void): Promise<void> {
  const context = { ...opened, hints: toolHints(opened.hints) };
  const { text, omitted } = await buildCatalog(context, { budget: INSTRUCTIONS_BUDGET });
  const source = new RegistrySkillSource(context.snapshot, warn);
  const extension = new SkillsExtension({ source, onWarning: ({ path, message }) => warn(`${path}: ${message}`) });
  serveStdio(
    () => {
      const server = new McpServer(
        { name: 'skillfold', version },
        { instructions: text || 'There are no skills yet.', extensions: [extension], capabilities: { prompts: {} } },
      );
      registerSkillTools(server, context, moreNames(context, omitted));
      registerWorkflowTools(server, context);
      registerAgents(server, context);
      return server;
    },
    { transport: openTransport(warn), onerror: (error) => warn(shorten(oneLine(error.message), MAX_LINE_CHARS)) },
  );
}

/** Lists as many as fit of the skills that the instructions omitted.  */
function moreNames({ snapshot }: DisclosureContext, omitted: number): string {
  const offered = inOrderOfClaim(offeredSkills(snapshot));
  let text = '';
  for (const entry of offered.slice(offered.length - omitted)) {
    const longer = `${text ? `${text},` : ' More skills:'} ${snapshot.names('skill').shortestAddressOf(entry)}`;
    if (!MORE_NAMES_BUDGET.fits(longer)) break;
    text = longer;
  }
  return text;
}

function registerAgents(server: McpServer, context: DisclosureContext): void {
  const { snapshot } = context;
  for (const agent of snapshot.winners('agent')) {
    const address = snapshot.names('agent').addressOf(agent);
    server.registerPrompt(address, { description: shorten(agent.description, MAX_LINE_CHARS) }, async () => ({
      messages: [{ role: 'user', content: { type: 'text', text: await activateByName(context, address) } }],
    }));
  }
}
