import type { Diagnostic } from '../../errors/diagnostics.js';
import { fileError } from '../../errors/skillfold-error.js';
import { withMutex } from '../../fs/mutex.js';
import { tiersOf } from '../../hosts/host-paths.js';
import { refreshGenerated } from '../../hosts/refresh.js';
import { openView } from '../../hosts/view.js';
import type { Entry } from '../../items/item.js';
import type { Kind } from '../../items/kinds.js';
import { KINDS, kindOfFolder } from '../../items/kinds.js';
import { brokenAgents } from '../../lint/agent-rules.js';
import { disabledEntry, disablerOf, disables, qualifiedId } from '../../registry/disabled.js';
import { openSnapshot } from '../../registry/open-snapshot.js';
import type { RootOptions } from '../../registry/roots.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { planDisabledEdit } from '../../sources/edit-config.js';
import { ejectedFrom } from '../../sources/ejections.js';
import { unique } from '../../util/collections.js';
import { quoteShell } from '../../util/escape.js';
import { listSome } from '../../util/wording.js';
import { HOST_NAMES } from '../../workspace/host-table.js';
import { commandIn } from '../../workspace/scope-commands.js';
import type { Scope } from '../../workspace/scopes.js';
import type { Workspace } from '../../workspace/workspace.js';
import { reopenWorkspace, scopesOf } from '../../workspace/workspace.js';
import type { SyncTarget } from '../pipeline/sync-run.js';

export interface DisableOptions extends RootOptions {
  /** Where a name alone does not say. Skills are tried first. */
  readonly kind?: Kind;
}

export interface DisableResult {
  /** The ids of the items that were switched. */
  readonly items: readonly string[];
  /** The copies in hosts' folders that were written or removed to match. */
  readonly refreshed: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** A name may be an item's, a plugin's, or a pattern with `*`. */
export async function disable(
  target: SyncTarget,
  names: readonly string[],
  options: DisableOptions = {},
): Promise<DisableResult> {
  const snapshot = (await openSnapshot(await reopenWorkspace(target.workspace), options)).withWithheld();
  const written = names.flatMap((name) => entriesFor(snapshot, name, options.kind));
  const items = itemsUnder(snapshot, written);
  const result = await change(target, (disabled) => unique([...disabled, ...written]));
  const after = await openSnapshot(await reopenWorkspace(target.workspace), options);
  return {
    items: unique(items.map(({ id }) => id)),
    refreshed: result.paths,
    diagnostics: [...result.diagnostics, ...(await stillListed(snapshot, items)), ...(await brokenAgents(after))],
  };
}

export async function enable(
  target: SyncTarget,
  names: readonly string[],
  options: DisableOptions = {},
): Promise<DisableResult> {
  const { scope } = target;
  const workspace = await reopenWorkspace(target.workspace);
  const snapshot = (await openSnapshot(workspace, options)).withWithheld();
  const disabled = scopesOf(workspace).find(({ folder }) => folder === scope.folder)?.settings.disabled ?? [];
  // An entry whose item is gone can still be taken out.
  const written = names.flatMap((name) =>
    disabled.includes(name) && !name.includes('*') ? name : entriesFor(snapshot, name, options.kind, disabled),
  );
  const items = itemsUnder(snapshot, written);
  const isLifted = (entry: string): boolean => {
    const covered = itemsUnder(snapshot, [entry]);
    return written.includes(entry) || (covered.length > 0 && covered.every((item) => items.includes(item)));
  };
  for (const item of items)
    refuseIfStillDisabled(item, workspace, (other, entry) => other.folder === scope.folder && isLifted(entry));
  const { paths, diagnostics } = await change(target, (entries) => entries.filter((entry) => !isLifted(entry)));
  return {
    items: unique(items.filter((item) => disablerOf(item, workspace)).map(({ id }) => id)),
    refreshed: paths,
    diagnostics,
  };
}

function refuseIfStillDisabled(
  item: Entry,
  workspace: Workspace,
  isLifted: (scope: Scope, entry: string) => boolean,
): void {
  // Each of two files that disable it can be changed alone.
  const reasons = scopesOf(workspace).flatMap((scope) =>
    (scope.settings.disabled ?? []).filter((entry) => disables(entry, item)).map((entry) => ({ scope, entry })),
  );
  const [reason] = reasons;
  if (!reason || reasons.some(({ scope, entry }) => isLifted(scope, entry))) return;
  throw fileError(
    'USAGE',
    `${item.id} is disabled here${reason.entry === item.id ? '' : `, by the entry ${reason.entry}`}`,
    {
      path: reason.scope.settingsFile,
      hint: `Run ${commandIn(reason.scope, workspace, `enable ${quoteShell(reason.entry)}`)}.`,
    },
  );
}

async function change(
  { workspace, scope }: SyncTarget,
  edit: (disabled: readonly string[]) => readonly string[],
): ReturnType<typeof refreshGenerated> {
  await withMutex(scope.lockFile, scope.guard, () => planDisabledEdit(scope, edit)());
  const now = await reopenWorkspace(workspace);
  const results = [];
  // What the user disables leaves this project's copies too.
  for (const other of scope.tier === 'user' ? [now.project ?? [], scope].flat() : [scope])
    results.push(await refreshGenerated(now, other));
  return {
    paths: results.flatMap(({ paths }) => paths),
    diagnostics: results.flatMap(({ diagnostics }) => diagnostics),
  };
}

function entriesFor(snapshot: Snapshot, name: string, only: Kind | undefined, known: readonly string[] = []): string[] {
  // The form that is written under `disabled:` may be typed too.
  const [, folder = '', rest = ''] = /^(\w+)\/(.+)/.exec(name) ?? [];
  if (!only && kindOfFolder(folder)) return entriesFor(snapshot, rest, kindOfFolder(folder), known);
  const kinds = only ? [only] : KINDS;
  const kind = name.includes('*')
    ? undefined
    : kinds.find((one) => snapshot.names(one).lookUp(name).outcome !== 'missing');
  if (kind) {
    const entry = snapshot.resolve(kind, name);
    // The original would otherwise take the place of its ejected copy.
    const ids = unique([qualifiedId(entry), ejectedFrom(entry, snapshot.workspace) ?? []].flat());
    return ids.map((id) => disabledEntry(kind, name.startsWith(`${entry.tier}:`) ? `${entry.tier}:${id}` : id));
  }
  const patterns = kinds
    .map((one) => disabledEntry(one, name.includes('*') ? name : `${name}:*`))
    .filter((pattern) => known.includes(pattern) || itemsUnder(snapshot, [pattern]).length > 0);
  return patterns.length > 0 ? patterns : [snapshot.resolve(only ?? 'skill', name).id];
}

function itemsUnder(snapshot: Snapshot, written: readonly string[]): Entry[] {
  return snapshot.allEntries().filter((entry) => written.some((one) => disables(one, entry)));
}

/** A host finds the skills in its own folders and plugins by itself. */
async function stillListed(snapshot: Snapshot, items: readonly Entry[]): Promise<Diagnostic[]> {
  const inUse = HOST_NAMES.filter((name) => tiersOf(name, snapshot.workspace).some(({ isInUse }) => isInUse));
  const views = await Promise.all(inUse.map((name) => openView(name, snapshot)));
  return views.flatMap((view) => {
    const ids = items.filter((item) => item.kind === 'skill' && view.lists(item)).map(({ id }) => id);
    return ids.length === 0
      ? []
      : {
          severity: 'warning',
          code: 'listed-by-host',
          message: `${view.name} still lists ${listSome(ids, 5)} by itself`,
          hint: "Switch it off in that host's settings too, or move it out of the host's folder.",
        };
  });
}
