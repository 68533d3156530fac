import { openAgent } from '../../activation/agent.js';
import { resolveDeclarations } from '../../activation/declarations.js';
import { flatNames } from '../../items/flat-copy.js';
import type { Entry } from '../../items/item.js';
import { readDocument } from '../../text/frontmatter/read.js';
import { paragraphs, shorten } from '../../util/wording.js';
import type { Host } from '../../workspace/host.js';
import { HOSTS, READING_TOOLS } from '../../workspace/host-table.js';
import { hintsFor } from '../host-catalog.js';
import type { HostView } from '../view.js';
import { allowedTools, deniedTools, geminiTools, listedTools, mayUse } from './agent-tools.js';
import { pickFields, printDocument } from './stub-file.js';

/** One of our agents, as a host is to offer it. Its skills and its context come from a hook, when it starts. */
export interface HostedAgent {
  readonly entry: Entry;
  readonly name: string;
  readonly description: string;
}

export interface AgentDefinition extends HostedAgent {
  readonly instructions: string;
  readonly data: Readonly<Record<string, unknown>>;
  /** In Claude Code's names. Undefined for an agent that may use all. */
  readonly tools: readonly string[] | undefined;
  /** The same, as far as the agent lists them and does not only deny others. */
  readonly listed: readonly string[] | undefined;
  readonly denied: readonly string[];
}

/** Every request pays for the agents' descriptions, so they share this much. */
const DESCRIPTION_CHARS_IN_ALL = 8000;
const MIN_DESCRIPTION_CHARS = 60;
/** Hosts have agents of these names. */
export const RESERVED_AGENT_NAMES = [
  'build',
  'claude',
  'default',
  'explore',
  'explorer',
  'general',
  'general-purpose',
  'generalist',
  'plan',
  'task',
  'worker',
];
/** As for a plugin's agents, `hooks`, `mcpServers` and `permissionMode` are not passed on. */
const CLAUDE_FIELDS = ['model', 'effort', 'maxTurns', 'color'];

/** The bundled agents are examples, and Claude Code's own are not ours to spread. */
export function hostedAgents(view: HostView, taken: readonly string[] = []): HostedAgent[] {
  const agents = view.snapshot
    .winners('agent')
    .filter((agent) => agent.tier !== 'bundled' && !view.isHostsAgent(agent));
  const length = Math.max(MIN_DESCRIPTION_CHARS, DESCRIPTION_CHARS_IN_ALL / agents.length);
  return [...flatNames(agents, { taken: [...RESERVED_AGENT_NAMES, ...taken] })].map(([entry, name]) => ({
    entry,
    name,
    description: shorten(entry.description || name, Math.floor(length)),
  }));
}

export async function defineAgent(view: HostView, hosted: HostedAgent): Promise<AgentDefinition> {
  const { snapshot } = view;
  const agent = await openAgent(snapshot, hosted.entry);
  const { instructions, required } = await resolveDeclarations(snapshot, agent);
  const addresses = required.map((skill) => snapshot.names('skill').addressOf(skill));
  // For a host whose hooks still await trust.
  const fallback =
    addresses.length > 0 &&
    `Your skills come with your task. If they do not, load them first: ${hintsFor(view).load(addresses)}.`;
  const { data } = readDocument(agent.path, snapshot.guardOf(agent));
  const [listed, denied] = [listedTools(agent.manifest.tools), deniedTools(data)];
  return {
    ...hosted,
    instructions: paragraphs([instructions, fallback]) || hosted.description,
    data,
    tools: allowedTools(listed, denied),
    listed,
    denied,
  };
}

interface AgentFormat {
  readonly extension: string;
  readonly render: (agent: AgentDefinition) => string;
}

const withOurs = (tools: readonly string[] | undefined, prefix: string): string[] | undefined =>
  tools && [...tools, ...READING_TOOLS.map((tool) => prefix + tool)];

export const AGENT_FORMATS: Readonly<Record<NonNullable<Host['agentFormat']>, AgentFormat>> = {
  claude: {
    extension: '.md',
    render: ({ name, description, instructions, data, listed, denied }) =>
      printDocument(
        {
          name,
          description,
          tools: withOurs(listed, HOSTS.claude.toolPrefix)?.join(', '),
          disallowedTools: denied.join(', ') || undefined,
          ...pickFields(data, CLAUDE_FIELDS),
        },
        instructions,
      ),
  },
  copilot: {
    extension: '.agent.md',
    render: ({ name, description, instructions, tools }) =>
      printDocument({ name, description, tools: withOurs(tools, 'skillfold/') }, instructions),
  },
  gemini: {
    extension: '.md',
    render({ name, description, instructions, tools }) {
      const own = tools && geminiTools(tools);
      // Gemini takes `${name}` for a parameter of its own, and fails where there is none.
      return printDocument(
        { name, description, tools: withOurs(own, HOSTS.gemini.toolPrefix) },
        instructions.replace(/\$\{(\w+)\}/g, '$$$1'),
      );
    },
  },
  codex: {
    extension: '.toml',
    render({ name, description, instructions, tools }) {
      const fields = {
        name,
        description,
        developer_instructions: instructions,
        ...(!mayUse(tools, 'Write', 'Edit', 'Bash') && { sandbox_mode: 'read-only' }),
      };
      return Object.entries(fields)
        .map(([key, text]) => `${key} = ${JSON.stringify(text).replaceAll('\x7f', '\\u007f')}\n`)
        .join('');
    },
  },
};
