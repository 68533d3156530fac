import { join } from 'node:path';
import { type Diagnostic, type Problem, skippedFile, warningAt } from '../../errors/diagnostics.js';
import { groupBy, unique } from '../../util/collections.js';
import { type HandoffFailure, openFailures } from './failures.js';
import { collectGates, GATE_FILE, type Gate, readGateFile } from './gates.js';
import { COMPLETED, type PhaseFile, readPhaseFiles } from './phases.js';
import { failedPhases, nextPhaseOf } from './progress.js';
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
  /** A run is named ACTION-MODULE. Both parts are null unless one of its files names the module. */
  readonly action: string | null;
  readonly module: string | null;
  readonly phases: readonly Phase[];
  /** Where to resume. Null when finished. */
  readonly nextPhase: number | null;
  readonly gates: readonly Gate[];
  readonly failures: readonly HandoffFailure[];
  /** The files in `_work/`, archived ones included. */
  readonly notes: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

const LEGACY_FILE = /^task-\d+-.*\.json$/;

export function statusOf(run: RunFolder): HandoffStatus {
  const files = readPhaseFiles(run);
  const unreadable = files.flatMap(({ problem }) => problem ?? []);
  const attempt = <Value>(name: string, read: () => Value): Value | undefined => {
    try {
      return read();
    } catch (error) {
      unreadable.push(skippedFile(join(run.path, name), error));
      return undefined;
    }
  };
  const gateFile = attempt(GATE_FILE, () => readGateFile(run));
  const notes = attempt(WORK, () => run.filesEverIn(WORK)) ?? [];
  const gates = collectGates(gateFile, files);
  const failures = openFailures(run, files, gates, unreadable);
  const records = { files, gateFile, gates, failures };
  const nextPhase = nextPhaseOf(records, unreadable.length > 0);
  const legacy = run.names(LEGACY_FILE);
  const module = [...files.map(({ data }) => data?.moduleIdentifier), gateFile?.module].find(
    (name) => typeof name === 'string',
  );

  const states = [
    [nextPhase === null, 'finished'],
    [unreadable.length > 0, 'corrupt'],
    [failedPhases(records).length > 0, 'failed'],
    [files.length === 0 && legacy.length > 0, 'legacy'],
    [!run.exists, 'not-started'],
  ] as const;
  return {
    run: run.name,
    state: states.find(([holds]) => holds)?.[1] ?? 'in-progress',
    action: module && run.name.endsWith(`-${module}`) ? run.name.slice(0, -module.length - 1) : null,
    module: module ?? null,
    phases: groupPhases(files),
    nextPhase,
    gates,
    failures,
    notes,
    diagnostics: [
      ...unreadable,
      ...conflicts(run, gates),
      ...legacy.map((file) => warningAt(join(run.path, file), LEGACY)),
    ],
  };
}

const LEGACY: Problem = {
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
