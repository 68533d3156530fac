import { warningAt } from '../../errors/diagnostics.js';
import { didYouMean, nearNames } from '../../errors/near-names.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { namesIn } from '../../fs/paths.js';
import { addressViolations } from '../../policy/rules.js';
import { type SourceConfig, sourcesIn, specOf } from '../../sources/config.js';
import { planSourceEdit } from '../../sources/edit-config.js';
import { enterpriseOf } from '../../sources/github-hosts.js';
import { BUNDLED_SOURCE, isSameContent, isSameSpec, type Lock, type LockedSource } from '../../sources/lock.js';
import { isRange, PUBLIC_GITHUB, spellSource } from '../../sources/spec.js';
import { unique } from '../../util/collections.js';
import { plural } from '../../util/wording.js';
import { type SettingsFile, sourceNameProblem } from '../../workspace/settings-file.js';
import { asGitSource } from '../backends/github.js';
import type { RemoteSpec } from '../backends/table.js';
import { isFixed, isOutside, refOf } from '../backends/versions.js';
import { admit, refuseBaselineSource, refuseViolations } from './enforce.js';
import type { Wish } from './obtain.js';
import { obtainEarlier, obtainLatest } from './obtain.js';
import type { Goal } from './reconcile.js';
import type { SyncRun } from './sync-run.js';

/** The sources that are installed and locked. One that cannot be parsed counts, so that it fails and is not removed. */
export function remoteSources(run: SyncRun, settings: SettingsFile): SourceConfig[] {
  return sourcesIn(settings).filter((config) => {
    try {
      return specOf(config.from, run.scope.folder, run.workspace).type !== 'folder';
    } catch {
      return true;
    }
  });
}

export function remoteSpec(run: SyncRun, config: SourceConfig): RemoteSpec {
  return specOf(config.from, run.scope.folder, run.workspace) as RemoteSpec;
}

/** The sources that Skillfold once locked or installed here, and registry.yaml no longer has. */
export function abandonedSources(run: SyncRun, settings: SettingsFile, lock: Lock): string[] {
  const { receipts, guard } = run.layout;
  const installed = (guard.mayRead(receipts) ? namesIn(receipts) : []).flatMap(
    (file) => /^(.+)\.json$/.exec(file)?.[1] ?? [],
  );
  const wanted = remoteSources(run, settings).map(({ name }) => name);
  return unique([...lock.keys(), ...installed]).filter(
    (name) => name !== BUNDLED_SOURCE && !sourceNameProblem(name) && !wanted.includes(name),
  );
}

export interface Update extends Wish {
  /** Record what the new version can do as reviewed. */
  readonly accept?: boolean;
}

export function updateGoal(run: SyncRun, config: SourceConfig, lock: Lock, wish: Update): Goal {
  return {
    name: config.name,
    async obtain() {
      const spec = remoteSpec(run, config);
      warnOfMissingHost(run, config, spec);
      refuseViolations(addressViolations(config.from, run.policies, run.scope, run.workspace));
      const [locked, target] = [
        lock.get(config.name),
        await obtainLatest(run, config, spec, lock, { ...wish, mustBeAged: true }),
      ];
      if (!wish.force) refuseEmpty(run, config, target, locked);
      if (!isSameContent(locked, target)) await obtainEarlier(run, config, lock);
      return admit(run, config, target, locked, wish.accept);
    },
    stillApplies: (settings) => sourcesIn(settings).some((now) => now.name === config.name && isSameSpec(now, config)),
  };
}

/** Moves a source to one tag or commit. Its address changes too where the next sync would otherwise take it back. */
export function moveGoal(run: SyncRun, config: SourceConfig, lock: Lock, wish: Update & { to: string }): Goal {
  const spec = remoteSpec(run, config);
  const own = refOf(spec) ?? '';
  const goal = updateGoal(run, config, lock, wish);
  let moved = config;
  addressAt(run, config, wish.to);
  async function obtain(): Promise<LockedSource> {
    const target = (await goal.obtain()) as LockedSource;
    const ref = target.version ?? wish.to;
    const stays = own === ref || !(isFixed(own) || isOutside(ref, own));
    if (!stays)
      refuseBaselineSource(
        run.readFiles().settings,
        config.name,
        'Take a version within its range, or ask the owner of the baseline.',
      );
    moved = stays ? config : { ...config, from: addressAt(run, config, ref) };
    // The lock names a tag only where a range chose it.
    const keepsVersion = spec.type === 'site' || (stays && (isRange(own) || lock.get(config.name)?.version));
    return { ...target, from: moved.from, version: keepsVersion ? target.version : undefined };
  }
  return { ...goal, obtain, editSettings: () => (moved === config ? () => {} : planSourceEdit(run.scope, moved)) };
}

/** The source's address with another ref. It throws for a ref that cannot be one. */
export function addressAt(run: SyncRun, config: SourceConfig, ref: string): string {
  const spec = remoteSpec(run, config);
  const from = spellSource(spec.type === 'file' ? spec : { ...spec, ref });
  if (!isRange(ref) && refOf(remoteSpec(run, { ...config, from })) === ref) return from;
  throw new SkillfoldError('USAGE', `${config.name} cannot be moved to "${ref}"`, {
    hint: "Name one tag, commit or site's release. A range belongs in registry.yaml.",
  });
}

function warnOfMissingHost({ workspace, scope, warn }: SyncRun, { name }: SourceConfig, spec: RemoteSpec): void {
  const host = enterpriseOf(workspace)?.host;
  if (spec.type !== 'github' || spec.host || !host) return;
  warn(
    warningAt(scope.settingsFile, {
      code: 'hostless-source',
      message: `${name} names no host, so it means ${host} here, and github.com for anyone without GITHUB_API_URL`,
      hint: `Write ${spellSource({ ...spec, host })}, or ${spellSource({ ...spec, host: PUBLIC_GITHUB })}.`,
    }),
  );
}

export function removalGoal(run: SyncRun, name: string): Goal {
  return {
    name,
    obtain: async () => undefined,
    stillApplies: (settings) => !remoteSources(run, settings).some((config) => config.name === name),
  };
}

export function unknownSource(name: string, known: readonly string[]): SkillfoldError {
  const candidates = nearNames(name, known);
  const listing =
    known.length > 0 ? `The sources are ${known.join(', ')}.` : "There are none here; --user is for the user tier's.";
  return new SkillfoldError('NOT_FOUND', `no source is named "${name}"`, {
    hint: didYouMean(candidates, listing),
    candidates,
  });
}

/** A source that is suddenly empty is more often a broken deployment than a decision. */
function refuseEmpty(run: SyncRun, config: SourceConfig, target: LockedSource, locked: LockedSource | undefined): void {
  if (target.items.length > 0 || locked?.items.length === 0) return;
  const spec = remoteSpec(run, config);
  const throughGit =
    spec.type === 'github'
      ? ` GitHub's download lacks files marked export-ignore, which ${asGitSource(spec, run.workspace)} has.`
      : '';
  const filtered = config.only?.length || config.exclude?.length ? ' that its filters let through' : '';
  throw new SkillfoldError(
    'EMPTY_SOURCE',
    `the source is empty: it has no skill, agent, template or workflow${filtered}`,
    {
      hint: locked
        ? `Nothing was removed. If that is right, --force removes its ${plural(locked.items.length, 'item')}.`
        : `Check the address, its path and any only or exclude. Plugins in other repositories are asked for with --only.${throughGit}`,
    },
  );
}
