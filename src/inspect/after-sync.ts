import { type Diagnostic, warningAt } from '../core/diagnostics.js';
import { plural } from '../core/wording.js';
import { isOffered } from '../disclosure/catalog.js';
import { openWorkspace } from '../project/workspace.js';
import { type Entry, KINDS } from '../registry/item.js';
import { openSnapshot, type Snapshot } from '../registry/snapshot.js';
import type { SyncReport } from '../sync/report.js';
import type { Place } from '../sync/run.js';
import { brokenAgents } from './lint/agent-rules.js';

/** What a sync has done that its list of changes does not show. */
export async function consequencesOf(
  { added, updated, removed }: SyncReport,
  { workspace, scope }: Place,
): Promise<Diagnostic[]> {
  const reopened = await openWorkspace({
    cwd: workspace.cwd,
    env: workspace.variables,
    project: workspace.project !== undefined,
  });
  const snapshot = await openSnapshot(reopened, {});
  const synced = (ids: readonly string[]): Entry[] => {
    const wanted = new Set(ids);
    return KINDS.flatMap((kind) => snapshot.names(kind).entries).filter(
      ({ id, source }) => source !== null && wanted.has(id),
    );
  };
  const hidden = synced(added).filter((entry) => !isOffered(entry, snapshot));
  const hiddenNote = {
    code: 'hidden-skills',
    message: `${plural(hidden.length, 'new skill is', 'new skills are')} marked disable-model-invocation, and so not in the catalog`,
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
  const problem = {
    code: 'update-shadowed',
    message: `this copy still wins over the updated ${entry.id}`,
    hint: `Compare it with ${entry.path}, or delete it to follow the source.`,
  };
  return copy.source === null ? [warningAt(copy.path, problem)] : [];
}
