import * as z from 'zod';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { groupBy, isRecord, unique } from '../../util/collections.js';
import { oneLine, printJson } from '../../util/wording.js';
import { FORMAT_VERSION, now, parseFile, versioned } from './json-file.js';
import type { PhaseFile } from './phases.js';
import type { RunFolder } from './run-folder.js';

export const GATE_FILE = 'gate-status.json';
export const GATE_KEY = /^gate[-_ ]?(\d{1,4})(?:[-_ ].*)?$/i;

export interface Gate {
  readonly gate: number;
  /** `passed`, `failed`, or whatever else a file says, in lower case. */
  readonly status: string;
  /** Whether the files disagree about this gate. If so, `status` is the worst result. */
  readonly conflict: boolean;
  /** Why, where whoever checked has said so. */
  readonly reason?: string;
  readonly results: readonly { readonly file: string; readonly status: string }[];
}

export interface GateOptions {
  readonly name?: string;
  /** Who checked. */
  readonly validator?: string;
  /** Why it passed or failed. A later result replaces it. */
  readonly reason?: string;
}

const gateFileSchema = versioned.extend({ gates: z.record(z.string(), z.unknown()).default({}) });
export type GateFile = z.output<typeof gateFileSchema>;

export function readGateFile(run: RunFolder): GateFile {
  return parseFile(gateFileSchema, run.has(GATE_FILE) ? run.read(GATE_FILE) : '{}', run.pathOf(GATE_FILE));
}

/** Collects results from gate-status.json, from phase keys such as `gate2`, and from the last phase's `allGates`. */
export function collectGates(recorded: GateFile | undefined, phases: readonly PhaseFile[]): Gate[] {
  const results = [
    ...resultsIn(recorded?.gates, GATE_FILE),
    ...phases.flatMap(({ file, data }) => [...resultsIn(data, file), ...resultsIn(data?.allGates, file)]),
  ].sort((a, b) => a.gate - b.gate);
  return [...groupBy(results, ({ gate }) => gate)].map(([gate, group]) => {
    const statuses = unique(group.map(({ status }) => status));
    const worst = statuses.includes('failed') ? 'failed' : (statuses.find((status) => status !== 'passed') ?? 'passed');
    const reason = group.find((result) => result.status === worst && result.reason)?.reason;
    return {
      gate,
      status: worst,
      ...(reason && { reason }),
      conflict: statuses.length > 1,
      results: group.map(({ file, status }) => ({ file, status })),
    };
  });
}

export function checkResult(gate: number, written: string): 'passed' | 'failed' {
  const result = resultOf(written);
  if (Number.isInteger(gate) && gate >= 0 && gate <= 9999 && (result === 'passed' || result === 'failed'))
    return result;
  throw new SkillfoldError('USAGE', `gate ${gate} cannot be "${written}"`, {
    hint: 'Give the number of a gate, then passed or failed.',
  });
}

/** Call this inside `run.change`. It throws rather than overwrite a gate file that cannot be read. */
export function writeGate(run: RunFolder, gate: number, status: 'passed' | 'failed', options: GateOptions): void {
  const { gates: earlier, ...rest } = readGateFile(run);
  const key = Object.keys(earlier).find((name) => Number(GATE_KEY.exec(name)?.[1]) === gate) ?? `gate_${gate}`;
  const given = Object.entries({ name: options.name, validator: options.validator }).filter(([, value]) => value);
  const entry = { ...(isRecord(earlier[key]) && earlier[key]), ...Object.fromEntries(given) };
  const gates = {
    ...earlier,
    [key]: { ...entry, status: status.toUpperCase(), reason: options.reason || undefined, validated_at: now() },
  };
  const hasFailure = resultsIn(gates, GATE_FILE).some((other) => other.status === 'failed');
  const overall = { timestamp: now(), overall_status: hasFailure ? 'FAILED' : 'PASSED' };
  run.write(GATE_FILE, printJson({ formatVersion: FORMAT_VERSION, ...rest, ...overall, gates }));
}

function resultsIn(holder: unknown, file: string): { gate: number; status: string; file: string; reason?: string }[] {
  return Object.entries(isRecord(holder) ? holder : {}).flatMap(([key, value]) => {
    const gate = GATE_KEY.exec(key)?.[1];
    const written = isRecord(value) ? (value.status ?? value.passed) : value;
    const isResult = typeof written === 'string' || typeof written === 'boolean';
    const reason = isRecord(value) && typeof value.reason === 'string' ? oneLine(value.reason) : undefined;
    return gate !== undefined && isResult
      ? { gate: Number(gate), status: resultOf(String(written)), file, reason }
      : [];
  });
}

function resultOf(written: string): string {
  const word = written.toLowerCase().replace(/^\W+/, '').trim();
  if (/^(?:pass(?:ed)?|true)$/.test(word)) return 'passed';
  return /^(?:fail(?:ed|ure)?\b|false$)/.test(word) ? 'failed' : word;
}
