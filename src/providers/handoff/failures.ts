import * as z from 'zod';
import { type Diagnostic, skippedFile } from '../../errors/diagnostics.js';
import { sha256 } from '../../util/sha256.js';
import { printJson } from '../../util/wording.js';
import { GATE_KEY, type Gate } from './gates.js';
import { FORMAT_VERSION, now, parseFile, versioned, withKeys } from './json-file.js';
import { COMPLETED, type PhaseFile } from './phases.js';
import type { RunFolder } from './run-folder.js';

const ERROR_FILE = /^error-(\d+)\.json$/;

export interface FailOptions {
  /** Defaults to `gate_failure` with a gate, else `phase_failure`. */
  readonly type?: string;
  /** Defaults to the phase that the run would resume at. */
  readonly phase?: number;
  /** A gate to record as failed too. */
  readonly gate?: number;
  readonly agent?: string;
  readonly recovery?: string;
  /** Any JSON that helps, such as a file and a line. */
  readonly context?: unknown;
}

/** An unresolved failure. */
export interface HandoffFailure {
  readonly file: string;
  readonly phase: number;
  readonly message: string;
  readonly recovery: string | null;
}

const errorSchema = versioned.extend({
  error_message: z.string(),
  phase: z.int().default(1),
  failed_gate: z.string().optional(),
  recovery_action: z.string().optional(),
  progress: z.string().optional(),
  resolved_at: z.string().optional(),
});

/** Call this inside `run.change`. Each failure gets its own file, so that none overwrites another. */
export function writeFailure(
  run: RunFolder,
  message: string,
  options: FailOptions & { phase: number },
  phases: readonly PhaseFile[],
): void {
  const { phase, gate } = options;
  const count = Math.max(0, ...run.names(ERROR_FILE).map((name) => Number(ERROR_FILE.exec(name)?.[1])));
  const record = {
    formatVersion: FORMAT_VERSION,
    timestamp: now(),
    phase,
    error_type: options.type ?? (gate === undefined ? 'phase_failure' : 'gate_failure'),
    failed_gate: gate === undefined ? undefined : `gate_${gate}`,
    failed_agent: options.agent,
    error_message: message,
    context: options.context,
    recovery_action: options.recovery,
    progress: progressHash(phase, phases),
  };
  run.write(`error-${String(count + 1).padStart(2, '0')}.json`, printJson(record));
}

/** A failure is resolved when its gate passes or, if it has no gate, when its phase is completed again. */
export function openFailures(
  run: RunFolder,
  phases: readonly PhaseFile[],
  gates: readonly Gate[],
  diagnostics: Diagnostic[],
): HandoffFailure[] {
  return run.names(ERROR_FILE).flatMap((file) => {
    try {
      const record = parseFile(errorSchema, run.read(file), run.pathOf(file));
      const failedGate = gateOf(record);
      const isResolved =
        failedGate === undefined
          ? !['', record.progress].includes(progressHash(record.phase, phases))
          : gates.some(({ gate, status }) => gate === failedGate && status === 'passed');
      const { phase, error_message: message, recovery_action: recovery = null } = record;
      return isResolved || record.resolved_at ? [] : { file, phase, message, recovery };
    } catch (error) {
      diagnostics.push(skippedFile(`${run.path}/${file}`, error));
      return [];
    }
  });
}

/** Marks the failures of a phase or gate as resolved for good. Call this inside `run.change`. */
export function resolveFailures(run: RunFolder, by: { readonly phase?: number; readonly gate?: number }): void {
  for (const { file } of openFailures(run, [], [], [])) {
    const text = run.read(file);
    const record = parseFile(errorSchema, text, file);
    const gate = gateOf(record);
    if (gate === undefined ? record.phase === by.phase : gate === by.gate)
      run.write(file, withKeys(text, { resolved_at: now() }));
  }
}

function gateOf({ failed_gate: written = '' }: z.output<typeof errorSchema>): number | undefined {
  const number = GATE_KEY.exec(written)?.[1];
  return number === undefined ? undefined : Number(number);
}

/**
 * A hash of a completed phase's content, or of the later completed phases if it has no file; otherwise empty. A new
 * hash shows that the phase was redone. Times cannot show that: agents write their own timestamps, and copying a run
 * changes the mtimes.
 */
function progressHash(first: number, phases: readonly PhaseFile[]): string {
  const own = phases.filter(({ phase }) => phase === first);
  const files = own.length > 0 ? own : phases.filter(({ phase, status }) => phase > first && status === COMPLETED);
  const isCompleted = files.length > 0 && files.every(({ status }) => status === COMPLETED);
  return isCompleted ? sha256(JSON.stringify(files.map(({ data }) => data))).slice(0, 12) : '';
}
