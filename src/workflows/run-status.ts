import { plural } from '../util/wording.js';
import { describeHold } from './needs.js';
import type { Place, Position } from './position.js';
import { stepsAfter } from './position.js';
import type { RunState } from './run-state.js';
import type { StepText } from './step-text.js';

/** Where a run stands and what holds it, without any step's text. */
export function describeRun({ current, options }: Position, { completed, record }: RunState, text: StepText): string {
  const holds = (current ? [current.step, ...stepsAfter(current)] : []).flatMap((step) => text.holdOn(step) ?? []);
  return [
    `Completed: ${completed.join(', ') || 'none'}.`,
    ...Object.entries(record?.rounds ?? {}).map(
      ([id, count]) => `Step ${id} has sent work back ${plural(count, 'time')}.`,
    ),
    current ? describeCurrent(current) : options.length > 0 ? text.choice(options) : 'Finished.',
    ...holds.map((hold) => `Note: ${describeHold(hold)}`),
  ].join('\n');
}

function describeCurrent({ sequence: { steps }, step }: Place): string {
  const left = steps.length - steps.indexOf(step) - 1;
  const title = step.title ? ` (${step.title})` : '';
  return `Current step: ${step.id}${title}, with ${left > 0 ? `up to ${plural(left, 'step')}` : 'none'} after it.`;
}
