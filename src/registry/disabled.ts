import { SkillfoldError } from '../errors/skillfold-error.js';
import { matchesWildcards } from '../items/filter.js';
import type { Entry } from '../items/item.js';
import type { Kind } from '../items/kinds.js';
import { kindOfFolder, ruleOf } from '../items/kinds.js';
import { quoteShell } from '../util/escape.js';
import { commandIn } from '../workspace/scope-commands.js';
import type { ConfiguredScope, Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';

// An entry under `disabled:` is an id, in which `*` stands for any text. A tier may come before it, as in
// `bundled:reviewer`, and for all but skills the kind's folder comes first, as in `agents/bundled:reviewer`.

export function disabledEntry(kind: Kind, address: string): string {
  return kind === 'skill' ? address : `${ruleOf(kind).folder}/${address}`;
}

export function disables(written: string, entry: Entry): boolean {
  const slash = written.indexOf('/');
  const [pattern, id] = [written.slice(slash + 1).normalize('NFC'), qualifiedId(entry)];
  const isOfKind = entry.kind === (slash < 0 ? 'skill' : kindOfFolder(written.slice(0, slash)));
  return isOfKind && matchesWildcards(pattern, pattern.startsWith(`${entry.tier}:`) ? `${entry.tier}:${id}` : id);
}

/** Inside its package an item has a bare id, which means another item in the next package. */
export function qualifiedId({ id, isInPackage, aliases }: Entry): string {
  return (isInPackage && aliases.findLast((alias) => alias.includes(':'))) || id;
}

/** The settings that disable an item, where any do. */
export function disablerOf(entry: Entry, workspace: Workspace): ConfiguredScope | undefined {
  return scopesOf(workspace).find(({ settings }) => settings.disabled?.some((written) => disables(written, entry)));
}

/** For an item that is there, and is not to be used. */
export class WithheldError extends SkillfoldError {
  readonly reason: string;

  constructor(entry: Entry, workspace: Workspace) {
    const scope = disablerOf(entry, workspace);
    const reason = scope ? 'disabled' : 'no longer in the lock';
    const kind = entry.kind === 'skill' ? '' : ` --kind ${entry.kind}`;
    super('NOT_FOUND', `the ${entry.kind} ${entry.id} is ${reason}${scope ? ` in ${scope.settingsFile}` : ''}`, {
      hint: scope
        ? `To use it, run ${commandIn(scope, workspace, `enable ${quoteShell(entry.id)}${kind}`)}.`
        : '`skillfold install` removes what is left of it.',
    });
    this.reason = reason;
  }
}
