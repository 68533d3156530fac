import type { Failure } from './failures.js';
import type { Gate, GateFile } from './gates.js';
import { COMPLETED, type PhaseFile } from './phases.js';

/** What a run's files say, once read. */
export interface Records {
  readonly files: readonly PhaseFile[];
  /** Undefined when gate-status.json cannot be read. */
  readonly gateFile: GateFile | undefined;
  readonly gates: readonly Gate[];
  readonly failures: readonly Failure[];
}

/** The conventional run: its last phase, the last before that one was added, and the phase that each gate guards. */
const [LAST_PHASE, OLDER_LAST_PHASE] = [9, 8];
const PHASE_OF_GATE: Readonly<Record<number, number>> = { 1: 3, 2: 4, 3: 5, 4: 6, 5: 6, 6: 8 };

export function failedPhases({ files, gateFile, gates, failures }: Records): number[] {
  const failedGates = gates.filter(({ status }) => status === 'failed');
  // Failure wins even where no single gate owns up to it.
  const failsOverall = /^failed$/i.test(String(gateFile?.overall_status)) && failedGates.length === 0;
  return [
    ...files.filter(({ status }) => status === 'failed').map(({ phase }) => phase),
    ...failedGates.map((gate) => phaseOf(gate, files)),
    ...failures.map(({ phase }) => phase),
    ...(failsOverall ? [files.at(-1)?.phase ?? 1] : []),
  ];
}

/** The first phase that is not done; or null, when the last one is and nothing is in doubt. */
export function nextPhaseOf(records: Records, isCorrupt: boolean): number | null {
  const { files, gates } = records;
  const open = [
    ...failedPhases(records),
    ...files.filter(({ status }) => status !== COMPLETED).map(({ phase }) => phase),
  ];
  if (open.length > 0) return Math.min(...open);
  const last = files.at(-1)?.phase ?? 0;
  if (!endsAt(last, records)) return last + 1;
  const isReady = files.every(({ phase, data }) => phase < last || data?.moduleReady !== false);
  return isReady && !isCorrupt && gates.every(({ status }) => status === 'passed' || status === 'skipped')
    ? null
    : last;
}

/** Phases differ between kinds of run, so what the last one says of itself comes before any convention. */
function endsAt(last: number, { files, gateFile, gates }: Records): boolean {
  const closing = files.flatMap(({ phase, data }) => (phase === last && data ? data : []));
  const stated = closing.find(({ final }) => typeof final === 'boolean')?.final;
  if (stated !== undefined) return stated === true;
  if (
    last >= LAST_PHASE ||
    closing.some(({ allGates, moduleReady }) => moduleReady === true || (allGates && moduleReady !== false))
  )
    return true;
  // Our own `gate` says PASSED after every pass, so there the last gate must have been reached too.
  const isConclusive = gateFile?.formatVersion === undefined || gates.some(({ gate }) => PHASE_OF_GATE[gate] === last);
  return last === OLDER_LAST_PHASE && isConclusive && /^passed$/i.test(String(gateFile?.overall_status));
}

/** Gate numbers are not phase numbers: a gate belongs to the phase that records it, else by convention, else the latest. */
function phaseOf({ gate, results }: Gate, files: readonly PhaseFile[]): number {
  const recording = files.find(({ file, data }) => !data?.allGates && results.some((result) => result.file === file));
  return (recording ?? files.find(({ phase }) => phase === PHASE_OF_GATE[gate]) ?? files.at(-1))?.phase ?? 1;
}
