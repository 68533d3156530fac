import { parse } from 'node:path';
import type { CommandHints } from '../disclosure/command-hints.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import type { UnmetNeed } from '../providers/handoff/check.js';
import { check, describeNeeds } from '../providers/handoff/check.js';
import { RunFolder } from '../providers/handoff/run-folder.js';
import { quoteShell } from '../util/escape.js';
import { oneLine } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Step } from './definition.js';

/** What a step needs from a hand-off, and which of that is not ready. */
export interface Hold {
  readonly step: Step;
  readonly handoff: string;
  readonly problems: readonly UnmetNeed[];
}

/** The hand-off is named after the output file, unless the step names one. */
export function holdOn(
  workspace: Workspace,
  step: Step,
  output: string,
  fill: (text: string) => string,
): Hold | undefined {
  const { needs = [], handoff: written } = step.controls;
  if (needs.length === 0) return undefined;
  const handoff = written === undefined ? parse(output).name : fill(written);
  const { problems } = check(new RunFolder(workspace, handoff), needs.map(fill));
  return problems.length > 0 ? { step, handoff, problems } : undefined;
}

export function describeHold({ step, handoff, problems }: Hold): string {
  const title = step.title && ` (${oneLine(step.title)})`;
  return `step ${step.id}${title} is held until the hand-off ${handoff} is ready:\n${describeNeeds(problems)}`;
}

export function heldError(hold: Hold, hints: CommandHints, path: string): SkillfoldError {
  const record = hints.command(`handoff gate ${quoteShell(hold.handoff)} N passed`);
  return new SkillfoldError('UNMET_NEEDS', describeHold(hold), {
    hint: `The run has not moved. Mend what failed and have it checked again; whoever checks records that with ${record}.`,
    candidates: hold.problems.map(({ name }) => name),
    path,
  });
}
