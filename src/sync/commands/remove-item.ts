import { didYouMean, nearNames } from '../../errors/near-names.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { pathsUnder } from '../../fs/posix-paths.js';
import { compileFilter, matchesItem } from '../../items/filter.js';
import type { Entry } from '../../items/item.js';
import type { SourceConfig } from '../../sources/config.js';
import { sourcesIn } from '../../sources/config.js';
import type { SettingsEdit } from '../../sources/edit-config.js';
import { planSourceEdit } from '../../sources/edit-config.js';
import type { LockedSource } from '../../sources/lock.js';
import { isSameSource } from '../../sources/lock.js';
import { unique } from '../../util/collections.js';
import { quoteShell } from '../../util/escape.js';
import { isFolderSource, remoteSpec } from '../pipeline/configured-sources.js';
import { refuseBaselineSource } from '../pipeline/enforce.js';
import { filesOfItem } from '../pipeline/item-files.js';
import { obtainLocked } from '../pipeline/obtain.js';
import type { ChangeOptions, Goal } from '../pipeline/reconcile.js';
import { reconcile } from '../pipeline/reconcile.js';
import type { SyncReport } from '../pipeline/report.js';
import { emptyReport } from '../pipeline/summarise.js';
import type { SyncRun } from '../pipeline/sync-run.js';
import { itemsIn } from './find-installed.js';

/** Drops one item from a source, which stays at its version. With no `owner`, `address` is the item's id. */
export async function removeItem(
  run: SyncRun,
  owner: SourceConfig | undefined,
  address: string,
  options: ChangeOptions,
): Promise<SyncReport> {
  const { settings, lock } = run.readFiles();
  const matches = (owner ? [owner] : sourcesIn(settings)).map((config) => {
    const items = itemsIn(run, config, lock);
    return { config, items, gone: items.filter((item) => !address.includes('*') && matchesItem(address, item)) };
  });
  const { config, items = [], gone = [] } = matches.find((match) => match.gone.length > 0) ?? {};
  const ids = unique(gone.map(({ id }) => id));
  const [first] = gone;
  if (!config || !first) {
    const candidates = nearNames(
      address,
      matches.flatMap((match) => match.items.map(({ id, name }) => (owner ? name : id))),
    );
    throw new SkillfoldError(
      'NOT_FOUND',
      `${owner?.name ?? 'no source'} has ${owner ? 'no' : 'an'} item named "${address}"`,
      { hint: didYouMean(candidates, '`skillfold list` shows what there is.'), candidates },
    );
  }
  if (ids.length > 1)
    throw new SkillfoldError('AMBIGUOUS', `"${address}" could mean ${ids.length} items`, {
      hint: `Name one in full: ${ids.join(', ')}.`,
      candidates: ids,
    });
  refuseBaselineSource(
    settings,
    config.name,
    `Leave the item out with ${run.command(`disable ${quoteShell(first.id)}`)}.`,
  );
  if (gone.length === items.length)
    throw new SkillfoldError('USAGE', `${first.id} is all that ${config.name} has`, {
      hint: `Run ${run.command(`remove ${config.name}`)}.`,
    });

  const narrowed = without(
    config,
    first,
    items.filter((item) => !gone.includes(item)),
  );
  const editSettings = (): SettingsEdit => planSourceEdit(run.scope, narrowed);
  const locked = lock.get(config.name);
  if (!locked || isFolderSource(run, config)) {
    if (!options.dryRun) await run.change(() => editSettings()());
    return { ...emptyReport(run), removed: ids, changedSources: [config.name] };
  }
  const remaining = { ...withoutItem(locked, first.id), only: narrowed.only, exclude: narrowed.exclude };
  const goal: Goal = {
    name: config.name,
    obtain: () => obtainLocked(run, config, remoteSpec(run, config), new Map([[config.name, remaining]])),
    stillApplies: (_, now) => isSameSource(now.get(config.name), locked),
    editSettings,
    keepsEdits: true,
  };
  return reconcile(run, [goal], options);
}

/** Takes the item out of `only`. Adds it to `exclude` if a pattern or an agent's manifest could still select it. */
function without(config: SourceConfig, item: Entry, others: readonly Entry[]): SourceConfig {
  const rest = (config.only ?? []).filter(
    (pattern) =>
      pattern.includes('*') || !matchesItem(pattern, item) || others.some((other) => matchesItem(pattern, other)),
  );
  const only = rest.length > 0 ? rest : config.only;
  const isGone = !compileFilter({ only })(item) && others.every(({ kind }) => kind !== 'agent');
  const pattern = others.some((other) => matchesItem(item.name, other)) ? item.id : item.name;
  return { ...config, only, exclude: isGone ? config.exclude : unique([...(config.exclude ?? []), pattern]) };
}

function withoutItem(locked: LockedSource, id: string): LockedSource {
  const paths = [...locked.files.keys()].sort();
  const items = locked.items.filter((item) => item.id !== id);
  // A skill whose folder holds other items shares that folder with them.
  const gone = new Set(
    locked.items
      .filter((item) => item.id === id)
      .flatMap((item) => {
        const own = filesOfItem(item, paths);
        return items.some(({ path }) => own.includes(path)) ? item.path : own;
      }),
  );
  const files = new Map([...locked.files].filter(([path]) => !gone.has(path)));
  const left = [...files.keys()].sort();
  const artifacts = locked.artifacts?.filter(({ path }) => files.has(path) || pathsUnder(left, `${path}/`).length > 0);
  return { ...locked, items, files, artifacts, needed: locked.needed?.filter((other) => other !== id) };
}
