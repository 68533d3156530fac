import { readFileSync } from 'node:fs';
import { systemCode } from '../errors/skillfold-error.js';

/** `start` is its start time, where that is known. */
export function isRunning(pid: number, start?: string): boolean {
  if (start) return startTimeOf(pid) === start;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}

/** A process's start time on Linux, which detects a reused process id. Undefined for a zombie or a dead process. */
export function startTimeOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

interface BackgroundOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** How long to wait for its end. */
  readonly waitMs?: number;
}

/** Starts Node with these arguments. It outlives this process, and nobody minds if it fails. */
export async function startInBackground(
  args: readonly string[],
  { cwd, env, waitMs = 0 }: BackgroundOptions,
): Promise<void> {
  // Everyday commands load this file, and start no program.
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, args, { cwd, env, detached: true, stdio: 'ignore', windowsHide: true });
  let timer: NodeJS.Timeout | undefined;
  await new Promise((resolve) => {
    timer = setTimeout(resolve, waitMs);
    child.on('error', resolve).on('exit', resolve);
  });
  clearTimeout(timer);
  child.unref();
}
