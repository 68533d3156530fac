import type { DisclosureContext } from '../disclosure/context.js';
import { quoteShell } from '../util/escape.js';
import { oneLine } from '../util/wording.js';
import { flagsFor } from '../workspace/scope-commands.js';
import { scopesOf } from '../workspace/workspace.js';

/** Tells a model that the installed skills are not those of the lock. Empty while they are. */
export function driftLine({ snapshot, hints }: DisclosureContext): string {
  const drift = snapshot.setupDiagnostics.find(({ code }) => code === 'install-outdated');
  const scope = scopesOf(snapshot.workspace).find(({ lockFile }) => lockFile === drift?.path);
  if (!drift || !scope) return '';
  const command = hints.command(['install', ...flagsFor(scope, snapshot.workspace.root)].map(quoteShell).join(' '));
  return `Some skills are missing or out of date: the lock ${oneLine(drift.message)}. Tell the user that ${command} mends that, or says why it cannot.`;
}
