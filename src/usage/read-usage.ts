import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { groupBy } from '../util/collections.js';
import { millisecondsIn } from '../util/duration.js';
import type { Workspace } from '../workspace/workspace.js';
import type { UsageEvent } from './log.js';
import { isRecording, logFile, logNumbers, projectOf } from './log.js';

export interface SkillUse {
  readonly suggested: number;
  readonly loads: number;
  readonly reads: number;
  /** The time of its last load or read. */
  readonly lastUsed: string | null;
}

export interface UsageRecord {
  readonly isOn: boolean;
  /** The time of the project's first event in the period. */
  readonly from: string | null;
  /** By id. */
  readonly skills: ReadonlyMap<string, SkillUse>;
}

const MAX_TIME = 8.64e15;
const lineSchema = z.object({ time: z.number().min(0).max(MAX_TIME), event: z.string(), id: z.string() });

/** This project's usage. `since` is a length of time, such as `30d`. */
export function readUsage(workspace: Workspace, since?: string): UsageRecord {
  const period = since === undefined ? Number.POSITIVE_INFINITY : millisecondsIn(since);
  if (period === undefined)
    throw new SkillfoldError('USAGE', `"${since}" is no length of time`, { hint: 'Write it as 12h, 30d or 4w.' });
  const start = Date.now() - period;
  const lines = linesOf(workspace)
    .filter(({ time }) => time >= start)
    .sort((a, b) => a.time - b.time);
  const timeOf = (line: { time: number } | undefined): string | null =>
    line ? new Date(line.time).toISOString() : null;
  const bySkill = groupBy(
    lines.filter(({ event }) => event !== 'activate'),
    ({ id }) => id,
  );
  const skills = [...bySkill].map(([id, own]): [string, SkillUse] => {
    const count = (wanted: UsageEvent): number => own.filter(({ event }) => event === wanted).length;
    const lastUsed = timeOf(own.findLast(({ event }) => event !== 'suggest'));
    return [id, { suggested: count('suggest'), loads: count('load'), reads: count('read'), lastUsed }];
  });
  return { isOn: isRecording(workspace), from: timeOf(lines[0]), skills: new Map(skills) };
}

function linesOf(workspace: Workspace): z.output<typeof lineSchema>[] {
  const opening = `{"project":${JSON.stringify(projectOf(workspace))},`;
  return logNumbers(workspace)
    .flatMap((number) => attempt(() => readFileSync(logFile(workspace, number), 'utf8').split('\n')) ?? [])
    .filter((line) => line.startsWith(opening))
    .flatMap((line) => attempt(() => lineSchema.parse(JSON.parse(line))) ?? []);
}

/** A file that a writer has just dropped, or a line that was cut short, costs only itself. */
function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
