import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { moveEntry } from '../../fs/entries.js';
import { withMutex } from '../../fs/mutex.js';
import { printJson } from '../../util/wording.js';
import type { AiosFiles } from './aios-files.js';
import { detectWorkflow, leavesWorkflow, type Pattern } from './patterns.js';
import type { Persona } from './persona.js';
import { commandName, isLive, MAX_RECENT_ENTRIES, namesIn, readState, STATE_FILE, type State } from './session.js';

const FORMAT_VERSION = 1;

/** Saves a command to the state file. Unknown keys are preserved, and a corrupt file is moved aside. */
export async function recordCommand(
  files: AiosFiles,
  patterns: readonly Pattern[],
  agent: Pick<Persona, 'id' | 'name'>,
  written: string,
): Promise<void> {
  const command = commandName(written);
  if (command === '')
    throw new SkillfoldError('USAGE', 'there is no command to record', { hint: 'Give its name, such as develop.' });
  const path = files.state(STATE_FILE);
  const { guard } = files.workspace;
  guard.checkWrite(path);
  await withMutex(path, guard, () => {
    const now = Date.now();
    const earlier = readState(files);
    if (!earlier && existsSync(path)) moveEntry(path, `${path}.${now}.corrupt`, guard);
    const state = earlier && isLive(earlier) ? earlier : beginSession(earlier, now);

    const lastCommands = [...state.lastCommands, command].slice(-MAX_RECENT_ENTRIES);
    const isSameAgent = namesIn(state.agentSequence, 'agentId').at(-1) === agent.id;
    const arrival = isSameAgent ? [] : [{ agentId: agent.id, agentName: agent.name, activatedAt: now }];
    const agentSequence = [...state.agentSequence, ...arrival].slice(-MAX_RECENT_ENTRIES);
    const staysInWorkflow = state.workflowActive && !leavesWorkflow(command, String(state.workflowActive), patterns);
    const workflowActive = staysInWorkflow
      ? state.workflowActive
      : detectWorkflow(namesIn(lastCommands, 'command').map(commandName), patterns);
    writeAtomically(
      path,
      printJson({
        formatVersion: FORMAT_VERSION,
        ...state,
        lastActivity: now,
        workflowActive,
        lastCommands,
        agentSequence,
      }),
      guard,
    );
  });
}

/** A state file without `lastActivity` was written by another tool, so its session id and story are kept. */
function beginSession(earlier: State | undefined, now: number): State {
  const identity = { sessionId: randomUUID(), startTime: now, currentStory: null };
  const empty = { lastActivity: now, workflowActive: null, lastCommands: [], agentSequence: [] };
  return { ...identity, ...earlier, ...(earlier?.lastActivity ? identity : {}), ...empty };
}
