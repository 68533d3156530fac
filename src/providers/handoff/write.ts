import { type Diagnostic, type Problem, warningAt } from '../../errors/diagnostics.js';
import { limitExceeded } from '../../errors/limits.js';
import { fileError, SkillfoldError } from '../../errors/skillfold-error.js';
import { pathProblem } from '../../fs/portable-path.js';
import { textOf } from '../../fs/read-file.js';
import { parseJson } from '../../text/data-file.js';
import { type FailOptions, resolveFailures, writeFailure } from './failures.js';
import { checkResult, type GateOptions, writeGate } from './gates.js';
import { now, parseFile, versioned, withKeys } from './json-file.js';
import { COMPLETED, PHASE_FILE, parsePhase, readPhaseFile, readPhaseFiles } from './phases.js';
import { type RunFolder, WORK } from './run-folder.js';
import { type HandoffStatus, statusOf } from './status.js';

export interface WriteOptions {
  /** Marks a phase as the run's last. */
  readonly final?: boolean;
}

export interface WrittenFile {
  readonly path: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** Any other status gets a warning, since it may be a misspelling of `completed`. */
const USUAL_STATUS = /^(?:completed|failed|running|started|in.progress|pending|blocked)$/;

/** Checks a phase file or a note, then stores it. A phase file that it replaces is kept in the archive. */
export async function write(
  run: RunFolder,
  name: string,
  content: string | Uint8Array,
  options: WriteOptions,
): Promise<WrittenFile> {
  const file = run.normalize(name);
  const isPhase = PHASE_FILE.test(file) && !file.includes('/');
  const problem = isPhase || file.startsWith(`${WORK}/`) ? pathProblem(file) : 'is neither a phase file nor a note';
  if (problem !== undefined || (options.final && !isPhase)) {
    throw new SkillfoldError('USAGE', `${name} ${problem ?? 'is not a phase, so it cannot be the final one'}`, {
      hint: `Name a phase as phase-01-discovery.json, and a note as ${WORK}/research.md.`,
    });
  }
  const bytes = Buffer.from(content);
  const origin = `the content for ${file}`;
  if (bytes.length > run.guard.limits.fileBytes) throw limitExceeded(origin, 'its size', 'fileBytes', run.guard.limits);
  if (bytes.toString().trim() === '')
    throw fileError('INVALID_FILE', 'is empty', { path: origin, hint: 'Give it some text.' });
  if (!isPhase && /\.json$/i.test(file)) parseJson(textOf(bytes, origin).text, origin);
  const stored = isPhase ? completePhase(textOf(bytes, origin).text, file, origin, options) : bytes;

  return run.change(() => {
    const earlier = isPhase && run.has(file) ? readPhaseFile(run, file) : undefined;
    const isLost =
      earlier &&
      (earlier.problem || (earlier.detail === file && withoutTime(run.read(file)) !== withoutTime(stored.toString())));
    const copy = isLost ? run.keepEarlier(file) : undefined;
    run.write(file, stored);
    const path = run.pathOf(file);
    const { phase, status } = isPhase ? readPhaseFile(run, file) : { phase: 0, status: '' };
    if (status === COMPLETED) resolveFailures(run, { phase });
    const problems: (Problem | false | undefined)[] = [
      earlier?.problem && {
        code: 'corrupt-file-kept',
        message: `replaced a corrupt file, which is kept as ${copy}`,
        hint: 'Check it for anything that the new one lacks.',
      },
      isPhase &&
        !USUAL_STATUS.test(status) && {
          code: 'unfinished-status',
          message: `the status "${status}" counts as unfinished`,
          hint: `Write "${COMPLETED}" if the phase is done.`,
        },
    ];
    return { path, diagnostics: problems.flatMap((problem) => (problem ? warningAt(path, problem) : [])) };
  });
}

export async function gate(
  run: RunFolder,
  number: number,
  written: string,
  options: GateOptions,
): Promise<HandoffStatus> {
  const result = checkResult(number, written);
  return run.change(() => {
    writeGate(run, number, result, options);
    if (result === 'passed') resolveFailures(run, { gate: number });
    return statusOf(run);
  });
}

export async function fail(run: RunFolder, message: string, options: FailOptions): Promise<HandoffStatus> {
  if (message.trim() === '')
    throw new SkillfoldError('USAGE', 'the message is empty', { hint: 'Say what went wrong.' });
  return run.change(() => {
    if (options.gate !== undefined) writeGate(run, options.gate, checkResult(options.gate, 'failed'), {});
    const { nextPhase, phases } = statusOf(run);
    const phase = options.phase ?? nextPhase ?? phases.at(-1)?.phase ?? 1;
    writeFailure(run, message, { ...options, phase }, readPhaseFiles(run));
    return statusOf(run);
  });
}

/** Fills in a missing `phase`, `name` and `timestamp`. The status has no default, as only the caller knows it. */
function completePhase(text: string, file: string, origin: string, { final }: WriteOptions): string {
  const [, number, slug] = PHASE_FILE.exec(file) ?? [];
  const given = parseFile(versioned, text, origin);
  const defaults = Object.entries({ phase: Number(number), name: slug, timestamp: now() });
  const missing = Object.fromEntries(defaults.filter(([key]) => given[key] === undefined));
  const completed = withKeys(text, { ...missing, ...(final && { final }) });
  parsePhase(completed, file, origin);
  return completed.endsWith('\n') ? completed : `${completed}\n`;
}

/** A phase that is written twice, as after a kill, differs only in the time that it was given. */
function withoutTime(json: string): string {
  return json.replace(/"timestamp": "[^"]*"/, '');
}
