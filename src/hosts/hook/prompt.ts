import { join } from 'node:path';
import { disclose } from '../../disclosure/disclosure.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { startInBackground } from '../../fs/processes.js';
import type { Entry } from '../../items/item.js';
import { suggest } from '../../search/suggest.js';
import { paragraphs } from '../../util/wording.js';
import { MAIN_FILE, packageFolder } from '../../workspace/environment.js';
import { AskedSkills } from '../asked.js';
import { SUGGESTION_TOKENS } from '../host-catalog.js';
import type { HookAnswer, HookCall } from './event.js';
import { driftNote, openingText, reminderOf } from './start.js';
import { answerTypedSkills } from './typed-skills.js';

/** Gemini puts what an earlier hook said before the user's words. */
const EARLIER_CONTEXT = /^\s*<hook_context>[^<]*<\/hook_context>\s*/;
/** Indexing more skills than this would hold up a prompt for seconds. */
const MAX_INDEXED_AT_ONCE = 1000;
const MAX_WAIT_MS = 2000;
/** Any search brings the index up to date. */
const ANY_QUERY = 'skill';

export async function answerPrompt(call: HookCall): Promise<HookAnswer> {
  const { event, view, context } = call;
  // A sub-agent's prompt is a model's words, and must not count as the user's asking.
  if (event.agent_id) return {};
  new AskedSkills(view).reset([...context.ledger.loadedBeforeCompaction, ...context.ledger.loaded]);
  const prompt = (event.prompt ?? '').replace(EARLIER_CONTEXT, '');
  const notes = paragraphs([
    await afterCompaction(call),
    view.row.hooks?.compactsSilently && reminderOf(context, context.ledger.loaded),
    driftNote(context),
  ]);
  const limit = call.limit.after(notes);
  const text =
    (await answerTypedSkills({ ...call, limit }, prompt)) ?? (await suggestionFor({ ...call, limit }, prompt));
  return { additionalContext: paragraphs([notes, text]) };
}

/** Copilot's hook for a compaction cannot add context, so the catalog is sent again with the next prompt. */
async function afterCompaction(call: HookCall): Promise<string> {
  const { ledger } = call.context;
  if (!call.view.row.hooks?.events.compacting || !ledger.lacksCatalog) return '';
  const text = await openingText(call);
  ledger.record('catalog', 'catalog', disclose(text));
  return text;
}

async function suggestionFor({ view, context, limit }: HookCall, prompt: string): Promise<string> {
  const { tool } = view.row.listing;
  const { cwd, variables } = view.snapshot.workspace;
  const loadHint = (skills: readonly Entry[]): string => {
    const own = tool ? skills.filter((skill) => view.lists(skill)).length : 0;
    if (own === 0) return context.hints.load();
    return own === skills.length ? `${tool}` : `${tool} if it lists it, else ${context.hints.load()}`;
  };
  const stopped = new Error('The index is too far behind.');
  const onProgress = (_: number, total: number): void => {
    if (total > MAX_INDEXED_AT_ONCE) throw stopped;
  };
  try {
    const hosting = {
      budget: limit.within(SUGGESTION_TOKENS),
      loadHint,
      isDescribed: (skill: Entry) => view.describes(skill),
    };
    return (await suggest(context, prompt, { onProgress, maxWaitMs: MAX_WAIT_MS }, hosting)).text;
  } catch (error) {
    // The other notes still reach the model, and a later prompt has its suggestion.
    if (error === stopped)
      await startInBackground([join(packageFolder(), MAIN_FILE), 'search', ANY_QUERY], { cwd, env: variables });
    else if (!(error instanceof SkillfoldError)) throw error;
    return '';
  }
}
