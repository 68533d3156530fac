import { join } from 'node:path';
import { groupBy, unique } from '../../core/collections.js';
import { type Diagnostic, skippedFile, warningAt } from '../../core/diagnostics.js';
import { type Failure, openFailures } from './failures.js';
import { collectGates, GATE_FILE, type Gate, type GateFile, readGateFile } from './gates.js';
import { COMPLETED, isFinal, type PhaseFile, readPhaseFiles } from './phases.js';
import { type RunFolder, WORK } from './run-folder.js';

export interface Phase {
  readonly phase: number;
  readonly name: string;
  /** `completed` when all its files are. Otherwise the first other status, or `invalid` for a corrupt file. */
  readonly status: string;
  readonly files: readonly string[];
  readonly archived: boolean;
}

export interface HandoffStatus {
  readonly run: string;
  readonly state: 'not-started' | 'legacy' | 'in-progress' | 'failed' | 'corrupt' | 'finished';
  /** The two halves of the run's name, where a file says which is which. */
  readonly action: string | null;
  readonly module: string | null;
  readonly phases: readonly Phase[];
  /** Where to resume. Null when finished. */
  readonly nextPhase: number | null;
  readonly gates: readonly Gate[];
  readonly failures: readonly Failure[];
  /** The files in `_work/`, archived ones included. */
  readonly notes: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

const LEGACY_FILE = /^task-\d+-.*\.json$/;
/** The conventional run: its last phase, the one before that was added, and the phase that each gate guards. */
const [LAST_PHASE, OLDER_LAST_PHASE] = [9, 8];
const PHASE_OF_GATE: Readonly<Record<number, number>> = { 1: 3, 2: 4, 3: 5, 4: 6, 5: 6, 6: 8 };

export function statusOf(run: RunFolder): HandoffStatus {
  const files = readPhaseFiles(run);
  const diagnostics = files.flatMap(({ problem }) => problem ?? []);
  let recorded: GateFile | undefined;
  try {
    recorded = readGateFile(run);
  } catch (error) {
    diagnostics.push(skippedFile(join(run.path, GATE_FILE), error));
  }
  const gates = collectGates(recorded, files);
  const failures = openFailures(run, files, gates, diagnostics);
  const phases = groupPhases(files);
  const failedAt = [
    ...phases.filter(({ status }) => status === 'failed').map(({ phase }) => phase),
    ...gates.filter(({ status }) => status === 'failed').map((gate) => phaseOf(gate, files)),
    ...failures.map(({ phase }) => phase),
    ...(isFailedOverall(recorded, gates) ? [phases.at(-1)?.phase ?? 1] : []),
  ];
  const isCorrupt = diagnostics.length > 0;
  const resumable = [...failedAt, ...phases.filter(({ status }) => status !== COMPLETED).map(({ phase }) => phase)];
  const last = phases.at(-1)?.phase ?? 0;
  const isAtEnd = endsHere(files, last, recorded);
  const isReady = files.every(({ phase, data }) => phase < last || data?.moduleReady !== false);
  const isFinished =
    isAtEnd &&
    isReady &&
    resumable.length === 0 &&
    !isCorrupt &&
    gates.every(({ status }) => /^(?:passed|skipped)$/.test(status));
  const legacy = run.names(LEGACY_FILE);
  const module = [...files.map(({ data }) => data?.moduleIdentifier), recorded?.module].find(
    (name) => typeof name === 'string',
  );

  const states = [
    [isFinished, 'finished'],
    [isCorrupt, 'corrupt'],
    [failedAt.length > 0, 'failed'],
    [phases.length === 0 && legacy.length > 0, 'legacy'],
    [!run.exists, 'not-started'],
  ] as const;
  return {
    run: run.name,
    state: states.find(([holds]) => holds)?.[1] ?? 'in-progress',
    action: module && run.name.endsWith(`-${module}`) ? run.name.slice(0, -module.length - 1) : null,
    module: module ?? null,
    phases,
    nextPhase: isFinished ? null : Math.min(...resumable, isAtEnd ? last : last + 1),
    gates,
    failures,
    notes: notesOf(run, diagnostics),
    diagnostics: [
      ...diagnostics,
      ...conflicts(run, gates),
      ...legacy.map((file) => warningAt(join(run.path, file), LEGACY)),
    ],
  };
}

const LEGACY = {
  code: 'legacy-file',
  message: 'is in an older format, which has no phases',
  hint: 'It can still be read. New results go in phase-NN-NAME.json.',
};

function groupPhases(files: readonly PhaseFile[]): Phase[] {
  return [...groupBy(files, ({ phase }) => phase)].map(([phase, group]) => {
    const statuses = group.map(({ status }) => status);
    return {
      phase,
      name: unique(group.map(({ data, file }) => data?.name ?? file)).join(', '),
      status: statuses.includes('failed') ? 'failed' : (statuses.find((status) => status !== COMPLETED) ?? COMPLETED),
      files: group.map(({ file }) => file),
      archived: group.every(({ file, detail }) => detail !== file),
    };
  });
}

/** Failure wins even where no single gate owns up to it. */
function isFailedOverall(recorded: GateFile | undefined, gates: readonly Gate[]): boolean {
  return /^failed$/i.test(String(recorded?.overall_status)) && gates.every(({ status }) => status !== 'failed');
}

function endsHere(files: readonly PhaseFile[], last: number, recorded: GateFile | undefined): boolean {
  const closing = files.flatMap(({ phase, data }) => (phase === last && data ? data : []));
  if (closing.some(isFinal)) return true;
  if (closing.some(({ final }) => final === false)) return false;
  return last >= LAST_PHASE || (last === OLDER_LAST_PHASE && /^passed$/i.test(String(recorded?.overall_status)));
}

/** Gate numbers are not phase numbers: a gate belongs to the phase that records it, else by convention, else the latest. */
function phaseOf({ gate, results }: Gate, files: readonly PhaseFile[]): number {
  const recording = files.find(({ file, data }) => !data?.allGates && results.some((result) => result.file === file));
  return (recording ?? files.find(({ phase }) => phase === PHASE_OF_GATE[gate]) ?? files.at(-1))?.phase ?? 1;
}

function conflicts(run: RunFolder, gates: readonly Gate[]): Diagnostic[] {
  return gates
    .filter(({ conflict }) => conflict)
    .map(({ gate, status, results }) =>
      warningAt(run.path, {
        code: 'gate-conflict',
        message: `gate ${gate} is ${results.map((result) => `${result.status} in ${result.file}`).join(' and ')}, so it counts as ${status}`,
        hint: 'Once it really passes, write each of those files again.',
      }),
    );
}

function notesOf(run: RunFolder, diagnostics: Diagnostic[]): string[] {
  try {
    return run.filesEverIn(WORK);
  } catch (error) {
    diagnostics.push(skippedFile(join(run.path, WORK), error));
    return [];
  }
}
