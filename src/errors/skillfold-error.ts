export type ErrorCode =
  | 'USAGE'
  | 'NOT_FOUND'
  | 'AMBIGUOUS'
  | 'ALREADY_EXISTS'
  | 'INVALID_CONFIG'
  | 'INVALID_FILE'
  | 'LIMIT_EXCEEDED'
  | 'FORBIDDEN_PATH'
  | 'TEMPLATE_CYCLE'
  | 'WRONG_STEP'
  | 'UNMET_NEEDS'
  | 'UNFINISHED'
  | 'NETWORK'
  | 'RATE_LIMITED'
  | 'ACCESS_DENIED'
  | 'INVALID_SOURCE'
  | 'EMPTY_SOURCE'
  | 'INTEGRITY'
  | 'OFFLINE'
  | 'LOCAL_EDITS'
  | 'MERGE_CONFLICT'
  | 'POLICY'
  | 'BAD_SIGNATURE'
  | 'INVALID_LOCK'
  | 'LOCK_MISMATCH'
  | 'BUSY'
  | 'SQLITE_UNAVAILABLE'
  | 'IO_ERROR'
  | 'INTERNAL';

export interface ErrorDetails {
  readonly hint: string;
  readonly candidates?: readonly string[];
  readonly path?: string;
  readonly line?: number;
  readonly cause?: unknown;
}

/** Every failure that Skillfold expects. Programs branch on `code`; people read `message` and `hint`. */
export class SkillfoldError extends Error {
  override readonly name = 'SkillfoldError';
  readonly code: ErrorCode;
  /** What to do next. */
  readonly hint: string;
  /** Names that the caller may have meant. */
  readonly candidates?: readonly string[];
  /** The file at fault, and the line in it. */
  readonly path?: string;
  readonly line?: number;

  constructor(code: ErrorCode, message: string, details: ErrorDetails) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.hint = details.hint;
    this.candidates = details.candidates;
    this.path = details.path;
    this.line = details.line;
  }
}

/** An error in a file, worded `path:line: problem` as editors and terminals expect. */
export function fileError(code: ErrorCode, problem: string, details: ErrorDetails & { path: string }): SkillfoldError {
  const where = details.line === undefined ? details.path : `${details.path}:${details.line}`;
  const error = new SkillfoldError(code, `${where}: ${problem}`, details);
  problems.set(error, problem);
  return error;
}

const problems = new WeakMap<SkillfoldError, string>();

/** The message without the file's path, where that file is the one at fault. */
export function problemIn(path: string, error: SkillfoldError): string {
  return (error.path === path && problems.get(error)) || error.message;
}

export function hasCode(error: unknown, ...codes: readonly ErrorCode[]): error is SkillfoldError {
  return error instanceof SkillfoldError && codes.includes(error.code);
}

/** The `ENOENT`-style code of a system error. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const NO_ACCESS = [
  'permission denied',
  `Check who owns it and who may use it${process.platform === 'win32' ? ', and close any program that has it open' : ''}.`,
] as const;
const SYSTEM_PROBLEMS: Readonly<Record<string, readonly [problem: string, hint: string]>> = {
  ENOENT: ['no such file or folder', 'Check the path, and that no link on the way dangles.'],
  ENOTDIR: ['part of the path is a file, not a folder', 'Check the path.'],
  EEXIST: ['a file is in the way', 'Move it aside.'],
  EISDIR: ['is a folder, not a file', 'Name a file.'],
  ELOOP: ['symbolic links lead in a circle', 'Remove the link.'],
  ENOSPC: ['the disk is full', 'Free some space and try again.'],
  EDQUOT: ['the disk quota is used up', 'Free some space and try again.'],
  EFBIG: ['the file is larger than the system allows', 'Raise the limit on file sizes.'],
  EROFS: ['the file system is read-only', 'Choose a place that can be written.'],
  EACCES: NO_ACCESS,
  EPERM: NO_ACCESS,
};

/** Words a file system failure for people. Anything else is a bug, and is thrown on. */
export function toSkillfoldError(error: unknown, path?: string): SkillfoldError {
  if (error instanceof SkillfoldError) return error;
  if (!(error instanceof Error && 'syscall' in error)) throw error;
  const [problem, hint] = SYSTEM_PROBLEMS[systemCode(error) ?? ''] ?? [error.message, 'Check the path and the disk.'];
  const place = path ?? ('path' in error ? String(error.path) : undefined);
  return place === undefined
    ? new SkillfoldError('IO_ERROR', problem, { hint, cause: error })
    : fileError('IO_ERROR', problem, { hint, path: place, cause: error });
}

/** For an argument that a caller without types may have got wrong. */
export function checkChoice<Choice extends string>(written: string, choices: readonly Choice[], noun: string): Choice {
  const choice = choices.find((known) => known === written);
  if (choice !== undefined) return choice;
  throw new SkillfoldError('USAGE', `"${written}" is not a ${noun}`, { hint: `Use one of ${choices.join(', ')}.` });
}
