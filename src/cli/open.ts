import { type DisclosureContext, openDisclosureContext } from '../disclosure/context.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import type { Snapshot } from '../registry/snapshot.js';
import { TRACKS } from '../workspace/track.js';
import type { Flags, Invocation } from './command.js';
import type { Terminal } from './terminal.js';
import { printWarnings, summariseWarnings } from './warnings.js';

const MAX_SETUP_WARNINGS = 2;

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
export async function open(
  { options, terminal }: Pick<Invocation, 'options' | 'terminal'>,
  skills?: readonly string[],
): Promise<DisclosureContext> {
  const context = await openDisclosureContext(options, skills);
  const { setupDiagnostics } = context.snapshot;
  (setupDiagnostics.length > MAX_SETUP_WARNINGS ? summariseWarnings : printWarnings)(terminal, setupDiagnostics);
  return context;
}

/** For commands that show the library as a whole, in which a skipped file would be missed. */
export function warnOfItems(terminal: Terminal, { diagnostics, setupDiagnostics, roots }: Snapshot): void {
  // A repair to a synced file is its owner's to make, and editing it here would stop the sync.
  const synced = roots.filter(({ installed }) => installed);
  const isOwn = ({ severity, path = '' }: Diagnostic): boolean =>
    terminal.isVerbose || severity === 'error' || !synced.some((root) => path.startsWith(root.path));
  summariseWarnings(terminal, diagnostics.slice(setupDiagnostics.length).filter(isOwn));
}

/** The ledger needs node:crypto, which a command without a session should not wait for. */
export async function inSession(context: DisclosureContext, session: string | undefined): Promise<DisclosureContext> {
  if (session === undefined) return context;
  const { Ledger } = await import('../disclosure/ledger.js');
  return { ...context, ledger: new Ledger(context.snapshot.workspace.cacheFolder, session) };
}
