import * as z from 'zod';
import { type Diagnostic, skippedFile } from '../../errors/diagnostics.js';
import { fileError } from '../../errors/skillfold-error.js';
import { parseFile, versioned } from './json-file.js';
import { ARCHIVE, type RunFolder } from './run-folder.js';

export const PHASE_FILE = /^phase-(\d{1,4})(?:-(.+))?\.json$/i;
export const COMPLETED = 'completed';

const isTimestamp = (text: string): boolean => /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text));
const phaseSchema = versioned.extend({
  phase: z.int({ error: 'expected a whole number' }),
  name: z.string({ error: 'expected text' }).min(1),
  status: z.string({ error: 'expected text, such as "completed"' }).min(1),
  timestamp: z.string({ error: 'expected text' }).refine(isTimestamp, 'expected a time such as 2026-03-02T13:00:00Z'),
});

export type PhaseData = z.output<typeof phaseSchema>;

export interface PhaseFile {
  readonly file: string;
  readonly phase: number;
  /** In lower case. `invalid` for a file that cannot be read. */
  readonly status: string;
  /** The file that holds the full content: `file` itself, or its archived copy. */
  readonly detail: string;
  readonly data?: PhaseData;
  readonly problem?: Diagnostic;
}

export function parsePhase(text: string, file: string, path: string): PhaseData {
  const data = parseFile(phaseSchema, text, path);
  const phase = Number(PHASE_FILE.exec(file)?.[1]);
  if (data.phase === phase) return data;
  const hint = 'Make the two agree.';
  throw fileError('INVALID_FILE', `phase is ${data.phase}, but the name ${file} says ${phase}`, { path, hint });
}

export function readPhaseFile(run: RunFolder, file: string): PhaseFile {
  const phase = Number(PHASE_FILE.exec(file)?.[1]);
  let detail = file;
  try {
    let data = parsePhase(run.read(file), file, run.pathOf(file));
    // Take the status from the stub rather than the archived copy, since other tools may have changed it.
    const status = data.status.trim().toLowerCase();
    if (data.archived === `${ARCHIVE}/${file}`) {
      detail = data.archived;
      data = parsePhase(run.read(detail), file, run.pathOf(detail));
    }
    return { file, phase, status, detail, data };
  } catch (error) {
    return { file, phase, status: 'invalid', detail, problem: skippedFile(`${run.path}/${detail}`, error) };
  }
}

export function readPhaseFiles(run: RunFolder): PhaseFile[] {
  return run
    .names(PHASE_FILE)
    .map((file) => readPhaseFile(run, file))
    .sort((a, b) => a.phase - b.phase);
}
