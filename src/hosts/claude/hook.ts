import * as z from 'zod';
import { activate } from '../../activation/activate.js';
import { Budget } from '../../disclosure/budget.js';
import { buildCatalog } from '../../disclosure/catalog.js';
import { shellHints } from '../../disclosure/command-hints.js';
import type { DisclosureContext } from '../../disclosure/context.js';
import { Ledger } from '../../disclosure/ledger.js';
import { hasCode } from '../../errors/skillfold-error.js';
import type { Entry } from '../../items/item.js';
import type { RootOptions } from '../../registry/roots.js';
import { openSnapshot, type Snapshot } from '../../registry/snapshot.js';
import { parseJson, validate } from '../../text/data-file.js';
import { quoteShell } from '../../util/escape.js';
import { listSome, paragraphs, shorten } from '../../util/wording.js';
import type { LocationOptions } from '../../workspace/environment.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { findLauncher } from '../launcher.js';
import { ClaudeView } from './view.js';

/** The host replaces output past 10,000 characters with a preview. The rest is for the JSON around the text. */
const MAX_CHARACTERS = 9850;
const MAX_NAMED_OVERRIDES = 10;

const optionalText = z.string().nullish();
const inputSchema = z.object({
  hook_event_name: z.string(),
  session_id: optionalText,
  cwd: optionalText,
  source: optionalText,
  agent_id: optionalText,
  agent_type: optionalText,
});
type Input = z.output<typeof inputSchema>;

/** Answers one of Claude Code's hooks with a line of JSON, or with nothing. */
export async function answerHook(json: string, options: LocationOptions & RootOptions): Promise<string> {
  const input = validate(inputSchema, parseJson(json, 'stdin'), { path: 'stdin' });
  const { hook_event_name: event, source } = input;
  if (event !== 'SessionStart' && event !== 'SubagentStart') return '';

  const workspace = await openWorkspace({ ...options, cwd: options.cwd ?? input.cwd ?? undefined });
  const snapshot = await openSnapshot(workspace, options);
  const agent = findHostedAgent(snapshot, input.agent_type);
  if (event === 'SubagentStart' && !agent) return '';

  const session = sessionOf(input);
  const ledger = new Ledger(workspace.cacheFolder, session);
  if (source === 'compact' || source === 'clear') ledger.clear();
  const program = findLauncher(workspace, 'private').words;
  const hints = shellHints({ program, session, repeatsDirs: !!options.dirs?.length });
  const additionalContext = await compose({ snapshot, hints, ledger }, agent, event === 'SubagentStart').catch(refusal);
  return additionalContext && JSON.stringify({ hookSpecificOutput: { hookEventName: event, additionalContext } });
}

/** A sub-agent shares its parent's session id but not its context, so it needs a ledger of its own. */
function sessionOf({ hook_event_name: event, session_id: session, agent_id: agent }: Input): string | undefined {
  if (event === 'SessionStart') return session ?? undefined;
  return session && agent ? `${session}.${agent}` : undefined;
}

/** The host's built-in agents have no file, and declare nothing. */
function findHostedAgent(snapshot: Snapshot, type: string | null | undefined): Entry | undefined {
  return type && snapshot.names('agent').lookUp(type).outcome !== 'missing'
    ? snapshot.resolve('agent', type)
    : undefined;
}

async function compose(context: DisclosureContext, agent: Entry | undefined, force: boolean): Promise<string> {
  const { snapshot, hints } = context;
  const view = new ClaudeView(snapshot);
  const skills = snapshot.winners('skill');
  const listed = skills.filter((skill) => view.lists(skill));
  const overridden = skills.filter((skill) => !skill.hidden && view.isOverridden(skill)).map(({ id }) => id);
  const note =
    overridden.length > 0
      ? `Claude Code would pick the user's skill over this project's for: ${listSome(overridden, MAX_NAMED_OVERRIDES)}. Get the project's with ${hints.load()}.`
      : '';
  const budget = new Budget(undefined, MAX_CHARACTERS).after(note);

  if (!agent) {
    const catalog = await buildCatalog(context, {
      budget: budget.within(snapshot.workspace.settings.catalogBudget),
      without: listed,
    });

    return paragraphs([catalog.text, note]);
  }
  const { text } = await activate(
    context,
    agent,
    { allowMissing: true, force },
    {
      budget,
      listed,
      preloaded: (skill, { manifest }) => view.runs(agent) && view.preloads(skill, manifest.plainlyListed),
    },
  );
  // Only the lists of what is deferred or missing can be too long, in a manifest of hundreds of names.
  const fallback = `This agent's context is too long for a hook. Get it with ${hints.command(`activate ${quoteShell(agent.id)} --allow-missing`)}.`;
  return paragraphs([budget.fits(text) ? text : fallback, note]);
}

/** A hook cannot keep an agent from starting, so the agent is told to stop. */
function refusal(error: unknown): string {
  if (!hasCode(error, 'UNMET_NEEDS')) throw error;
  return shorten(`Do not start the work. Report back that ${error.message}`, MAX_CHARACTERS / 2);
}
