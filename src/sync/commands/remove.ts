import { SkillfoldError } from '../../errors/skillfold-error.js';
import { refreshGenerated } from '../../hosts/refresh.js';
import type { SourceConfig } from '../../sources/config.js';
import { sourcesIn } from '../../sources/config.js';
import { planSourceRemoval, type SettingsEdit } from '../../sources/edit-config.js';
import { quoteShell } from '../../util/escape.js';
import { abandonedSources, isFolderSource, unknownSource } from '../pipeline/configured-sources.js';
import { refuseBaselineSource } from '../pipeline/enforce.js';
import { type ChangeOptions, reconcile } from '../pipeline/reconcile.js';
import type { SyncReport } from '../pipeline/report.js';
import { SyncRun, type SyncTarget } from '../pipeline/sync-run.js';
import { itemsIn } from './find-installed.js';
import { idsInFolder } from './folder-source.js';
import { removeItem } from './remove-item.js';

export function remove(target: SyncTarget, name: string, options: ChangeOptions = {}): Promise<SyncReport> {
  return SyncRun.with(target, {}, async (run) => {
    const { settings, lock } = run.readFiles();
    const [source, ...item] = name.split(':');
    const owner = item.length > 0 ? sourcesIn(settings).find((config) => config.name === source) : undefined;
    if (item.length > 0) return removeItem(run, owner, owner ? item.join(':') : name, options);
    refuseBaselineSource(settings, name, `Leave out its items with \`skillfold disable ${name}\`.`);
    const known = [...sourcesIn(settings).map((config) => config.name), ...abandonedSources(run, settings, lock)];
    if (!known.includes(name)) {
      // An earlier try may have been killed after the source had gone, with the rest of its work undone.
      await reconcile(run, [], options);
      if (!options.dryRun) await refreshGenerated(target.workspace, target.scope);
      const hasItem = (config: SourceConfig): boolean => itemsIn(run, config, lock).some((one) => one.name === name);
      const holder = sourcesIn(settings).find(hasItem);
      if (!holder) throw unknownSource(name, known);
      throw new SkillfoldError('NOT_FOUND', `no source is named "${name}"`, {
        hint: `To remove the item of that name, run ${run.command(`remove ${quoteShell(`${holder.name}:${name}`)}`)}.`,
      });
    }
    const folder = sourcesIn(settings).find((config) => config.name === name && isFolderSource(run, config));
    const editSettings = (): SettingsEdit => planSourceRemoval(run.scope, name);
    const report = await reconcile(
      run,
      [{ name, obtain: async () => undefined, stillApplies: () => true, editSettings }],
      options,
    );
    if (!folder || report.failed.length > 0) return report;
    return {
      ...report,
      removed: idsInFolder(run, folder, run.specOf(folder)),
      changedSources: [name],
    };
  });
}
