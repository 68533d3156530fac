import { gainsBetween } from '../../audit/gains.js';
import { auditEntries } from '../../audit/on-disk.js';
import { warningAt } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { readBytes } from '../../fs/read-file.js';
import { guardOf } from '../../items/access.js';
import type { Entry } from '../../items/item.js';
import { addressViolations, itemViolations } from '../../policy/rules.js';
import { type SourceConfig, sourcesIn } from '../../sources/config.js';
import { planSourceEdit } from '../../sources/edit-config.js';
import type { SourceSpec } from '../../sources/spec.js';
import { validate } from '../../text/data-file.js';
import { unique } from '../../util/collections.js';
import { quoteShell } from '../../util/escape.js';
import { listSome } from '../../util/wording.js';
import { publicKeys } from '../../workspace/policy-settings.js';
import { type SettingsFile, sourceNameProblem } from '../../workspace/settings-file.js';
import { backendFor } from '../backends/table.js';
import { resolveRef } from '../backends/versions.js';
import { askedPlugins, patternsFor } from '../pipeline/download.js';
import { refuseViolations } from '../pipeline/enforce.js';
import { fetchBaseline } from '../pipeline/fetch-baseline.js';
import { updateGoal } from '../pipeline/goals.js';
import { type ChangeOptions, reconcile } from '../pipeline/reconcile.js';
import { mergeReports, type SyncReport } from '../pipeline/report.js';
import { scanTree } from '../pipeline/scan-tree.js';
import { siblingWarnings } from '../pipeline/siblings.js';
import { emptyReport } from '../pipeline/summarise.js';
import { SyncRun, type SyncRunOptions, type SyncTarget } from '../pipeline/sync-run.js';
import { idsInFolder, scanFolder } from './folder-source.js';
import { defaultName, itemOfPage, spellingsOf } from './pasted-source.js';

export interface AddOptions extends ChangeOptions, SyncRunOptions {
  /** Defaults to a word from the source's address. */
  readonly name?: string;
  /** Names or patterns with `*`. Adding a source again adds to these. */
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
  /** Allow unencrypted http: or git: beyond this machine. */
  readonly allowHttp?: boolean;
  /** SSH public keys, one of which must have signed each version. */
  readonly signedBy?: readonly string[];
  /** Record in the lock that what it gains was reviewed. */
  readonly accept?: boolean;
}

/** registry.yaml changes only once the source has been fetched, so a mistyped one leaves nothing behind. */
export function add(target: SyncTarget, typed: string, given: AddOptions = {}): Promise<SyncReport> {
  const options = { ...given, only: given.only?.length ? given.only : itemOfPage(typed) };
  return SyncRun.with(target, options, async (run) => {
    const { spec, spellings } = spellingsOf(typed, target);
    await fetchBaseline(run, false);
    refuseViolations(addressViolations(spellings[0] ?? '', run.policies, run.scope, run.workspace));
    const { settings } = run.readFiles();
    const known = sourcesIn(settings).find(({ from }) => spellings.includes(from));
    const name = options.name ?? known?.name ?? defaultName(spec, sourcesIn(settings));
    const hasAll = known?.name === name && !known.only?.length && options.only.length > 0;
    const external =
      hasAll || spec.type === 'folder'
        ? await externalPluginsOf(run, { ...known, name, from: spellings[0] ?? '', only: options.only }, spec)
        : [];
    if (spec.type === 'folder' && external.length > 0) return addPluginsOfFolder(target, typed, external, options);
    if (hasAll && external.length > 0) {
      const only = ['*', ...options.only];
      return addRemote(run, { ...known, only }, { ...options, only });
    }
    if (hasAll && !options.only.some((pattern) => known.exclude?.includes(pattern))) {
      const hint = `To narrow it, give it an "only" list there and run ${run.command(`sync ${name}`)}.`;
      run.warn(
        warningAt(run.scope.settingsFile, {
          code: 'filter-ignored',
          message: `${name} has every item already, and keeps them`,
          hint,
        }),
      );
    }
    if (known?.name === name && known.only?.length && !known.only.includes('*') && options.only.length === 0) {
      const hint = `To take the rest, run ${run.command(`add ${quoteShell(typed)} --only ${quoteShell('*')}`)}.`;
      const message = `${name} is limited to ${listSome(known.only, 3)}, and stays so`;
      run.warn(warningAt(run.scope.settingsFile, { code: 'filter-ignored', message, hint }));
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

function addRemote(run: SyncRun, config: SourceConfig, options: AddOptions): Promise<SyncReport> {
  const goal = {
    ...updateGoal(run, config, run.readFiles().lock, options),
    // Throws if another process has taken the name meanwhile.
    stillApplies: (settings: SettingsFile) => {
      const current = configFor(settings, config, options);
      if (current.only?.length === config.only?.length) return true;
      throw new SkillfoldError('BUSY', `another process changed ${config.name} meanwhile`, {
        hint: 'Run the command again.',
      });
    },
    editSettings: () => planSourceEdit(run.scope, config),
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
  if (config.signedBy)
    throw new SkillfoldError('USAGE', `${config.from} is a folder, which has no signature to check`, {
      hint: 'Leave out the key, or add the repository by its git URL.',
    });
  const added = idsInFolder(run, config, spec);
  if (added.length === 0) {
    const problem = config.only?.length
      ? `nothing in ${config.from} matches ${config.only.join(', ')}`
      : `${config.from} holds no skill, agent, template or workflow`;
    throw new SkillfoldError('EMPTY_SOURCE', problem, {
      hint: `\`skillfold add ${quoteShell(config.from)} --list\` shows what is there.`,
    });
  }
  const entriesOf = (source: SourceConfig): Entry[] => scanFolder(run, source, spec).flatMap(({ entries }) => entries);
  const others = config.only?.length
    ? entriesOf({ ...config, only: [] }).flatMap(({ kind, name }) => (kind === 'skill' ? name : []))
    : [];
  const read = (entry: Entry): Buffer => readBytes(entry.path, guardOf(entry, run.workspace.guard));
  siblingWarnings({ config, scope: run.scope }, entriesOf(config), others, read).forEach(run.warn);
  const audited = auditEntries(entriesOf(config), run.workspace);
  refuseViolations(audited.flatMap((item) => itemViolations(item, run.policies)));

  if (options.dryRun) run.target.onPreview?.(config.name, { entries: entriesOf(config) });
  else {
    const { scope } = run;
    await run.change(() => planSourceEdit(scope, configFor(run.readFiles().settings, config, options))());
  }
  // This locks a baseline that the command has just fetched.
  const report = run.baseline ? await reconcile(run, [], options) : emptyReport(run);
  return {
    ...report,
    added,
    changedSources: [...report.changedSources, config.name],
    gains: gainsBetween([], audited),
  };
}

/** The entries of the source's marketplace that live elsewhere, and that `only` names. */
async function externalPluginsOf(
  run: SyncRun,
  config: SourceConfig,
  spec: SourceSpec,
): Promise<ReturnType<typeof askedPlugins>> {
  if (!config.only?.length) return [];
  if (spec.type === 'folder') {
    const [scan] = scanFolder(run, config, spec);
    return askedPlugins(scan?.elsewhere ?? [], scan?.entries ?? [], config.only);
  }
  if (!backendFor(spec).isRepository) return [];
  // A failure here will come again when the source is synced, and is reported then.
  const scan = await run
    .forSource(config, new Map(), async (options) => {
      const backend = backendFor(spec).open(spec, options);
      return scanTree(await backend.fetch(await resolveRef(backend, spec, config)), spec, options);
    })
    .catch(() => undefined);
  return askedPlugins(scan?.elsewhere ?? [], scan?.items.map(({ entry }) => entry) ?? [], config.only);
}

/** A folder has no lock entry to pin them in, so each plugin that it lists elsewhere becomes a source of its own. */
async function addPluginsOfFolder(
  target: SyncTarget,
  typed: string,
  plugins: ReturnType<typeof askedPlugins>,
  options: AddOptions,
): Promise<SyncReport> {
  const { only = [] } = options;
  const reports: SyncReport[] = [];
  for (const { name, from } of plugins) {
    const items = patternsFor(name, only).map((pattern) => pattern.slice(name.length + 1));
    reports.push(await add(target, from, { ...options, name, only: items.includes('*') ? [] : items }));
  }
  const rest = only.filter((pattern) => plugins.every(({ name }) => patternsFor(name, [pattern]).length === 0));
  if (rest.length > 0) reports.push(await add(target, typed, { ...options, only: rest }));
  return reports.reduce(mergeReports);
}

function configFor(
  settings: SettingsFile,
  { name, from }: SourceConfig,
  { only = [], exclude = [], allowHttp, signedBy }: AddOptions,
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
  const hasAll = existing !== undefined && !existing.only?.length && !only.includes('*');
  return {
    name,
    from,
    only: hasAll ? [] : unique([...(existing?.only ?? []), ...only]),
    exclude: unique([...(existing?.exclude ?? []).filter((pattern) => !only.includes(pattern)), ...exclude]),
    prefer: existing?.prefer,
    allowHttp: allowHttp || existing?.allowHttp,
    signedBy: signedBy?.length
      ? unique([...(existing?.signedBy ?? []), ...validate(publicKeys, signedBy, { path: 'signedBy', code: 'USAGE' })])
      : existing?.signedBy,
  };
}
