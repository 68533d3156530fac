import { readlinkSync, rmSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SkillfoldError, systemCode, toSkillfoldError } from '../errors/skillfold-error.js';
import { sha256 } from '../util/sha256.js';
import { sweepTemporaries, temporaryPrefix } from './atomic-write.js';
import { makeFolder, removeEmptyFolders, removeEntry } from './entries.js';
import { Guard } from './guard.js';
import { ancestorsOf, isEntry, isFile, namesIn, statOrUndefined } from './paths.js';
import { isRunning, startTimeOf } from './processes.js';

const MAX_WAIT_MS = 120_000;
/** We cannot check whether a process on another machine is alive, so its ticket expires unless it is renewed. */
const MAX_REMOTE_TICKET_AGE_MS = 60_000;
const TICKET = /^([0-9a-f]{8})-(\d+)-(\d*)-\w+\.lock$/;

/**
 * Runs `work` while no other process holds the mutex for `file`. Each process creates its own lock file (a ticket) next
 * to `file`, and proceeds only if it sees no other live ticket. With one shared lock file, processes would race to
 * replace a dead holder's lock; a dead process's ticket can safely be deleted by anyone.
 */
export async function withMutex<Result>(
  file: string,
  guard: Guard,
  work: () => Result | Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  guard.checkWrite(dirname(file));
  const deadline = Date.now() + MAX_WAIT_MS;
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    const ticket = liveTicketsOf(file).length === 0 ? new Ticket(file, guard) : undefined;
    let other: string | undefined;
    try {
      other = liveTicketsOf(file).find((path) => path !== ticket?.path);
      if (ticket && other === undefined) {
        sweepTemporaries(dirname(file), guard);
        // Earlier releases named their temporary files differently.
        for (const path of companionsOf(file))
          if (/\.\d+-[a-z\d]{8}\.tmp$/.test(path) && isFile(path)) removeEntry(path, guard);
        return await work();
      }
    } finally {
      ticket?.release();
    }
    if (other !== undefined && Date.now() > deadline) {
      throw new SkillfoldError('BUSY', `another process has been changing ${file} for two minutes`, {
        hint: `Wait for it to finish, or stop it, and try again. If there is none, delete ${other}.`,
      });
    }
    await sleep(Math.random() * Math.min(200, 10 * attempt));
  }
}

/** An empty file that tells other processes that this one is at work on `file`. */
export class Ticket {
  readonly path: string;
  private readonly madeFolders: readonly string[];
  private readonly renewal: NodeJS.Timeout;

  constructor(
    file: string,
    private readonly guard: Guard,
  ) {
    const name = [machineId(), process.pid, startTimeOf(process.pid) ?? '', Math.random().toString(36).slice(2)].join(
      '-',
    );
    this.path = join(dirname(file), `${temporaryPrefix(file)}${name}.lock`);
    this.madeFolders = this.create();
    this.renewal = setInterval(
      () => utimes(this.path, new Date(), new Date(), () => {}),
      MAX_REMOTE_TICKET_AGE_MS / 4,
    ).unref();
  }

  release(): void {
    clearInterval(this.renewal);
    rmSync(this.path, { force: true });
    removeEmptyFolders(this.madeFolders, this.guard);
  }

  /** Gives the folders that it had to make, innermost first. */
  private create(isRetry = false): string[] {
    const folder = dirname(this.path);
    const missing = ancestorsOf(folder).filter((above) => !isEntry(above));
    try {
      makeFolder(folder, this.guard);
      writeFileSync(this.path, '', { flag: 'wx' });
      return missing;
    } catch (error) {
      // The last holder may have just removed the folder that it made.
      if (systemCode(error) === 'ENOENT' && !isRetry) return this.create(true);
      throw toSkillfoldError(error, folder);
    }
  }
}

/** Lists a file's tickets and temporary files. Taking the mutex deletes those left by dead processes. */
export function companionsOf(file: string): string[] {
  return namesIn(dirname(file))
    .filter((name) => name.startsWith(temporaryPrefix(file)) && /-\w+\.(?:lock|tmp)$/.test(name))
    .map((name) => join(dirname(file), name));
}

/** Also deletes the tickets whose process is dead. */
export function liveTicketsOf(file: string): string[] {
  return companionsOf(file).filter((path) => {
    const [, machine, pid, start] = TICKET.exec(basename(path).slice(temporaryPrefix(file).length)) ?? [];
    if (machine === undefined) return false;
    // A date far ahead comes from a wrong clock, and would otherwise count until then.
    const age = Math.abs(Date.now() - (statOrUndefined(path)?.mtimeMs ?? 0));
    const isLive = machine === machineId() ? isRunning(Number(pid), start) : age < MAX_REMOTE_TICKET_AGE_MS;
    if (!isLive) removeEntry(path, Guard.trusting());
    return isLive;
  });
}

/** Identifies the host and PID namespace, since a process id is meaningless outside them. */
function machineId(): string {
  const namespace = statOrUndefined('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
  return sha256(hostname() + namespace).slice(0, 8);
}
