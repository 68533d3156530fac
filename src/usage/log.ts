// The log is a few numbered files that are only appended to. No file is ever renamed, so writers need no lock.
import { join } from 'node:path';
import { worktreeOf } from '../fs/git-folder.js';
import { namesIn, realPathOrUndefined, toPosix } from '../fs/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';

export type UsageEvent = 'suggest' | 'load' | 'read' | 'activate';

/** One line of the log. `time` is in milliseconds since 1970. */
export interface UsageLine {
  readonly project: string;
  readonly time: number;
  readonly event: UsageEvent;
  readonly id: string;
}

const FILE_NAME = /^(\d{1,9})\.v1\.jsonl$/;

export function logFile({ cacheFolder }: Workspace, number: number): string {
  return join(cacheFolder, 'usage', `${number}.v1.jsonl`);
}

/** Oldest first. */
export function logNumbers({ cacheFolder }: Workspace): number[] {
  return namesIn(join(cacheFolder, 'usage'))
    .flatMap((name) => FILE_NAME.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);
}

/** A worktree counts towards its main checkout. */
export function projectOf({ root }: Workspace): string {
  const folder = worktreeOf(root)?.inMainCheckout ?? root;
  return toPosix(realPathOrUndefined(folder) ?? folder);
}

/** Any tier can turn recording off, and none can turn it on again. Without the user's settings, their wish is unknown. */
export function isRecording(workspace: Workspace): boolean {
  return workspace.user !== undefined && scopesOf(workspace).every(({ settings }) => settings.usage !== false);
}
