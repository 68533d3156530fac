import * as z from 'zod';
import { memoize } from '../../cache/memo.js';
import { type Disclosure, discloseWith } from '../../disclosure/disclosure.js';
import { type Diagnostic, warningAt } from '../../errors/diagnostics.js';
import { checkChoice } from '../../errors/skillfold-error.js';
import { guardOf } from '../../items/access.js';
import type { AgentFile } from '../../items/item.js';
import { flag } from '../../text/schemas.js';
import { TIMED_OUT, withDeadline } from '../../util/deadline.js';
import { paragraphs } from '../../util/wording.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Provided } from '../provider.js';
import { type ProjectStatus, projectStatus } from '../status/project-status.js';
import { type AgentConfig, readAgentConfig } from './agent-config.js';
import { AiosFiles } from './aios-files.js';
import { type GreetOptions, PREFERENCES, SESSION_TYPES, type SessionType } from './options.js';
import { readPatterns } from './patterns.js';
import { type Persona, readPersona } from './persona.js';
import { recordCommand } from './record-command.js';
import { contextualGreeting, simpleGreeting, visibleCommands } from './sections.js';
import { detectSession } from './session.js';

// AIOS is an agent framework whose agents open each session with a greeting: persona, project status and commands. This
// file builds that greeting from the project's AIOS files.

export interface Greeting extends Disclosure, AgentConfig {
  readonly sessionType: SessionType;
  /** The names of the commands that the text shows. */
  readonly commands: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

const BADGES: ReadonlyMap<string, string> = new Map([
  ['ask', '[⚠️ Ask]'],
  ['auto', '[🟢 Auto]'],
  ['explore', '[🔍 Explore]'],
]);

const lowerCase = z.string().trim().toLowerCase();
const coreConfigSchema = z.record(z.string(), z.unknown());
const preferenceSchema = z.object({ greeting: z.object({ preference: lowerCase.pipe(z.enum(PREFERENCES)) }) });
const statusSettingsSchema = z.object({ enabled: flag.catch(true), showInGreeting: flag.catch(true) });
const permissionsSchema = z.object({ permissions: z.object({ mode: lowerCase.optional() }).nullish() });

/**
 * Builds an agent's greeting. A part that cannot be read, or takes too long, is left out.
 * `listsStatus` is false where the status stands beside it.
 */
export async function greet(
  workspace: Workspace,
  agent: AgentFile,
  options: GreetOptions = {},
  listsStatus = true,
): Promise<Greeting> {
  checkChoice(options.sessionType ?? 'new', SESSION_TYPES, 'session type');
  checkChoice(options.preference ?? 'auto', PREFERENCES, 'preference');
  const aios = new AiosFiles(workspace, agent.path);
  const persona = await openPersona(aios, agent);
  const coreConfig = (await aios.read(aios.core('core-config.yaml'), coreConfigSchema)) ?? {};
  const patterns = await readPatterns(aios);
  if (options.record !== undefined) await recordCommand(aios, patterns, persona ?? agent, options.record);
  const detected = detectSession(aios, patterns, options.conversation);
  const session = { ...detected, type: options.sessionType ?? detected.type };
  const config = await readAgentConfig(aios, persona?.id ?? agent.name, coreConfig);
  const result = (text: string, commands: readonly string[] = []): Greeting =>
    discloseWith(text, {
      sessionType: session.type,
      commands,
      ...config,
      diagnostics: [...(persona?.diagnostics ?? []), ...aios.diagnostics],
    });

  if (!persona) return result(simpleGreeting(`🤖 ${agent.name} Agent ready`));
  const preference =
    options.preference ?? preferenceSchema.safeParse(coreConfig.agentIdentity).data?.greeting.preference ?? 'auto';
  if (preference !== 'auto') return result(simpleGreeting(persona.greetings[preference]));

  const permissions = await aios.read(aios.state('config.yaml'), permissionsSchema);
  const badge = permissions ? (BADGES.get(permissions.permissions?.mode ?? 'ask') ?? BADGES.get('ask') ?? '') : '';
  const { enabled = true, showInGreeting = true } = statusSettingsSchema.safeParse(coreConfig.projectStatus).data ?? {};
  const status = enabled && showInGreeting ? await statusWithinDeadline(aios) : undefined;
  const commands = visibleCommands(persona, session.type).map(({ name }) => name);
  return result(contextualGreeting({ persona, session, patterns, badge, status, listsStatus }), commands);
}

/** The greeting, then the agent's config sections and files. */
export function asProvided({ text, config, files, diagnostics }: Greeting): Provided {
  const sections = Object.entries(config).map(([key, value]) => `- ${key}: ${JSON.stringify(value)}`);
  return {
    overview: paragraphs([text, sections.length > 0 && ['Configuration:', ...sections].join('\n')]),
    files,
    diagnostics,
  };
}

async function openPersona(aios: AiosFiles, agent: AgentFile): Promise<Persona | undefined> {
  const { cacheFolder, settings } = aios.workspace;
  const guard = guardOf(agent, aios.workspace.guard);
  try {
    guard.checkRead(agent.path);
    return await memoize(cacheFolder, ['persona', agent.path, settings.limits], async (recorder) => {
      recorder.observe(agent.path);
      return readPersona(agent, guard);
    });
  } catch (error) {
    aios.warn(agent.path, error);
    return undefined;
  }
}

/** If the status misses the deadline, it still finishes and is cached for the next greeting. */
async function statusWithinDeadline({ workspace, diagnostics }: AiosFiles): Promise<ProjectStatus | undefined> {
  const { greetingMs } = workspace.settings.limits;
  const status = await withDeadline(greetingMs, () => projectStatus(workspace));
  if (status !== TIMED_OUT) {
    diagnostics.push(...status.diagnostics);
    return status;
  }
  const message = `its status was left out, as it took more than ${greetingMs} ms (limits.greetingMs)`;
  diagnostics.push(
    warningAt(workspace.root, { code: 'slow-context', message, hint: '`skillfold status` waits for it.' }),
  );
  return undefined;
}
