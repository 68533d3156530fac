import { isOffered } from '../../disclosure/offered.js';
import { type Diagnostic, type Problem, warningAt } from '../../errors/diagnostics.js';
import { isWithin } from '../../fs/paths.js';
import { refreshGenerated } from '../../hosts/refresh.js';
import type { Entry } from '../../items/item.js';
import { KINDS } from '../../items/kinds.js';
import { brokenAgents } from '../../lint/agent-rules.js';
import { openSnapshot } from '../../registry/open-snapshot.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { ejectedFrom } from '../../sources/ejections.js';
import { once, unique } from '../../util/collections.js';
import { plural } from '../../util/wording.js';
import type { Scope } from '../../workspace/scopes.js';
import { reopenWorkspace } from '../../workspace/workspace.js';
import type { ChangeOptions } from '../pipeline/reconcile.js';
import type { SyncReport } from '../pipeline/report.js';
import type { SyncTarget } from '../pipeline/sync-run.js';
import { Preview } from './preview.js';

/** Runs a command that installs, refreshes the copies exported to hosts, and warns of the change's side effects. */
export async function withFollowUp(
  target: SyncTarget,
  options: ChangeOptions | undefined,
  command: (target: SyncTarget) => Promise<SyncReport>,
): Promise<SyncReport> {
  if (options?.dryRun) {
    const preview = new Preview();
    const report = await command({ ...target, onPreview: preview.onPreview });
    return { ...report, diagnostics: [...(await preview.warnings(target.workspace)), ...report.diagnostics] };
  }
  const before = once(async () => openSnapshot(await reopenWorkspace(target.workspace), {}));
  const report = await command({ ...target, beforeChange: before });
  // An edit that has just been refused must not reach a host's folder.
  const mayRefresh = report.failed.every(({ code }) => code !== 'LOCAL_EDITS');
  const copies = mayRefresh ? await refreshGenerated(target.workspace, target.scope) : undefined;
  const sideEffects = report.changedSources.length > 0 ? await sideEffectsOf(report, target, await before()) : [];
  return {
    ...report,
    refreshed: copies?.paths ?? [],
    diagnostics: [...report.diagnostics, ...sideEffects, ...(copies?.diagnostics ?? [])],
  };
}

/** What a sync has done that its list of changes does not show. */
async function sideEffectsOf(
  { added, updated, removed, merged, conflicts, diagnostics }: SyncReport,
  { workspace, scope }: SyncTarget,
  before: Snapshot,
): Promise<Diagnostic[]> {
  const snapshot = await openSnapshot(await reopenWorkspace(workspace), {});
  const synced = (ids: readonly string[]): Entry[] => {
    const wanted = new Set(ids);
    return snapshot.allEntries().filter(({ id, source }) => source !== null && wanted.has(id));
  };
  const hidden = synced(added).filter((entry) => !isOffered(entry, snapshot) && !entry.isCommand);
  const hiddenNote: Problem = {
    code: 'hidden-skills',
    message: `${plural(hidden.length, 'new skill is', 'new skills are')} marked for use by name only (disable-model-invocation or the like), and so not in the catalog`,
    hint: 'They load by name or by manifest. Set showHidden: true to offer them.',
  };
  return [
    ...(hidden.length > 0 ? [warningAt(scope.settingsFile, hiddenNote)] : []),
    ...changedMeanings(before, snapshot, scope),
    ...snapshot.diagnostics.filter(
      ({ code, message }) =>
        code === 'plugin-renamed' && !before.diagnostics.some((known) => known.message === message),
    ),
    ...synced(updated.filter((id) => !merged.includes(id) && !conflicts.some(({ name }) => name === id)))
      .flatMap((entry) => overridden(snapshot, entry))
      .filter(
        ({ path = '' }) =>
          !diagnostics.some((known) => known.code === 'update-shadowed' && isWithin(known.path ?? '', path)),
      ),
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
  // An ejected copy has a base, by which the pipeline tells whether it lags.
  return copy.source === null && !ejectedFrom(copy, snapshot.workspace) ? [warningAt(copy.path, problem)] : [];
}

const MAX_NAMED_CHANGES = 5;

/** Names that meant one source's item or a local one, and now mean another's or several. */
function changedMeanings(before: Snapshot, after: Snapshot, { settingsFile }: Scope): Diagnostic[] {
  const originOf = ({ id, tier, source }: Entry): string =>
    `${id} (${source === null ? `${tier} tier` : `source ${source}`})`;
  const changes = KINDS.flatMap((kind) => {
    const [old, now] = [before.names(kind), after.names(kind)];
    return unique(old.entries.flatMap(({ name, id, aliases }) => [name, id, ...aliases])).flatMap((address) => {
      const was = old.lookUp(address);
      const is = was.outcome === 'found' ? now.lookUp(address) : undefined;
      if (was.outcome !== 'found' || !is || is.outcome === 'missing') return [];
      if (is.outcome === 'ambiguous') return `${address} meant ${originOf(was.entry)}, and is now ambiguous`;
      const isSame =
        is.entry.source === was.entry.source &&
        is.entry.tier === was.entry.tier &&
        (is.entry.path === was.entry.path || (is.entry.source !== null && is.entry.name === was.entry.name));
      return isSame ? [] : `${address} meant ${originOf(was.entry)}, and now means ${originOf(is.entry)}`;
    });
  });
  const more = changes.length - MAX_NAMED_CHANGES;
  const hint = 'If an agent needs the earlier one, give it the longer name that `skillfold list` shows.';
  return [
    ...changes.slice(0, MAX_NAMED_CHANGES),
    ...(more > 0 ? [`${plural(more, 'more name')} changed in meaning`] : []),
  ].map((message) => warningAt(settingsFile, { code: 'name-changed', message, hint }));
}
