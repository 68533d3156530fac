import { skippedFile } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { unique } from '../../util/collections.js';
import { oneLine } from '../../util/wording.js';
import { GATE_FILE, GATE_KEY } from './gates.js';
import { COMPLETED } from './phases.js';
import { phaseFilesCalled, readFile } from './read.js';
import type { RunFolder } from './run-folder.js';
import { type HandoffStatus, statusOf } from './status.js';

export interface CheckOptions {
  /** The phase about to start. The preceding phase must be completed, and no earlier phase may have failed. */
  readonly phase?: number;
}

export interface UnmetNeed {
  /** The need as the caller wrote it. */
  readonly name: string;
  readonly problem: 'missing' | 'invalid' | 'unfinished' | 'forbidden';
  readonly message: string;
}

export interface HandoffCheck {
  readonly ok: boolean;
  readonly problems: readonly UnmetNeed[];
}

/** A need is a path in the run, a phase's number, or a gate as `gate-3`. With none, every file of the run is checked. */
export function check(run: RunFolder, needs: readonly string[], { phase }: CheckOptions = {}): HandoffCheck {
  const status = statusOf(run);
  const checksAll = phase === undefined && needs.length === 0;
  const names = checksAll
    ? everything(run, status)
    : [...needs, ...(phase === undefined ? [] : inputsOf(phase, status))];
  const unmet = unique(names).flatMap((name) => {
    const [problem, message] = findProblem(run, name, status) ?? [];
    return problem && message ? { name, problem, message } : [];
  });
  const met = needs.filter((need) => unmet.every(({ name }) => name !== need));
  const neededPhases = met.flatMap((need) => phaseFilesCalled(run, need)).map((file) => file.phase);
  const failures = status.failures
    .filter((failure) => checksAll || failure.phase < (phase ?? 0) || neededPhases.includes(failure.phase))
    .map(
      (failure): UnmetNeed => ({
        name: failure.file,
        problem: 'unfinished',
        message: `phase ${failure.phase} failed: ${oneLine(failure.message)}`,
      }),
    );
  return { ok: unmet.length + failures.length === 0, problems: [...unmet, ...failures] };
}

function everything(run: RunFolder, { phases, gates, notes }: HandoffStatus): string[] {
  if (!run.exists) return ['.'];
  const failedGates = gates.filter(({ status }) => status === 'failed').map(({ gate }) => `gate-${gate}`);
  return [
    ...phases.flatMap(({ files }) => files),
    ...(run.has(GATE_FILE) ? [GATE_FILE] : []),
    ...notes,
    ...failedGates,
  ];
}

export function describeNeeds(problems: readonly UnmetNeed[]): string {
  return problems.map(({ name, message }) => `- ${/^\d+$/.test(name) ? 'phase ' : ''}${name}: ${message}`).join('\n');
}

function inputsOf(phase: number, { phases, gates, nextPhase }: HandoffStatus): string[] {
  const earlier = phases.filter((other) => other.phase < phase);
  const inputs = earlier.filter((other) => other === earlier.at(-1) || other.status !== COMPLETED);
  const isHeldUp = nextPhase !== null && nextPhase < phase;
  return [
    ...(earlier.length === 0 && phase > 1 ? [`phase-${phase - 1}`] : inputs.flatMap(({ files }) => files)),
    ...gates.filter(({ status }) => isHeldUp && status === 'failed').map(({ gate }) => `gate-${gate}`),
  ];
}

function findProblem(
  run: RunFolder,
  name: string,
  { gates }: HandoffStatus,
): [UnmetNeed['problem'], string] | undefined {
  const gateNumber = name.includes('.') ? undefined : GATE_KEY.exec(name)?.[1];
  if (gateNumber !== undefined) {
    const { status, reason } = gates.find(({ gate }) => gate === Number(gateNumber)) ?? {};
    if (status === undefined) return ['missing', 'has no result'];
    return status === 'passed' ? undefined : ['unfinished', `is ${status}, not passed${reason ? ` (${reason})` : ''}`];
  }
  try {
    if (readFile(run, name).trim() === '') return ['invalid', 'is empty'];
    const unfinished = phaseFilesCalled(run, name).find(({ status }) => status !== COMPLETED);
    return unfinished && ['unfinished', `is ${unfinished.status}, not completed`];
  } catch (error) {
    if (!(error instanceof SkillfoldError)) throw error;
    if (error.code === 'NOT_FOUND') return ['missing', 'is missing'];
    if (error.code === 'FORBIDDEN_PATH') return ['forbidden', 'leads outside the run'];
    return ['invalid', skippedFile(error.path ?? name, error).message];
  }
}
