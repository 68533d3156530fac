import { oneLine, paragraphs, plural } from '../../util/wording.js';
import type { ProjectStatus } from '../status/project-status.js';
import type { AgentCommand } from './commands.js';
import type { SessionType } from './options.js';
import { type Pattern, suggestNext } from './patterns.js';
import type { Persona } from './persona.js';
import type { AiosSession } from './session.js';

export interface GreetingInputs {
  readonly persona: Persona;
  readonly session: AiosSession;
  readonly patterns: readonly Pattern[];
  readonly badge: string;
  readonly status: ProjectStatus | undefined;
  readonly listsStatus: boolean;
}

const MAX_COMMANDS = 12;
const LISTS: Readonly<Record<SessionType, { visibility: string; heading: string }>> = {
  new: { visibility: 'full', heading: 'Available Commands' },
  existing: { visibility: 'quick', heading: 'Quick Commands' },
  workflow: { visibility: 'key', heading: 'Key Commands' },
};
const HELP = 'Type `*help` to see all commands.';

export function visibleCommands({ commands }: Persona, type: SessionType): AgentCommand[] {
  const matching = commands.filter(({ visibility }) => visibility?.includes(LISTS[type].visibility) ?? true);
  return (matching.length > 0 ? matching : commands).slice(0, MAX_COMMANDS);
}

/** Presentation, role, project status, context, workflow suggestions, commands and footer. */
export function contextualGreeting(inputs: GreetingInputs): string {
  const { persona, session, patterns, badge, status } = inputs;
  const { type, commands, workflow } = session;
  const suggestions =
    type === 'workflow' ? suggestNext(commands, workflow, patterns, status?.story?.path ?? session.story ?? '') : '';
  const narrative = type === 'new' ? '' : describeSession(inputs);
  // When there is a context section, the suggestions go inside it.
  const context = narrative && [`**Context:** ${narrative}`, suggestions].filter(Boolean).join('\n');
  const listed = visibleCommands(persona, type).map(
    ({ name, args, description }) => `- \`*${`${name} ${args}`.trim()}\`${description && `: ${description}`}`,
  );
  return paragraphs([
    `${persona.greetings.archetypal} ${badge}`.trim(),
    type === 'new' && persona.role && `**Role:** ${persona.role}`,
    inputs.listsStatus && status?.git.configured && `**Project Status:**\n${status.text}`,
    context,
    !context && suggestions,
    listed.length > 0 && [`**${LISTS[type].heading}:**`, ...listed].join('\n'),
    [listed.length > 0 ? HELP : 'Say what you need.', persona.signature].filter(Boolean).join('\n'),
  ]);
}

export function simpleGreeting(presentation: string): string {
  return paragraphs([presentation, HELP]);
}

function describeSession({ persona, session, status }: GreetingInputs): string {
  const previous = session.agents.findLast((id) => id !== persona.id);
  const story = status?.story?.id ?? session.story;
  const modified = status?.modifiedFilesTotalCount ?? 0;
  const last = session.commands.at(-1);
  const sentences = [
    previous && `Taking over from @${previous}.`,
    story && `Story ${story} is in progress.`,
    modified > 0 && `${plural(modified, 'file has', 'files have')} uncommitted changes.`,
    session.type === 'existing' && last && `The last command was \`*${last}\`.`,
  ];
  return oneLine(sentences.filter(Boolean).join(' '));
}
