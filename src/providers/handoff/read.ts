import { describeSize } from '../../disclosure/file-text.js';
import { frame } from '../../disclosure/frame.js';
import { didYouMean, nearNames } from '../../errors/near-names.js';
import { fileError, SkillfoldError } from '../../errors/skillfold-error.js';
import { decodeText } from '../../fs/decode.js';
import { isFolder } from '../../fs/paths.js';
import { readBytes } from '../../fs/read-file.js';
import { parseJson } from '../../text/data-file.js';
import { oneLine, paragraphs } from '../../util/wording.js';
import { PHASE_FILE, type PhaseFile, readPhaseFile, readPhaseFiles } from './phases.js';
import { type RunFolder, SUMMARY_FILE } from './run-folder.js';
import { statusOf } from './status.js';
import { describeStatus } from './status-text.js';

const PHASE_NUMBER = /^(?:phase-?)?(\d{1,4})$/i;
const MAX_LISTED_FILES = 60;

/** Where the run stands, its summary, and the names and sizes of its files. */
export function overview(run: RunFolder): string {
  const status = statusOf(run);
  const files = [...run.names(/^(?!gate-status)[^.].*\.json$/), ...status.notes];
  return paragraphs([
    describeStatus(status, { withNotes: false }),
    readSummary(run),
    files.length > 0 && listFiles(run, files),
  ]);
}

export function readSummary(run: RunFolder): string {
  return run.has(SUMMARY_FILE) ? run.read(SUMMARY_FILE).trim() : '';
}

/** Reads and validates a file, archived or not. A number reads that phase's files, and a folder is listed. */
export function readFile(run: RunFolder, name: string): string {
  const phaseFiles = phaseFilesCalled(run, name);
  if (phaseFiles.length > 0) {
    const texts = phaseFiles.map((phaseFile) => readPhase(run, phaseFile));
    return texts.length > 1
      ? paragraphs(phaseFiles.map(({ file }, at) => frame('project_file', file, texts[at]?.trim() ?? '')))
      : (texts[0] ?? '');
  }
  const file = run.normalize(name);
  const place = run.locate(file);
  if (place === undefined) throw notFound(run, file);
  const path = run.pathOf(place);
  if (isFolder(path)) {
    const files = run.filesEverIn(file);
    return files.length > 0 ? listFiles(run, files) : '';
  }
  const text = decodeText(readBytes(path, run.guard, 'fileBytes'))?.text;
  if (/\.json$/i.test(file)) parseJson(text ?? '', path);
  return text ?? `${file} is a binary file, at ${path}`;
}

/** The phase files that a file's name or a phase's number stands for. */
export function phaseFilesCalled(run: RunFolder, name: string): PhaseFile[] {
  const number = PHASE_NUMBER.exec(name)?.[1];
  if (number !== undefined) return readPhaseFiles(run).filter(({ phase }) => phase === Number(number));
  const file = run.normalize(name);
  return PHASE_FILE.test(file) && run.has(file) ? [readPhaseFile(run, file)] : [];
}

/** The path of a file's full content, which is in the archive once the file has been compacted. */
export function contentPathOf(run: RunFolder, file: string): string {
  return PHASE_FILE.test(file) ? readPhaseFile(run, file).detail : (run.locate(file) ?? file);
}

function readPhase(run: RunFolder, { detail, problem }: PhaseFile): string {
  if (!problem) return run.read(detail);
  const hint = 'It has been left as it is. Repair it, or write that phase again.';
  throw fileError('INVALID_FILE', problem.message, { path: problem.path ?? detail, line: problem.line, hint });
}

function listFiles(run: RunFolder, files: readonly string[]): string {
  const sizeOf = (file: string): string => {
    try {
      return describeSize(run.pathOf(contentPathOf(run, file)), run.guard);
    } catch {
      return 'unreadable';
    }
  };
  const lines = files.slice(0, MAX_LISTED_FILES).map((file) => `- ${oneLine(file)} (${sizeOf(file)})`);
  const rest = files.length - lines.length;
  return [
    'Files, with their tokens:',
    ...lines,
    ...(rest > 0 ? [`- and ${rest} more. Read a folder to list it.`] : []),
  ].join('\n');
}

function notFound(run: RunFolder, file: string): SkillfoldError {
  const candidates = nearNames(file, [...run.names(/^[^.]/), ...statusOf(run).notes]);
  const problem = run.exists ? `the run ${run.name} has no ${file}` : `the run ${run.name} has not been started`;
  return new SkillfoldError('NOT_FOUND', problem, {
    hint: didYouMean(candidates, '`skillfold handoff status` shows what there is.'),
    candidates,
  });
}
