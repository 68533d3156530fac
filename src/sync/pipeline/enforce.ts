import type { AuditedItem } from '../../audit/fact.js';
import { describeGain, factKey, gainsBetween } from '../../audit/gains.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import type { Violation } from '../../policy/rules.js';
import { addressViolations, itemViolations, judgesItems, revokedAmong } from '../../policy/rules.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Content, LockedSource } from '../../sources/lock.js';
import { isSameContent } from '../../sources/lock.js';
import { groupBy, unique } from '../../util/collections.js';
import { quoteShell } from '../../util/escape.js';
import { firstLines } from '../../util/wording.js';
import { commandIn } from '../../workspace/scope-commands.js';
import type { SettingsFile } from '../../workspace/settings-file.js';
import { factsOf } from './audit-content.js';
import { keyListsFor, listWithout } from './signed.js';
import type { SyncRun } from './sync-run.js';

const MAX_NAMED = 6;
const LICENSE_PREFIX = 'license ';

export function refuseViolations(violations: readonly Violation[]): void {
  if (violations.length > 0)
    throw new SkillfoldError('POLICY', listLines(violations), {
      hint: 'Nothing of it was installed. Leave the item out with exclude, take another version, or ask the owner of the policy.',
    });
}

/** What can be told from a lock entry alone. */
export function pinViolations(
  { policies, scope, workspace }: SyncRun,
  config: SourceConfig,
  source: LockedSource,
): Violation[] {
  const { commit, artifacts = [], plugins = [], files, signer } = source;
  const unsigned = listWithout(signer, keyListsFor(config, policies));
  return [
    ...[source, ...plugins].flatMap(({ from }) => addressViolations(from, policies, scope, workspace)),
    ...revokedAmong(
      [
        ...[{ commit }, ...plugins].map((pin) => [`a commit of ${config.name}`, pin.commit ?? ''] as const),
        ...new Map([
          ...artifacts.map(({ path, sha256 }) => [path, sha256] as const),
          ...[...files].map(([path, { sha256 }]) => [path, sha256] as const),
        ]),
      ],
      policies,
    ),
    ...(unsigned
      ? [
          {
            message: `the lock has no signature of ${config.name} by a key of ${unsigned.rule}; ${commandIn(scope, workspace, `sync ${config.name}`)} looks for one`,
          },
        ]
      : []),
  ];
}

/** The source's content must be in the store. */
export function contentViolations(run: SyncRun, source: LockedSource): Violation[] {
  return judgesItems(run.policies) ? factsOf(run, source).flatMap((item) => itemViolations(item, run.policies)) : [];
}

/** Under `review`, the facts that a lock entry has beyond those that it records as accepted. */
export function unreviewed(run: SyncRun, source: LockedSource): Violation[] {
  const policy = run.policies.find(({ review }) => review);
  const { accepted } = source;
  if (!policy || !accepted) return [];
  const known = factsOf(run, source).map((item) => {
    const keys = accepted.get(item.id) ?? [];
    const other = keys.includes(licenseKey(item)) ? undefined : keys.find((key) => key.startsWith(LICENSE_PREFIX));
    return {
      ...item,
      license: other?.slice(LICENSE_PREFIX.length) ?? item.license,
      facts: item.facts.filter((fact) => keys.includes(factKey(fact))),
    };
  });
  return gainsBetween(known, factsOf(run, source)).map((gain) => ({
    message: `${describeGain(gain)}, and policy.review in ${policy.origin} wants that accepted`,
  }));
}

/** The entry to lock for a new version. It throws where a policy stands in the way. Adding a source accepts what it has. */
export function applyPolicy(
  run: SyncRun,
  config: SourceConfig,
  target: LockedSource,
  locked: LockedSource | undefined,
  accepts = false,
): LockedSource {
  refuseViolations([...pinViolations(run, config, target), ...contentViolations(run, target)]);
  if (!accepts && !run.policies.some(({ review }) => review))
    return locked?.accepted ? { ...target, accepted: locked.accepted } : target;

  const waiting =
    locked && !accepts ? unreviewed(run, { ...target, accepted: locked.accepted ?? factKeysOf(run, locked) }) : [];
  if (waiting.length === 0)
    return locked && !locked.accepted && !accepts && isSameContent(locked, target)
      ? target
      : { ...target, accepted: factKeysOf(run, target) };
  const ref = target.commit ?? target.version;
  const command = (verb: string, flag: string): string =>
    run.command(`${verb} ${quoteShell(config.name)}${ref ? ` --to ${quoteShell(ref)}` : ''}${flag}`);
  throw new SkillfoldError('POLICY', listLines(waiting), {
    hint: `Review it with ${command('diff', '')}, then take it with ${command('sync', ' --accept')}.`,
  });
}

function factKeysOf(run: SyncRun, content: Content): Map<string, string[]> {
  const keysOf = (item: AuditedItem): string[] => [licenseKey(item), ...item.facts.map(factKey)];
  const byId = groupBy(factsOf(run, content), ({ id }) => id);
  return new Map([...byId].map(([id, items]) => [id, unique(items.flatMap(keysOf)).sort()]));
}

function listLines(violations: readonly Violation[]): string {
  const lines = violations.map(({ message, path, line }) =>
    line === undefined ? message : `${message} (${path}:${line})`,
  );
  return firstLines(lines, MAX_NAMED).join('\n  ');
}

/** Only the baseline may remove or move its sources. */
export function refuseBaselineSource({ baseline, extends: base }: SettingsFile, name: string, hint: string): void {
  if (baseline?.sources.includes(name))
    throw new SkillfoldError('POLICY', `${name} is a source of the baseline ${base?.from}`, { hint });
}

function licenseKey({ license }: AuditedItem): string {
  return `${LICENSE_PREFIX}${license ?? 'none'}`;
}
