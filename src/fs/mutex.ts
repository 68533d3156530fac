import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SkillfoldError, systemCode, toSkillfoldError } from '../errors/skillfold-error.js';
import { sha256 } from '../util/sha256.js';
import { temporaryPrefix } from './atomic-write.js';
import { statOrUndefined } from './paths.js';

const MAX_WAIT_MS = 120_000;
/** Whether a process of another machine lives cannot be asked, so its ticket counts for this long. */
const FOREIGN_TICKET_MS = 60_000;
const TICKET = /^([0-9a-f]{8})-(\d+)-(\d*)-\w+\.lock$/;

/**
 * Runs `work` while no other process holds the same file. Each contender writes a ticket of its own beside the
 * file, and goes on only when it sees no other live ticket. Unlike one shared lock file, a dead holder's ticket
 * can be removed at once and by anyone, with no race over who takes its place.
 */
export async function withMutex<Result>(file: string, work: () => Result | Promise<Result>): Promise<Result> {
  const name = `${machineId()}-${process.pid}-${startOf(process.pid) ?? ''}-${Math.random().toString(36).slice(2)}.lock`;
  const ticket = join(dirname(file), temporaryPrefix(file) + name);
  const deadline = Date.now() + MAX_WAIT_MS;
  try {
    for (let attempt = 1; !tryToHold(file, ticket); attempt++) {
      if (Date.now() > deadline) {
        throw new SkillfoldError('BUSY', `another process has been changing ${file} for two minutes`, {
          hint: 'Wait for it to finish, or stop it, and try again.',
        });
      }
      await sleep(Math.random() * Math.min(200, 10 * attempt));
    }
    // With the file held, an unfinished write of it can only be a dead process's.
    for (const path of companionsOf(file)) if (path.endsWith('.tmp')) rmSync(path, { force: true });
    return await work();
  } finally {
    if (statOrUndefined(ticket)) rmSync(ticket, { force: true });
  }
}

/** The tickets and unfinished writes beside a file. Taking the mutex clears those of dead processes. */
export function companionsOf(file: string): string[] {
  if (!statOrUndefined(dirname(file))) return [];
  return readdirSync(dirname(file))
    .filter((name) => name.startsWith(temporaryPrefix(file)) && /-\w+\.(?:lock|tmp)$/.test(name))
    .map((name) => join(dirname(file), name));
}

function tryToHold(file: string, ticket: string): boolean {
  const hasRival = (): boolean => companionsOf(file).some((path) => path !== ticket && isLiveTicket(file, path));
  try {
    if (hasRival()) return false;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(ticket, '');
    if (!hasRival()) return true;
    rmSync(ticket);
    return false;
  } catch (error) {
    throw toSkillfoldError(error, dirname(file));
  }
}

/** Removes a dead process's ticket on the way. */
function isLiveTicket(file: string, path: string): boolean {
  const [, machine, pid, start] = TICKET.exec(path.slice(join(dirname(file), temporaryPrefix(file)).length)) ?? [];
  if (machine === undefined) return false;
  const age = Date.now() - (statOrUndefined(path)?.mtimeMs ?? 0);
  const isLive = machine === machineId() ? isRunning(Number(pid), start) : age < FOREIGN_TICKET_MS;
  if (!isLive) rmSync(path, { force: true });
  return isLive;
}

function isRunning(pid: number, start: string | undefined): boolean {
  if (start) return startOf(pid) === start;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}

/** On Linux, when a live process started. That tells it from a zombie, and from a later one with its id. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

/** Process ids mean something only on one machine, and in one container of it. */
function machineId(): string {
  const namespace = statOrUndefined('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
  return sha256(hostname() + namespace).slice(0, 8);
}
