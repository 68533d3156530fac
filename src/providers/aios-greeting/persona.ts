import * as z from 'zod';
import type { Diagnostic } from '../../errors/diagnostics.js';
import type { Guard } from '../../fs/guard.js';
import { readText } from '../../fs/read-file.js';
import { readAiosBlock } from '../../items/aios-block.js';
import type { AgentFile } from '../../items/item.js';
import { parseDocument } from '../../text/frontmatter/read.js';
import { line } from '../../text/schemas.js';
import { shorten } from '../../util/wording.js';
import { type AgentCommand, readCommands, repairCommands } from './commands.js';
import type { Level } from './options.js';

/** How an agent presents itself. */
export interface Persona {
  readonly id: string;
  readonly name: string;
  readonly role: string;
  readonly greetings: Readonly<Record<Level, string>>;
  readonly signature: string;
  readonly commands: readonly AgentCommand[];
  readonly diagnostics: readonly Diagnostic[];
}

const DEFAULT_ICON = '🤖';
const MAX_ROLE_CHARS = 200;

/** A part that is absent or of the wrong shape reads as empty. */
const part = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> =>
  z.object(shape).catch(() => z.object(shape).parse({}));
const voice = { greeting_levels: part({ minimal: line, named: line, archetypal: line }), signature_closing: line };
const definitionSchema = z.object({
  name: line,
  icon: line,
  description: line,
  agent: part({ id: line, name: line, icon: line, title: line }),
  persona: part({ role: line }),
  persona_profile: part({ ...voice, communication: part(voice) }),
});

/** Reads the persona from the agent's AIOS YAML block, from frontmatter with the same keys, or from both. */
export function readPersona({ path, name: stem }: AgentFile, guard: Guard): Persona {
  const file = { path, limits: guard.limits };
  const { text: source } = readText(path, guard);
  const document = parseDocument(source, file);
  const block = readAiosBlock(document, file);
  const data = { ...document.data, ...block?.data };
  const diagnostics = [...document.diagnostics, ...(block?.diagnostics ?? [])];
  const { agent, persona, persona_profile: profile, ...plain } = definitionSchema.parse(data);

  const commandsLine = [...document.fields, ...(block?.fields ?? [])].findLast(({ key }) => key === 'commands')?.line;
  const isBroken = diagnostics.some((found) => found.line === commandsLine && found.code === 'frontmatter-value');
  const repaired = isBroken ? repairCommands(source.split('\n').slice(commandsLine), file) : [];

  const id = agent.id || stem;
  const name = agent.name || plain.name || id;
  const icon = agent.icon || plain.icon || DEFAULT_ICON;
  const greeting = (level: Level): string =>
    profile.communication.greeting_levels[level] || profile.greeting_levels[level];
  const named = greeting('named') || `${icon} ${name} ready`;
  return {
    id,
    name,
    role: persona.role || agent.title || shorten(plain.description, MAX_ROLE_CHARS),
    greetings: {
      minimal: greeting('minimal') || `${icon} ${id} Agent ready`,
      named,
      archetypal: greeting('archetypal') || named,
    },
    signature: profile.communication.signature_closing || profile.signature_closing,
    commands: readCommands(repaired.length > 0 ? repaired : data.commands),
    diagnostics,
  };
}
