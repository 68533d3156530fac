// A command that a message suggests must work on the same tier and project when it is pasted.

import { toPosix } from '../fs/paths.js';
import { quoteShell } from '../util/escape.js';
import type { Scope } from './scopes.js';
import type { Workspace } from './workspace.js';

/** A command for a hint, with the flag that makes it work on this scope. */
export function commandIn(scope: Scope, { root }: Pick<Workspace, 'root'>, command: string): string {
  return `\`skillfold ${command}${flagsFor(scope, root)
    .map((word) => ` ${quoteShell(word)}`)
    .join('')}\``;
}

export function flagsFor({ tier, folder }: Scope, root: string): string[] {
  return tier === 'project' && folder !== root ? ['-C', toPosix(folder)] : tierFlags(tier);
}

/** A command line for the user's tier, or for the current project. */
export function commandForTier(tier: Scope['tier'], command: string): string {
  return ['skillfold', command, ...tierFlags(tier)].join(' ');
}

function tierFlags(tier: Scope['tier']): string[] {
  return tier === 'user' ? ['--user'] : [];
}
