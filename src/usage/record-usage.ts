import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { statOrUndefined } from '../fs/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { UsageEvent, UsageLine } from './log.js';
import { isRecording, logFile, logNumbers, projectOf } from './log.js';

const MAX_FILE_BYTES = 2 ** 20;
const KEPT_FILES = 4;

/** Never throws: a use that is not counted matters less than the command that it belongs to. */
export function recordUsage(workspace: Workspace, event: UsageEvent, ids: readonly string[]): void {
  if (ids.length === 0 || !isRecording(workspace)) return;
  try {
    const [project, time] = [projectOf(workspace), Date.now()];
    const lines = ids.map((id) => `\n${JSON.stringify({ project, time, event, id } satisfies UsageLine)}`);
    // Each line brings its own start, so one that a crash cut short does not spoil the next.
    appendFileSync(currentFile(workspace), lines.join(''), { mode: 0o600 });
  } catch {}
}

/** Writers that find the newest file full all go on to the same next one. */
function currentFile(workspace: Workspace): string {
  const numbers = logNumbers(workspace);
  const newest = numbers.at(-1) ?? 1;
  const file = logFile(workspace, newest);
  if (numbers.length === 0) mkdirSync(dirname(file), { recursive: true });
  if ((statOrUndefined(file)?.size ?? 0) < MAX_FILE_BYTES) return file;
  for (const number of numbers)
    if (number <= newest + 1 - KEPT_FILES) rmSync(logFile(workspace, number), { force: true });
  return logFile(workspace, newest + 1);
}
