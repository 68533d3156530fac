import { isOffered } from '../../disclosure/catalog.js';
import { type Diagnostic, type Problem, warningAt } from '../../errors/diagnostics.js';
import { refreshCopies } from '../../hosts/refresh.js';
import type { Entry } from '../../items/item.js';
import { KINDS } from '../../items/kinds.js';
import { brokenAgents } from '../../lint/agent-rules.js';
import { openSnapshot, type Snapshot } from '../../registry/snapshot.js';
import { plural } from '../../util/wording.js';
import { reopenWorkspace } from '../../workspace/workspace.js';
import type { ChangeOptions } from '../pipeline/reconcile.js';
import type { SyncReport } from '../pipeline/report.js';
import type { SyncTarget } from '../pipeline/sync-run.js';

/** Finishes a command that installs: refreshes the copies exported to hosts, and warns of the change's side effects. */
export async function followUp(
  target: SyncTarget,
  report: SyncReport,
  options: ChangeOptions = {},
): Promise<SyncReport> {
  if (options.dryRun) return report;
  // An edit that has just been refused must not reach a host's folder.
  const mayRefresh = report.failed.every(({ code }) => code !== 'LOCAL_EDITS');
  const copies = mayRefresh ? await refreshCopies(target.workspace, target.scope.tier) : undefined;
  const sideEffects = report.changedSources.length > 0 ? await sideEffectsOf(report, target) : [];
  return {
    ...report,
    refreshed: copies?.paths ?? [],
    diagnostics: [...report.diagnostics, ...sideEffects, ...(copies?.diagnostics ?? [])],
  };
}

/** What a sync has done that its list of changes does not show. */
async function sideEffectsOf(
  { added, updated, removed }: SyncReport,
  { workspace, scope }: SyncTarget,
): Promise<Diagnostic[]> {
  const snapshot = await openSnapshot(await reopenWorkspace(workspace), {});
  const synced = (ids: readonly string[]): Entry[] => {
    const wanted = new Set(ids);
    return KINDS.flatMap((kind) => snapshot.names(kind).entries).filter(
      ({ id, source }) => source !== null && wanted.has(id),
    );
  };
  const hidden = synced(added).filter((entry) => !isOffered(entry, snapshot) && !entry.isCommand);
  const hiddenNote: Problem = {
    code: 'hidden-skills',
    message: `${plural(hidden.length, 'new skill is', 'new skills are')} marked for use by name only (disable-model-invocation or the like), and so not in the catalog`,
    hint: 'They load by name or by manifest. Set showHidden: true to offer them.',
  };
  return [
    ...(hidden.length > 0 ? [warningAt(scope.settingsFile, hiddenNote)] : []),
    ...synced(updated).flatMap((entry) => overridden(snapshot, entry)),
    ...(removed.length > 0 ? await brokenAgents(snapshot) : []),
  ];
}

function overridden(snapshot: Snapshot, entry: Entry): Diagnostic[] {
  const copy = snapshot.names(entry.kind).winnerOver(entry);
  const problem: Problem = {
    code: 'update-shadowed',
    message: `this copy still wins over the updated ${entry.id}`,
    hint: `Compare it with ${entry.path}, or delete it to follow the source.`,
  };
  return copy.source === null ? [warningAt(copy.path, problem)] : [];
}
