import { mayUse } from '../stubs/agent-tools.js';
import { type AgentDefinition, defineAgent, hostedAgents } from '../stubs/agents.js';
import { commandSkills, menuText } from '../stubs/commands.js';
import type { HookAnswer, HookCall } from './event.js';

/** What the plugin adds to OpenCode's settings on each start, in the place of stubs. */
export async function answerConfig({ view }: HookCall): Promise<HookAnswer> {
  const names = view.snapshot.names('skill');
  // A command only repeats what was typed. The prompt's hook then gives the skill.
  const commands = commandSkills(view).flatMap((skill) => {
    const name = names.shortestAddressOf(skill);
    const isTypable = /^[\p{L}\p{N}_.:-]+$/u.test(name) && !view.row.ownCommands?.includes(name);
    return isTypable ? [[name, { description: menuText(skill), template: `/${name} $ARGUMENTS` }]] : [];
  });
  const defined = await Promise.all(hostedAgents(view).map((agent) => defineAgent(view, agent).catch(() => undefined)));
  const agents = defined.filter((agent) => agent !== undefined);
  const settingsOf = ({ description, instructions, tools }: AgentDefinition): object => ({
    mode: 'subagent',
    description,
    prompt: instructions,
    permission: {
      ...(!mayUse(tools, 'Write', 'Edit') && { edit: 'deny' }),
      ...(!mayUse(tools, 'Bash') && { bash: 'deny' }),
    },
  });
  return {
    hidesListing: view.connection.isListingOff,
    commands: Object.fromEntries(commands),
    agents: Object.fromEntries(agents.map((agent) => [agent.name, settingsOf(agent)])),
    ids: Object.fromEntries(agents.map(({ name, entry }) => [name, view.snapshot.names('agent').addressOf(entry)])),
  };
}
