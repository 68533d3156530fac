import { removeIfUnchanged } from '../../fs/atomic-write.js';
import { statOrUndefined } from '../../fs/paths.js';
import { readIfThere } from '../../fs/read-file.js';
import { groupBy, isRecord } from '../../util/collections.js';
import { oneLine, paragraphs, printJson, shorten } from '../../util/wording.js';
import { GATE_KEY } from './gates.js';
import { FORMAT_VERSION } from './json-file.js';
import { COMPLETED, type PhaseFile, readPhaseFiles } from './phases.js';
import { readSummary } from './read.js';
import { ARCHIVE, type RunFolder, SUMMARY_FILE, WORK } from './run-folder.js';
import { statusOf } from './status.js';

export interface CompactOptions {
  /** Defaults to a few facts from each file. */
  readonly summary?: string;
}

export interface Compaction {
  /** The original names of the archived files. They can still be read by these names. */
  readonly archived: readonly string[];
  /** What was added to summary.md. */
  readonly summary: string;
}

/** The keys that other tools read from a phase file. They stay in the stub that replaces an archived file. */
const STUB_KEY = /^(?:phase|name|status|timestamp|moduleIdentifier|moduleReady|allGates|final)$/;
const SECRET_KEY = /secret|token|password|credential|key$/i;
const MAX_FACTS = 4;
const MAX_FACT_CHARS = 80;

/** Each file is copied to the archive before it is replaced or deleted, so an interruption loses nothing. */
export async function compact(run: RunFolder, options: CompactOptions): Promise<Compaction> {
  return run.started().change(() => {
    const { phases, nextPhase } = statusOf(run);
    const isFinished = (number: number): boolean =>
      number !== nextPhase && phases.some(({ phase, status }) => phase === number && status === COMPLETED);
    const finished = readPhaseFiles(run).filter(({ phase }) => isFinished(phase));
    const files = finished.filter(({ file, detail }) => detail === file);
    const notes = run.filesIn(WORK).filter(
      nextPhase === null
        ? () => true
        : belongsTo(
            run,
            files,
            phases.every(({ phase }) => isFinished(phase)),
          ),
    );
    const archived = [...files.map(({ file }) => file), ...notes];
    // A run that was killed has summed up files that it did not get to replace.
    const isSummedUp = (file: string): boolean => isArchived(run, file) && readSummary(run).includes(file);
    const isResuming = archived.length > 0 && archived.every(isSummedUp);
    const copied = new Map(archived.map((file) => [file, archive(run, file)]));

    const pointers = archived.length > 0 && `Full details, in ${ARCHIVE}/: ${archived.join(', ')}`;
    const summary = paragraphs([
      options.summary?.trim() || [...groupBy(files, ({ phase }) => phase).values()].map(summarise).join('\n'),
      pointers,
    ]);
    if (!isResuming && !readSummary(run).includes(summary))
      run.write(SUMMARY_FILE, `${paragraphs([readSummary(run), summary])}\n`);
    for (const phaseFile of files) run.write(phaseFile.file, printJson(stubOf(phaseFile)), copied.get(phaseFile.file));
    for (const note of notes) removeIfUnchanged(run.pathOf(note), copied.get(note) ?? Buffer.alloc(0), run.guard);
    return { archived, summary };
  });
}

/**
 * Notes do not record their phase. A note belongs to a finished phase if that phase's file mentions it or, when no
 * phase is in progress, if the note is no newer than the last phase file.
 */
function belongsTo(run: RunFolder, files: readonly PhaseFile[], isBetweenPhases: boolean): (note: string) => boolean {
  const timeOf = (file: string): number => statOrUndefined(run.pathOf(file))?.mtimeMs ?? 0;
  const lastWritten = isBetweenPhases ? Math.max(...files.map(({ file }) => timeOf(file))) : 0;
  const mentions = JSON.stringify(files.map(({ data }) => data));
  return (note) => mentions.includes(note) || timeOf(note) <= lastWritten;
}

function isArchived(run: RunFolder, file: string): boolean {
  const [bytes, copy] = [file, `${ARCHIVE}/${file}`].map((name) => readIfThere(run.pathOf(name), run.guard));
  return copy !== undefined && bytes?.equals(copy) === true;
}

/** Gives the bytes that the archive now has. */
function archive(run: RunFolder, file: string): Buffer | undefined {
  const copy = `${ARCHIVE}/${file}`;
  const bytes = readIfThere(run.pathOf(file), run.guard);
  if (!bytes || isArchived(run, file)) return bytes;
  if (run.has(copy)) run.keepEarlier(copy);
  run.write(copy, bytes);
  return bytes;
}

function stubOf({ file, data }: PhaseFile): unknown {
  const kept = Object.entries(data ?? {}).flatMap(([key, value]) => {
    if (GATE_KEY.test(key)) return [[key, isRecord(value) ? { status: value.status } : value]];
    return STUB_KEY.test(key) ? [[key, value]] : [];
  });
  return { formatVersion: FORMAT_VERSION, ...Object.fromEntries(kept), archived: `${ARCHIVE}/${file}` };
}

function summarise(files: readonly PhaseFile[]): string {
  const { phase, data } = files[0] ?? {};
  const factsIn = (record: Readonly<Record<string, unknown>>, prefix: string): string[] =>
    Object.entries(record).flatMap(([key, value]) => {
      if (SECRET_KEY.test(key) || GATE_KEY.test(key) || (prefix === '' && STUB_KEY.test(key))) return [];
      if (isRecord(value)) return prefix === '' ? factsIn(value, `${key}.`) : [];
      const shown = Array.isArray(value) && value.some(isRecord) ? `${value.length} entries` : String(value);
      return `${prefix}${key} ${shorten(oneLine(shown), MAX_FACT_CHARS)}`;
    });
  const facts = files.flatMap((file) => factsIn(file.data ?? {}, '').slice(0, MAX_FACTS));
  return oneLine(`- Phase ${phase}, ${data?.name}${facts.length > 0 ? `: ${facts.join('; ')}` : ''}`);
}
