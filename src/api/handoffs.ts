import { type Disclosure, disclose } from '../disclosure/disclosure.js';
import { hasCode } from '../errors/skillfold-error.js';
import { type CheckOptions, check, type HandoffCheck } from '../providers/handoff/check.js';
import { clean } from '../providers/handoff/clean.js';
import { type Compaction, type CompactOptions, compact } from '../providers/handoff/compact.js';
import type { FailOptions } from '../providers/handoff/failures.js';
import type { GateOptions } from '../providers/handoff/gates.js';
import { overview, readFile } from '../providers/handoff/read.js';
import { RunFolder, runNames } from '../providers/handoff/run-folder.js';
import { type HandoffStatus, statusOf } from '../providers/handoff/status.js';
import { fail, gate, type WriteOptions, type WrittenFile, write } from '../providers/handoff/write.js';
import type { Workspace } from '../workspace/workspace.js';

/** One run's folder in `.claude/.localmemory`, through which agents pass work on. */
export interface Handoff {
  /** `file` is `phase-NN-NAME.json`, or a note in `_work/`. */
  write(file: string, content: string | Uint8Array, options?: WriteOptions): Promise<WrittenFile>;
  /** Reads a file, or a phase by its number. With no argument, gives the run's summary and its list of files. */
  read(file?: string): Promise<Disclosure>;
  /** Reports which of the required files, phases and gates are not ready. */
  check(needs?: readonly string[], options?: CheckOptions): Promise<HandoffCheck>;
  gate(gate: number, result: 'passed' | 'failed', options?: GateOptions): Promise<HandoffStatus>;
  fail(message: string, options?: FailOptions): Promise<HandoffStatus>;
  status(): Promise<HandoffStatus>;
  /** Archives the detail of finished phases. It can still be checked and read by the same names. */
  compact(options?: CompactOptions): Promise<Compaction>;
  /** Removes `_work/` from a finished run. */
  clean(): Promise<{ readonly removed: readonly string[] }>;
}

export function createHandoff(workspace: Workspace, name: string): Handoff {
  const run = new RunFolder(workspace, name);
  return {
    write: (file, content, options = {}) => write(run, file, content, options),
    read: async (file) => disclose(file === undefined ? overview(run) : readFile(run, file)),
    check: async (needs = [], options = {}) => check(run, needs, options),
    gate: (number, result, options = {}) => gate(run, number, result, options),
    fail: (message, options = {}) => fail(run, message, options),
    status: async () => statusOf(run),
    compact: (options = {}) => compact(run, options),
    clean: () => clean(run),
  };
}

/** Skips folders that cannot be runs, such as a symlink that points elsewhere. */
export function listHandoffs(workspace: Workspace): HandoffStatus[] {
  return runNames(workspace).flatMap((name) => {
    try {
      return statusOf(new RunFolder(workspace, name));
    } catch (error) {
      if (hasCode(error, 'FORBIDDEN_PATH')) return [];
      throw error;
    }
  });
}
