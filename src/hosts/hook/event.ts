import * as z from 'zod';
import type { Budget } from '../../disclosure/budget.js';
import type { DisclosureContext } from '../../disclosure/context.js';
import type { Ledger } from '../../disclosure/ledger.js';
import { parseJson, validate } from '../../text/data-file.js';
import { isRecord } from '../../util/collections.js';
import type { EnvironmentVariables } from '../../workspace/environment.js';
import type { HookKind } from '../../workspace/host.js';
import { CLIENTS, type HostName } from '../../workspace/host-table.js';
import type { HostView } from '../view.js';

// What hosts send to a hook, and what they take as its answer.

const optionalText = z.string().nullish();
const inputSchema = z.object({
  hook_event_name: z.string(),
  session_id: optionalText,
  cwd: optionalText,
  source: optionalText,
  prompt: optionalText,
  agent_id: optionalText,
  agent_type: optionalText,
  transcript_path: optionalText,
  tool_name: optionalText,
  tool_input: z.record(z.string(), z.unknown()).catch({}).default({}),
  tool_response: z.object({ returnDisplay: z.string(), error: z.unknown().optional() }).optional().catch(undefined),
});

export type HookEvent = z.output<typeof inputSchema> & { readonly kind: HookKind };

/** The fields of `hookSpecificOutput`. */
export type HookAnswer = { readonly additionalContext?: string } & Readonly<Record<string, unknown>>;

/** What every answer is made from. */
export interface HookCall {
  readonly event: HookEvent;
  readonly view: HostView;
  readonly context: DisclosureContext & { readonly ledger: Ledger };
  /** The room for the answer's text. */
  readonly limit: Budget;
}

/** Undefined for an event that is not for us. */
export function parseEvent(json: string, host: HostName, variables: EnvironmentVariables): HookEvent | undefined {
  const data = parseJson(json, 'stdin');
  const fields = isRecord(data) ? data : {};
  // Copilot runs Claude Code's hooks too, and drops their answers.
  if (host === 'claude' && variables.COPILOT_CLI && 'timestamp' in fields) return undefined;
  // It also sends this one event without a name.
  const named =
    'agentName' in fields ? { hook_event_name: 'SubagentStart', session_id: fields.sessionId, ...fields } : data;
  const input = validate(inputSchema, named, { path: 'stdin' });
  const events = Object.entries(CLIENTS[host].hooks?.events ?? {});
  const kind = events.find(([, { name }]) => name === input.hook_event_name)?.[0] as HookKind | undefined;
  return kind && { ...input, kind };
}

/** A line of JSON, or nothing. */
export function printAnswer({ event, view }: HookCall, { additionalContext, ...rest }: HookAnswer): string {
  const answer = { ...(additionalContext && { additionalContext }), ...rest };
  if (Object.keys(answer).length === 0) return '';
  const isFlat = view.row.hooks?.form === 'flat';
  return JSON.stringify(isFlat ? answer : { hookSpecificOutput: { hookEventName: event.hook_event_name, ...answer } });
}
