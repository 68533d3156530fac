import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SkillfoldError, systemCode, toSkillfoldError } from '../errors/skillfold-error.js';
import { sha256 } from '../util/sha256.js';
import { temporaryPrefix } from './atomic-write.js';
import { statOrUndefined } from './paths.js';

const MAX_WAIT_MS = 120_000;
/** We cannot check whether a process on another machine is alive, so its ticket expires after this long. */
const MAX_REMOTE_TICKET_AGE_MS = 60_000;
const TICKET = /^([0-9a-f]{8})-(\d+)-(\d*)-\w+\.lock$/;

/**
 * Runs `work` while no other process holds the mutex for `file`. Each process creates its own lock file (a ticket) next
 * to `file`, and proceeds only if it sees no other live ticket. With one shared lock file, processes would race to
 * replace a dead holder's lock; a dead process's ticket can safely be deleted by anyone.
 */
export async function withMutex<Result>(file: string, work: () => Result | Promise<Result>): Promise<Result> {
  const name = `${machineId()}-${process.pid}-${startTimeOf(process.pid) ?? ''}-${Math.random().toString(36).slice(2)}.lock`;
  const ticket = join(dirname(file), temporaryPrefix(file) + name);
  const deadline = Date.now() + MAX_WAIT_MS;
  try {
    for (let attempt = 1; !tryToAcquire(file, ticket); attempt++) {
      if (Date.now() > deadline) {
        throw new SkillfoldError('BUSY', `another process has been changing ${file} for two minutes`, {
          hint: 'Wait for it to finish, or stop it, and try again.',
        });
      }
      await sleep(Math.random() * Math.min(200, 10 * attempt));
    }
    // We hold the mutex, so any temporary file for this path was left by a process that died while writing.
    for (const path of companionsOf(file)) if (path.endsWith('.tmp')) rmSync(path, { force: true });
    return await work();
  } finally {
    if (statOrUndefined(ticket)) rmSync(ticket, { force: true });
  }
}

/** Lists a file's tickets and temporary files. Taking the mutex deletes those left by dead processes. */
export function companionsOf(file: string): string[] {
  if (!statOrUndefined(dirname(file))) return [];
  return readdirSync(dirname(file))
    .filter((name) => name.startsWith(temporaryPrefix(file)) && /-\w+\.(?:lock|tmp)$/.test(name))
    .map((name) => join(dirname(file), name));
}

function tryToAcquire(file: string, ticket: string): boolean {
  const hasOtherTicket = (): boolean => companionsOf(file).some((path) => path !== ticket && isLiveTicket(file, path));
  try {
    if (hasOtherTicket()) return false;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(ticket, '');
    if (!hasOtherTicket()) return true;
    rmSync(ticket);
    return false;
  } catch (error) {
    throw toSkillfoldError(error, dirname(file));
  }
}

/** Also deletes the ticket if its process is dead. */
function isLiveTicket(file: string, path: string): boolean {
  const [, machine, pid, start] = TICKET.exec(path.slice(join(dirname(file), temporaryPrefix(file)).length)) ?? [];
  if (machine === undefined) return false;
  const age = Date.now() - (statOrUndefined(path)?.mtimeMs ?? 0);
  const isLive = machine === machineId() ? isRunning(Number(pid), start) : age < MAX_REMOTE_TICKET_AGE_MS;
  if (!isLive) rmSync(path, { force: true });
  return isLive;
}

function isRunning(pid: number, start: string | undefined): boolean {
  if (start) return startTimeOf(pid) === start;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}

/** A process's start time on Linux, which detects a reused process id. Undefined for a zombie or a dead process. */
function startTimeOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

/** Identifies the host and PID namespace, since a process id is meaningless outside them. */
function machineId(): string {
  const namespace = statOrUndefined('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
  return sha256(hostname() + namespace).slice(0, 8);
}
