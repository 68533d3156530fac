import type { DisclosureContext } from '../../disclosure/context.js';
import { disclose } from '../../disclosure/disclosure.js';
import { listSome, paragraphs } from '../../util/wording.js';
import { AskedSkills } from '../asked.js';
import { driftLine } from '../drift-line.js';
import { openingCatalog } from '../host-catalog.js';
import { refreshStubs } from '../stubs/plan-stubs.js';
import { agentText, findHostedAgent } from './agent.js';
import type { HookAnswer, HookCall } from './event.js';

const MAX_NAMED_SKILLS = 20;

export async function answerStart(call: HookCall): Promise<HookAnswer> {
  const { event, view, context } = call;
  const { source } = event;
  if (source === 'compact') context.ledger.compact();
  if (source === 'clear') context.ledger.clear();
  // Where the first prompt's hook runs alongside, that one resets them, and this one would undo what the user typed.
  if (source !== 'compact' && source !== 'resume' && !view.row.hooks?.startsWithPrompt) new AskedSkills(view).reset();
  const written = await refreshStubs(view);
  const reloadSkills = written.length > 0 && view.row.hasCommandFiles;
  if (reloadSkills) context.ledger.record('context', written.join('\n'), disclose(''));
  // A resumed session still has all this. A host with a matcher does not call for one.
  if (source === 'resume' && !view.row.hooks?.events.start?.matcher) return {};
  return { additionalContext: await openingText(call), ...(reloadSkills && { reloadSkills }) };
}

/** What a context needs at its start, and again after a compaction. */
export async function openingText(call: HookCall): Promise<string> {
  const { event, view, context } = call;
  const notes = paragraphs([
    overridesNote(call),
    reminderOf(context, context.ledger.loadedBeforeCompaction),
    driftNote(context),
  ]);
  const limit = call.limit.after(notes);
  const agent = findHostedAgent(view, event.agent_type);
  if (agent) return paragraphs([await agentText({ ...call, limit }, agent), notes]);
  const isOurs = view.row.catalogBy === 'hook' || view.connection.tiers.length === 0;
  return paragraphs([isOurs && (await openingCatalog(context, view, limit)).text, notes]);
}

export function reminderOf({ hints }: DisclosureContext, ids: readonly string[]): string {
  if (ids.length === 0) return '';
  const names = listSome(ids.toReversed(), MAX_NAMED_SKILLS);
  return `Skills that you loaded earlier in this session: ${names}. If you still need one and its text is no longer here, load it again with ${hints.load()}.`;
}

/** Says once that the installed skills are not those of the lock. */
export function driftNote(context: HookCall['context']): string {
  const [text, { ledger }] = [driftLine(context), context];
  if (text === '' || ledger.hasTold(text)) return '';
  ledger.record('context', 'drift', disclose(text));
  return text;
}

function overridesNote({ view, context }: HookCall): string {
  const overridden = view.snapshot.winners('skill').filter((skill) => !skill.hidden && view.isOverridden(skill));
  if (overridden.length === 0) return '';
  const names = listSome(
    overridden.map(({ id }) => id),
    MAX_NAMED_SKILLS,
  );
  return `Claude Code would pick the user's skill over this project's for: ${names}. Get the project's with ${context.hints.load()}.`;
}
