import { listSome, oneLine } from '../../util/wording.js';
import type { HandoffStatus } from './status.js';

const MAX_NOTES = 20;

export function headline({ state, nextPhase }: HandoffStatus): string {
  const said = state.replace('-', ' ');
  return nextPhase === null || state === 'not-started' ? said : `${said}; resume at phase ${nextPhase}`;
}

/** Summarises a run briefly enough to put in a model's context. */
export function describeStatus(status: HandoffStatus, { withNotes = true } = {}): string {
  const { run, phases, gates, failures, notes } = status;
  const gateList = gates.map(
    ({ gate, status: result, conflict, reason }) =>
      `${gate} ${result}${conflict ? ' (conflict)' : ''}${reason ? ` (${reason})` : ''}`,
  );
  return [
    `${run}: ${headline(status)}.`,
    ...phases.map(
      ({ phase, name, status: result, archived }) =>
        `- Phase ${phase}, ${name}: ${result}${archived ? ', archived' : ''}`,
    ),
    ...(gates.length > 0 ? [`Gates: ${gateList.join(', ')}.`] : []),
    ...failures.map(
      ({ phase, message, recovery, file }) =>
        `Failure in phase ${phase} (${file}): ${message}${recovery ? ` Recovery: ${recovery}` : ''}`,
    ),
    ...(withNotes && notes.length > 0 ? [`Notes: ${listSome(notes, MAX_NOTES)}`] : []),
  ]
    .map(oneLine)
    .join('\n');
}
