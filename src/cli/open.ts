import { createDiscloser, type Discloser } from '../api/discloser.js';
import { openContext } from '../api/registry.js';
import type { Diagnostic } from '../core/diagnostics.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { TRACKS } from '../project/track.js';
import type { Snapshot } from '../registry/snapshot.js';
import type { Flags, Invocation } from './command.js';
import type { Terminal } from './terminal.js';
import { printWarnings, summariseWarnings } from './warnings.js';

const MOST_SETUP_WARNINGS = 2;

export const KIND_FLAG = {
  kind: { value: 'KIND', help: 'skill (default), agent, template or workflow' },
} as const satisfies Flags;
export const USER_FLAG = { user: { help: 'In the user tier (~/.skills), not the project' } } as const satisfies Flags;
export const TRACK_FLAG = {
  track: { value: 'TRACK', choices: TRACKS, help: 'How much to load' },
} as const satisfies Flags;
export const SESSION_FLAGS = {
  session: { value: 'ID', help: 'Give each skill only once in this session' },
  force: { help: 'Give a skill again although the session has it' },
} as const satisfies Flags;

/** Opens the registry, and warns of problems with its set-up. */
export async function open({
  options,
  terminal,
}: Pick<Invocation, 'options' | 'terminal'>): Promise<DisclosureContext> {
  const context = await openContext(options);
  const { setupDiagnostics } = context.snapshot;
  (setupDiagnostics.length > MOST_SETUP_WARNINGS ? summariseWarnings : printWarnings)(terminal, setupDiagnostics);
  return context;
}

/** For commands that show the library as a whole, in which a skipped file would be missed. */
export function warnOfItems(terminal: Terminal, { diagnostics, setupDiagnostics, roots }: Snapshot): void {
  // A repair to a synced file is its owner's to make, and editing it here would stop the sync.
  const synced = roots.filter(({ source, filter }) => source !== undefined && !filter);
  const isOwn = ({ severity, path = '' }: Diagnostic): boolean =>
    terminal.isVerbose || severity === 'error' || !synced.some((root) => path.startsWith(root.path));
  summariseWarnings(terminal, diagnostics.slice(setupDiagnostics.length).filter(isOwn));
}

export async function discloserFor(context: DisclosureContext, session: string | undefined): Promise<Discloser> {
  return session === undefined
    ? createDiscloser(context)
    : (await import('../api/session.js')).createSession(context, session);
}
