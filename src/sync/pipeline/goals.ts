import { warningAt } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { addressViolations } from '../../policy/rules.js';
import { type SourceConfig, sourcesIn } from '../../sources/config.js';
import { planSourceEdit } from '../../sources/edit-config.js';
import { enterpriseOf } from '../../sources/github-hosts.js';
import { isSameContent, isSameSpec, type Lock, type LockedSource } from '../../sources/lock.js';
import { isRange, PUBLIC_GITHUB, spellSource } from '../../sources/spec.js';
import { plural } from '../../util/wording.js';
import { asGitSource } from '../backends/github.js';
import type { RemoteSpec } from '../backends/table.js';
import { isFixed, isOutside, refOf } from '../backends/versions.js';
import { remoteSources, remoteSpec } from './configured-sources.js';
import { applyPolicy, refuseBaselineSource, refuseViolations } from './enforce.js';
import type { ObtainOptions } from './obtain.js';
import { obtainEarlier, obtainLatest } from './obtain.js';
import type { Goal } from './reconcile.js';
import type { SyncRun } from './sync-run.js';

export interface UpdateOptions extends ObtainOptions {
  /** Record what the new version can do as reviewed. */
  readonly accept?: boolean;
}

export function updateGoal(run: SyncRun, config: SourceConfig, lock: Lock, options: UpdateOptions): Goal {
  return {
    name: config.name,
    async obtain() {
      const spec = remoteSpec(run, config);
      warnOfMissingHost(run, config, spec);
      refuseViolations(addressViolations(config.from, run.policies, run.scope, run.workspace));
      const [locked, target] = [
        lock.get(config.name),
        await obtainLatest(run, config, spec, lock, { ...options, checksMinimumAge: true }),
      ];
      if (!options.force) refuseEmpty(run, config, target, locked);
      if (!isSameContent(locked, target)) await obtainEarlier(run, config, lock);
      return applyPolicy(run, config, target, locked, options.accept);
    },
    stillApplies: (settings) => sourcesIn(settings).some((now) => now.name === config.name && isSameSpec(now, config)),
  };
}

/** Moves a source to one tag or commit. Its address changes too where the next sync would otherwise take it back. */
export function moveGoal(
  run: SyncRun,
  config: SourceConfig,
  lock: Lock,
  options: UpdateOptions & { to: string },
): Goal {
  const spec = remoteSpec(run, config);
  const own = refOf(spec) ?? '';
  const goal = updateGoal(run, config, lock, options);
  let moved = config;
  addressAt(run, config, options.to);
  async function obtain(): Promise<LockedSource> {
    const target = (await goal.obtain()) as LockedSource;
    const ref = target.version ?? options.to;
    const stays = own === ref || !(isFixed(own) || isOutside(ref, own));
    if (!stays)
      refuseBaselineSource(
        run.readFiles().settings,
        config.name,
        'Take a version within its range, or ask the owner of the baseline.',
      );
    moved = stays ? config : { ...config, from: addressAt(run, config, ref) };
    if (!stays && isRange(own))
      run.warn(
        warningAt(run.scope.settingsFile, {
          code: 'range-replaced',
          message: `${ref} is outside ${own}, so ${config.name} now asks for exactly that version`,
          hint: 'To follow later releases, write a range there again.',
        }),
      );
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

/** A source that is suddenly empty is more often a broken deployment than a decision. */
function refuseEmpty(run: SyncRun, config: SourceConfig, target: LockedSource, locked: LockedSource | undefined): void {
  if (target.items.length > 0 || locked?.items.length === 0) return;
  const spec = remoteSpec(run, config);
  const throughGit =
    spec.type === 'github'
      ? ` GitHub's download lacks files marked export-ignore, which ${asGitSource(spec, run.workspace)} has.`
      : '';
  const isFiltered = config.only?.length || config.exclude?.length;
  throw new SkillfoldError(
    'EMPTY_SOURCE',
    isFiltered
      ? 'the source is empty once only and exclude are applied: no item is left'
      : 'the source is empty: it has no skill, agent, template or workflow',
    {
      hint: locked
        ? `Nothing was removed. If that is right, --force removes its ${plural(locked.items.length, 'item')}.`
        : `Check the address, its path and any only or exclude. Plugins in other repositories are asked for with --only.${throughGit}`,
    },
  );
}
