import { activate } from '../../activation/activate.js';
import { openAgent } from '../../activation/agent.js';
import type { CommandHints } from '../../disclosure/command-hints.js';
import { hasCode } from '../../errors/skillfold-error.js';
import type { Entry } from '../../items/item.js';
import { NameResolver } from '../../registry/resolve-names.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { quoteShell } from '../../util/escape.js';
import { oneLine, paragraphs, shorten } from '../../util/wording.js';
import { AskedSkills } from '../asked.js';
import { catalogTokens } from '../host-catalog.js';
import { mayUse } from '../stubs/agent-tools.js';
import { RESERVED_AGENT_NAMES } from '../stubs/agents.js';
import { findHostFile } from '../stubs/plan-stubs.js';
import type { HostView } from '../view.js';
import type { HookAnswer, HookCall } from './event.js';

export async function answerAgent(call: HookCall): Promise<HookAnswer> {
  const { event, view } = call;
  // Gemini has no event for this. Its hook runs before the tool that starts the agent, and may add to the task.
  const { agent_name: called, prompt } = event.tool_input;
  const agent = findHostedAgent(view, typeof called === 'string' ? called : event.agent_type);
  const text = agent ? await agentText(call, agent) : '';
  return text && typeof prompt === 'string'
    ? { tool_input: { ...event.tool_input, prompt: paragraphs([text, prompt]) } }
    : { additionalContext: text };
}

/** The host's built-in agents have no file, and declare nothing. */
export function findHostedAgent(view: HostView, type: string | null | undefined): Entry | undefined {
  if (!type) return undefined;
  const { snapshot, connection } = view;
  const stub = findHostFile(view, 'agent', type);
  const address = stub?.id ?? type;
  if (snapshot.names('agent').lookUp(address).outcome === 'missing') return undefined;
  const agent = snapshot.resolve('agent', address);
  // A bundled agent has no stub, and one with a reserved name has it under another. So this is the host's own agent.
  const isRenamed = !stub && view.row.agentFormat && RESERVED_AGENT_NAMES.includes(type) && !view.isHostsAgent(agent);
  return (agent.tier === 'bundled' || isRenamed) && connection.tiers.length > 0 ? undefined : agent;
}

/** An agent's skills and context, less what the host gives it, with a way to the rest that its tools allow. */
export async function agentText({ event, view, context, limit }: HookCall, agent: Entry): Promise<string> {
  const { snapshot, row } = view;
  const opened = await openAgent(snapshot, agent);
  const { optional } = new NameResolver(snapshot, agent.plugin).skills(opened.manifest);
  await new AskedSkills(view).addManifest(snapshot, agent);

  const canLoad = canLoadSkills(view, agent, opened.manifest.tools);
  const hints = canLoad ? context.hints : fileHints(context.hints, snapshot);
  const hasCatalog = canLoad && row.catalogBy === 'hook';
  try {
    const { text } = await activate(
      { ...context, hints },
      agent,
      { allowMissing: true, force: event.kind === 'agent' },
      {
        budget: limit,
        catalogTokens: hasCatalog ? catalogTokens(view) : 0,
        listed: snapshot.winners('skill').filter((skill) => view.lists(skill) && !optional.includes(skill)),
        preloaded: (skill, { manifest }) => view.preloads(skill, agent, manifest.plainlyListed),
      },
    );
    // An agent with no catalog would not learn of these.
    const others =
      !hasCatalog &&
      optional.length > 0 &&
      `Optional skills, for when you need them: ${hints.load(optional.map(({ id }) => id))}.`;
    // Only the lists of what is deferred or missing can be too long, in a manifest of hundreds of names.
    const fallback = `This agent's context is too long for a hook. Get it with ${hints.command(`activate ${quoteShell(agent.id)} --allow-missing`)}.`;
    return [paragraphs([text, others]), text].find((whole) => limit.fits(whole)) ?? fallback;
  } catch (error) {
    // A hook cannot keep an agent from starting, so the agent is told to stop.
    if (!hasCode(error, 'UNMET_NEEDS')) throw error;
    return shorten(`Do not start the work. Report back that ${error.message}`, limit.size / 2);
  }
}

function canLoadSkills(view: HostView, agent: Entry, tools: readonly string[] | undefined): boolean {
  if (view.connection.tiers.length === 0) return mayUse(tools, 'Bash');
  // A stub always has our tools.
  return (
    !view.isHostsAgent(agent) ||
    mayUse(tools, 'mcp__skillfold', 'mcp__skillfold__*', `${view.row.toolPrefix}load_skill`)
  );
}

/** Hints that name a skill's file, which is all that an agent without our tools can use. */
function fileHints(hints: CommandHints, snapshot: Snapshot): CommandHints {
  const files = (ids: readonly string[]): string =>
    `read ${ids.map((id) => oneLine(snapshot.resolve('skill', id).path)).join(', ')}`;
  return {
    ...hints,
    load: (ids) => (ids ? files(ids) : 'your file tool'),
    read: () => 'your file tool, from that folder',
  };
}
