import { Budget } from '../../disclosure/budget.js';
import { Ledger } from '../../disclosure/ledger.js';
import { installIfOutdated } from '../../registry/catch-up.js';
import { openSnapshot } from '../../registry/open-snapshot.js';
import type { RootOptions } from '../../registry/roots.js';
import type { LocationOptions } from '../../workspace/environment.js';
import type { HookKind } from '../../workspace/host.js';
import type { HostName } from '../../workspace/host-table.js';
import { openWorkspace } from '../../workspace/workspace.js';
import { connectionOf } from '../connection.js';
import { hintsFor } from '../host-catalog.js';
import { openView } from '../view.js';
import { answerAgent } from './agent.js';
import { answerConfig } from './config.js';
import { type HookAnswer, type HookCall, type HookEvent, parseEvent, printAnswer } from './event.js';
import { answerPrompt } from './prompt.js';
import { answerStart } from './start.js';
import { answerTool } from './tool.js';

export interface HookOptions extends LocationOptions, RootOptions {
  /** The hook is one of the user's own settings. */
  readonly isUsers?: boolean;
}

const ANSWERS: Readonly<Record<HookKind, (call: HookCall) => HookAnswer | Promise<HookAnswer>>> = {
  start: answerStart,
  prompt: answerPrompt,
  agent: answerAgent,
  tool: answerTool,
  config: answerConfig,
  compacting({ context }) {
    context.ledger.compact();
    return {};
  },
};

/** Answers one of a host's hooks with a line of JSON, or with nothing. */
export async function answerHook(host: HostName, json: string, options: HookOptions): Promise<string> {
  const event = parseEvent(json, host, options.env ?? process.env);
  if (!event) return '';
  const workspace = await openWorkspace({ ...options, cwd: options.cwd ?? event.cwd ?? undefined });
  if ((await connectionOf(host, workspace)).hasUserHooks && !options.isUsers) return '';
  const opened = await openSnapshot(workspace, options);
  const view = await openView(host, event.kind === 'tool' ? opened : await installIfOutdated(opened));

  const session = sessionOf(event);
  const hints = hintsFor(view, { session, repeatsDirs: !!options.dirs?.length });
  const context = { snapshot: view.snapshot, hints, ledger: new Ledger(workspace.cacheFolder, session) };
  const call = { event, view, context, limit: new Budget(undefined, view.row.hooks?.maxCharacters) };
  return printAnswer(call, await ANSWERS[event.kind](call));
}

/** A sub-agent shares its parent's session id but not its context, so it needs a ledger of its own. */
function sessionOf({ kind, session_id: session, agent_id: agent }: HookEvent): string | undefined {
  if (session && agent && kind !== 'start') return `${session}.${agent}`;
  return kind === 'agent' ? undefined : (session ?? undefined);
}
