import { StampRecorder } from '../../cache/stamps.js';
import { warningAt } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { withMutex } from '../../fs/mutex.js';
import { scanRoot } from '../../items/scan.js';
import { rootsOfSource } from '../../registry/source-roots.js';
import { type SourceConfig, sourcesIn, specOf } from '../../sources/config.js';
import { planSourceEdit, planSourceRemoval, type SettingsEdit } from '../../sources/edit-config.js';
import type { SourceSpec } from '../../sources/spec.js';
import { unique } from '../../util/collections.js';
import { type SettingsFile, sourceNameProblem } from '../../workspace/settings-file.js';
import { abandonedSources, remoteSources, unknownSource, updateGoal } from '../pipeline/goals.js';
import { type ChangeOptions, reconcile } from '../pipeline/reconcile.js';
import type { SyncReport } from '../pipeline/report.js';
import { type RunOptions, SyncRun, type SyncTarget } from '../pipeline/sync-run.js';
import { defaultName, itemOfPage, spellingsOf } from './pasted-source.js';

export interface AddOptions extends ChangeOptions, RunOptions {
  /** Defaults to a word from the source's address. */
  readonly name?: string;
  /** Names or patterns with `*`. Adding a source again adds to these. */
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
  /** Allow unencrypted http: or git: beyond this machine. */
  readonly allowHttp?: boolean;
}

/** registry.yaml changes only once the source has been fetched, so a mistyped one leaves nothing behind. */
export function add(target: SyncTarget, typed: string, given: AddOptions = {}): Promise<SyncReport> {
  const options = { ...given, only: given.only?.length ? given.only : itemOfPage(typed) };
  return SyncRun.with(target, options, async (run) => {
    const { spec, spellings } = spellingsOf(typed, target);
    const { settings } = run.readFiles();
    const known = sourcesIn(settings).find(({ from }) => spellings.includes(from));
    const name = options.name ?? known?.name ?? defaultName(spec, sourcesIn(settings));
    if (known?.name === name && !known.only?.length && options.only.length > 0) {
      const hint = `To narrow it, give it an "only" list there and run \`skillfold sync ${name}\`.`;
      run.warn(
        warningAt(run.scope.settingsFile, {
          code: 'filter-ignored',
          message: `${name} has every item already, and keeps them`,
          hint,
        }),
      );
    }
    const reports: SyncReport[] = [];
    for (const from of known?.name === name ? [known.from] : spellings) {
      const config = configFor(settings, { name, from }, options);
      const report = await (spec.type === 'folder'
        ? addFolder(run, config, spec, options)
        : addRemote(run, config, options));
      if (report.failed[0]?.code !== 'NOT_FOUND') return report;
      reports.push(report);
    }
    return reports[0] as SyncReport;
  });
}

export function remove(target: SyncTarget, name: string, options: ChangeOptions = {}): Promise<SyncReport> {
  return SyncRun.with(target, {}, async (run) => {
    const { settings, lock } = run.readFiles();
    const known = [...sourcesIn(settings).map((config) => config.name), ...abandonedSources(run, settings, lock)];
    if (!known.includes(name)) throw unknownSource(name, known);
    const folder = sourcesIn(settings).find(
      (config) => config.name === name && !remoteSources(run, settings).some((remote) => remote.name === name),
    );
    const editSettings = (): SettingsEdit => planSourceRemoval(run.scope.settingsFile, name);
    const report = await reconcile(
      run,
      [{ name, obtain: async () => undefined, stillApplies: () => true, editSettings }],
      options,
    );
    if (!folder || report.failed.length > 0) return report;
    return {
      ...report,
      removed: idsInFolder(run, folder, specOf(folder.from, run.scope.folder, run.workspace)),
      changedSources: [name],
    };
  });
}

function addRemote(run: SyncRun, config: SourceConfig, options: AddOptions): Promise<SyncReport> {
  const goal = {
    ...updateGoal(run, config, run.readFiles().lock, options.force),
    // Throws if another process has taken the name meanwhile.
    stillApplies: (settings: SettingsFile) => {
      const current = configFor(settings, config, options);
      if (current.only?.length === config.only?.length) return true;
      throw new SkillfoldError('BUSY', `another process changed ${config.name} meanwhile`, {
        hint: 'Run the command again.',
      });
    },
    editSettings: () => planSourceEdit(run.scope.settingsFile, config),
  };
  return reconcile(run, [goal], options);
}

/** A folder is read in place: there is nothing to fetch or lock. */
async function addFolder(
  run: SyncRun,
  config: SourceConfig,
  spec: SourceSpec,
  options: AddOptions,
): Promise<SyncReport> {
  const report = await reconcile(run, [], { dryRun: true });
  const added = idsInFolder(run, config, spec);
  if (added.length === 0 && config.only?.length) {
    throw new SkillfoldError('EMPTY_SOURCE', `nothing in ${config.from} matches ${config.only.join(', ')}`, {
      hint: `\`skillfold list --dir ${config.from}\` shows what is there.`,
    });
  }
  if (!options.dryRun) {
    const { settingsFile, lockFile } = run.scope;
    await withMutex(lockFile, () =>
      planSourceEdit(settingsFile, configFor(run.readFiles().settings, config, options))(),
    );
  }
  return { ...report, added, changedSources: [config.name] };
}

function idsInFolder({ scope, workspace }: SyncRun, config: SourceConfig, spec: SourceSpec): string[] {
  const scans = rootsOfSource(scope, config, spec, '').map((root) =>
    scanRoot(root, workspace.settings.limits, new StampRecorder()),
  );
  return scans.flatMap(({ entries }) => entries.map(({ id }) => id)).sort();
}

function configFor(
  settings: SettingsFile,
  { name, from }: SourceConfig,
  { only = [], exclude = [], allowHttp }: AddOptions,
): SourceConfig {
  const others = sourcesIn(settings);
  const problem = sourceNameProblem(
    name,
    others.map((other) => other.name),
  );
  if (problem)
    throw new SkillfoldError('USAGE', `a source cannot be named "${name}": ${problem}`, {
      hint: 'Choose another with --name.',
    });
  const existing = others.find((other) => other.name === name);
  if (existing && existing.from !== from) {
    throw new SkillfoldError('ALREADY_EXISTS', `a source is already named ${name}, from ${existing.from}`, {
      hint: `Choose another name with --name, or change it in registry.yaml and run \`skillfold sync ${name}\`.`,
    });
  }
  // Adding never takes away: a source that has every item keeps them all.
  const hasAll = existing !== undefined && !existing.only?.length;
  return {
    name,
    from,
    only: hasAll ? [] : unique([...(existing?.only ?? []), ...only]),
    exclude: unique([...(existing?.exclude ?? []).filter((pattern) => !only.includes(pattern)), ...exclude]),
    allowHttp: allowHttp || existing?.allowHttp,
  };
}
