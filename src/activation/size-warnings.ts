import { hashText, memoize } from '../cache/memo.js';
import type { Disclosure } from '../disclosure/disclosure.js';
import type { LoadedSkill } from '../disclosure/load.js';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import type { AgentFile } from '../items/item.js';
import { formatCount, plural } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';

const HEAVY_ACTIVATION_TOKENS = 25_000;

/** Counting a large activation's tokens takes longer than building it, so the warnings are cached by its text. */
export async function sizeWarnings(
  { cacheFolder }: Workspace,
  { path }: AgentFile,
  activation: Disclosure,
  loaded: readonly LoadedSkill[],
  budget: number | undefined,
): Promise<Diagnostic[]> {
  const { text } = activation;
  if (budget !== undefined) return warningsFor(path, activation.tokens, loaded, budget);
  // A token averages at least two bytes, so most activations are too short to need counting.
  if (Buffer.byteLength(text) < 2 * HEAVY_ACTIVATION_TOKENS) return [];
  const revision = `${text.length} ${hashText(text)}`;
  return memoize(cacheFolder, ['size', path], async () => warningsFor(path, activation.tokens, loaded), { revision });
}

function warningsFor(path: string, tokens: number, loaded: readonly LoadedSkill[], budget?: number): Diagnostic[] {
  if (budget !== undefined && tokens > budget) {
    const message = `takes ${plural(tokens, 'token')}, past the budget of ${formatCount(budget)}: its instructions, and the notes on what is deferred or missing, are never cut`;
    return [warningAt(path, { code: 'over-budget', message, hint: 'Raise the budget.' })];
  }
  if (tokens <= HEAVY_ACTIVATION_TOKENS) return [];
  const heaviest = loaded.toSorted((a, b) => b.tokens - a.tokens).slice(0, 3);
  const named = heaviest.map((skill) => `${skill.entry.id} (${formatCount(skill.tokens)})`).join(', ');
  const message = `takes ${plural(tokens, 'token')}${named && `; its heaviest skills are ${named}`}`;
  return [warningAt(path, { code: 'heavy-activation', message, hint: 'Make some skills optional, or set a budget.' })];
}
