import { basename } from 'node:path';
import type { CommandHints } from '../disclosure/command-hints.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { pathWithin } from '../fs/paths.js';
import type { UnmetNeed } from '../providers/handoff/check.js';
import { check, describeNeeds } from '../providers/handoff/check.js';
import { GATE_KEY } from '../providers/handoff/gates.js';
import { RunFolder } from '../providers/handoff/run-folder.js';
import { quoteShell } from '../util/escape.js';
import { oneLine } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Step, Workflow } from './definition.js';
import { allSteps } from './definition.js';

/** What a step needs from a hand-off, and which of that is not ready. */
export interface Hold {
  readonly step: Step;
  readonly handoff: string;
  readonly problems: readonly UnmetNeed[];
}

/** A new run's hand-off is named after its output's path. It gets a number where that is taken, so no gate is inherited. */
export function handoffFor(workflow: Workflow, output: string, workspace: Workspace): string | undefined {
  if (!allSteps(workflow).some(({ controls }) => controls.needs && !controls.handoff)) return undefined;
  const parts = (pathWithin(workspace.root, output) ?? basename(output)).replace(/\.\w+$/, '').split('/');
  const stem = parts.map((part) => part.replace(/[^\p{L}\p{N}_]+/gu, '-').replace(/^-/, '')).join('--') || 'run';
  let name = stem;
  for (let count = 2; new RunFolder(workspace, name).exists; count++) name = `${stem}-${count}`;
  return name;
}

export function holdOn(
  workspace: Workspace,
  step: Step,
  own: string,
  fill: (text: string) => string,
): Hold | undefined {
  const { needs = [], handoff: written } = step.controls;
  if (needs.length === 0) return undefined;
  const handoff = written === undefined ? own : fill(written);
  const { problems } = check(new RunFolder(workspace, handoff), needs.map(fill));
  return problems.length > 0 ? { step, handoff, problems } : undefined;
}

export function describeHold({ step, handoff, problems }: Hold): string {
  const title = step.title && ` (${oneLine(step.title)})`;
  return `step ${step.id}${title} is held until the hand-off ${handoff} is ready:\n${describeNeeds(problems)}`;
}

export function heldError(hold: Hold, hints: CommandHints, path: string): SkillfoldError {
  const gate = hold.problems.map(({ name }) => GATE_KEY.exec(name)?.[1]).find(Boolean);
  const run = quoteShell(hold.handoff);
  const record = hints.command(gate ? `handoff gate ${run} ${gate} passed` : `handoff write ${run} FILE`);
  return new SkillfoldError('UNMET_NEEDS', describeHold(hold), {
    hint: `The run has not moved. Have the work checked, or send it back. Whoever checks it records a pass with ${record}.`,
    candidates: hold.problems.map(({ name }) => name),
    path,
  });
}
