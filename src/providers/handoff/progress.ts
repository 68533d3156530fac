import type { HandoffFailure } from './failures.js';
import type { Gate, GateFile } from './gates.js';
import { COMPLETED, type PhaseFile } from './phases.js';

/** The parsed contents of a run's files. */
export interface Records {
  readonly files: readonly PhaseFile[];
  /** Undefined when gate-status.json cannot be read. */
  readonly gateFile: GateFile | undefined;
  readonly gates: readonly Gate[];
  readonly failures: readonly HandoffFailure[];
}

/** By convention a run has nine phases, or eight in the older layout, and each gate belongs to a fixed phase. */
const [LAST_PHASE, OLDER_LAST_PHASE] = [9, 8];
const PHASE_OF_GATE: Readonly<Record<number, number>> = { 1: 3, 2: 4, 3: 5, 4: 6, 5: 6, 6: 8 };

export function failedPhases({ files, gateFile, gates, failures }: Records): number[] {
  const failedGates = gates.filter(({ status }) => status === 'failed');
  // An overall status of FAILED counts even when no individual gate has failed.
  const failsOverall = /^failed$/i.test(String(gateFile?.overall_status)) && failedGates.length === 0;
  return [
    ...files.filter(({ status }) => status === 'failed').map(({ phase }) => phase),
    ...failedGates.map((gate) => phaseOf(gate, files)),
    ...failures.map(({ phase }) => phase),
    ...(failsOverall ? [files.at(-1)?.phase ?? 1] : []),
  ];
}

/** The phase to resume at. Null when the final phase is complete, no gate is open and no file is corrupt. */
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

/** Whether `last` is the final phase. Runs differ in length, so its own `final` key overrides the convention. */
function endsAt(last: number, { files, gateFile, gates }: Records): boolean {
  const closing = files.flatMap(({ phase, data }) => (phase === last && data ? data : []));
  const stated = closing.find(({ final }) => typeof final === 'boolean')?.final;
  if (stated !== undefined) return stated === true;
  if (
    last >= LAST_PHASE ||
    closing.some(({ allGates, moduleReady }) => moduleReady === true || (allGates && moduleReady !== false))
  )
    return true;
  // Our `gate` command writes an overall PASSED after every pass, so our files must also have the last phase's gate.
  const isConclusive = gateFile?.formatVersion === undefined || gates.some(({ gate }) => PHASE_OF_GATE[gate] === last);
  return last === OLDER_LAST_PHASE && isConclusive && /^passed$/i.test(String(gateFile?.overall_status));
}

/** Gate numbers are not phase numbers: a gate belongs to the phase that records it, else by convention, else the latest. */
function phaseOf({ gate, results }: Gate, files: readonly PhaseFile[]): number {
  const recording = files.find(({ file, data }) => !data?.allGates && results.some((result) => result.file === file));
  return (recording ?? files.find(({ phase }) => phase === PHASE_OF_GATE[gate]) ?? files.at(-1))?.phase ?? 1;
}
