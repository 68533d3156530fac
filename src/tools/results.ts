import { type PartLimits, splitIntoParts } from '../disclosure/parts.js';
import { SkillfoldError, toSkillfoldError } from '../errors/skillfold-error.js';

export interface ToolResult {
  readonly text: string;
  readonly isError?: boolean;
}

/** Hosts truncate a result at 25,000 tokens, and their count runs higher than ours. */
export const MAX_RESULT_TOKENS = 20_000;

/** Hints are written for the shell, which a model with tools may not have. */
const TOOL_HINTS: readonly (readonly [RegExp, string])[] = [
  [/`skillfold list`/, 'list_skills'],
  [/`skillfold list --kind workflow` shows what there is/, 'Call start_workflow with no output to list them'],
  [/`skillfold list --kind \w+` shows what there is\./, 'Check the name.'],
  [/Run `skillfold workflow start .*`/, 'Call start_workflow with a name and this output'],
];

/** Runs a tool. A failure becomes a result, which the model can read and act on. */
export async function respond(work: () => string | Promise<string>): Promise<ToolResult> {
  try {
    return { text: await work() };
  } catch (failure) {
    const { code, message, hint: written, candidates = [] } = toSkillfoldError(failure);
    const hint = TOOL_HINTS.reduce((text, [command, tool]) => text.replace(command, tool), written);
    const unnamed = candidates.some((candidate) => !hint.includes(candidate));
    const text = [`${code}: ${message}`, hint, ...(unnamed ? [`Candidates: ${candidates.join(', ')}`] : [])].join('\n');
    return { text, isError: true };
  }
}

/** Returns the whole text if it fits; otherwise the requested part, with a note on how to get the next. */
export function partOf(text: string, limits: PartLimits, part = 1, advice = ''): string {
  const parts = splitIntoParts(text, limits);
  const chosen = parts[part - 1];
  if (chosen === undefined) {
    throw new SkillfoldError('NOT_FOUND', `there is no part ${part}`, { hint: `The parts are 1 to ${parts.length}.` });
  }
  if (parts.length === 1) return chosen;
  const next = part < parts.length ? ` Call again with part: ${part + 1} for the rest${advice}.` : '';
  return `${chosen}\n[Part ${part} of ${parts.length}.${next}]`;
}
