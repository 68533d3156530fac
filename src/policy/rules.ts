import type { AuditedItem } from '../audit/fact.js';
import { pathWithin } from '../fs/paths.js';
import { matchesWildcards } from '../items/filter.js';
import { specOf } from '../sources/config.js';
import { redactUrls } from '../util/urls.js';
import type { Environment } from '../workspace/environment.js';
import { FACTS } from '../workspace/fact-kinds.js';
import type { Policy } from '../workspace/policy-settings.js';
import type { Scope } from '../workspace/scopes.js';
import type { SettingsFile } from '../workspace/settings-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';
import { allowsSource } from './source-patterns.js';

export interface Violation {
  /** What breaks which rule, and where that rule is written. */
  readonly message: string;
  readonly path?: string;
  readonly line?: number;
}

/** Every policy that applies to a tier: its own, its baseline's, and those of the tiers below. `own` are its present settings. */
export function policiesOf(workspace: Workspace, scope: Scope, own?: SettingsFile): Policy[] {
  const scopes = scopesOf(workspace);
  return scopes
    .slice(scopes.findIndex(({ folder }) => folder === scope.folder))
    .flatMap(({ settings, settingsFile, folder }, at) => {
      const { policy, baseline, extends: base } = (at === 0 && own) || settings;
      return [
        ...(baseline?.policy ? [{ ...baseline.policy, folder, origin: `the baseline ${base?.from}` }] : []),
        ...(policy ? [{ ...policy, folder, origin: pathWithin(workspace.root, settingsFile) ?? settingsFile }] : []),
      ];
    });
}

export function addressViolations(
  from: string,
  policies: readonly Policy[],
  scope: Scope,
  environment: Environment,
): Violation[] {
  return policies.flatMap(({ sources, origin, folder }) =>
    !sources ||
    sources.some((pattern) => allowsSource(pattern, folder, specOf(from, scope.folder, environment), environment))
      ? []
      : { message: `${redactUrls(from)} is not allowed by policy.sources in ${origin}` },
  );
}

/** `digests` has the SHA-256 of each file, download or commit, by its name. */
export function revokedAmong(
  digests: Iterable<readonly [name: string, digest: string]>,
  policies: readonly Policy[],
): Violation[] {
  const origins = new Map(
    policies.flatMap(({ revoked = [], origin }) =>
      revoked.map((digest) => [digest.toLowerCase().replace('sha256:', ''), origin]),
    ),
  );
  return [...digests].flatMap(([path, digest]) =>
    origins.has(digest)
      ? {
          message: `${path} has the digest ${digest.slice(0, 12)}, which is in policy.revoked in ${origins.get(digest)}`,
          path,
        }
      : [],
  );
}

export function judgesItems(policies: readonly Policy[]): boolean {
  return policies.some(({ deny, licenses }) => deny || licenses);
}

export function itemViolations({ id, path, license, facts }: AuditedItem, policies: readonly Policy[]): Violation[] {
  return policies.flatMap(({ deny = [], licenses, origin }) => [
    ...(licenses && !allowsLicense(license ?? 'none', licenses)
      ? [
          {
            message: `${id} has ${license ? `the licence ${license}` : 'no licence'}, which is not allowed by policy.licenses in ${origin}`,
            path,
          },
        ]
      : []),
    ...facts
      .filter(({ kind }) => deny.includes(kind))
      .map(({ kind, value, path, line }) => ({
        message: `${id} has the ${FACTS[kind][0]} "${value}", and ${kind} is in policy.deny in ${origin}`,
        path,
        line,
      })),
  ]);
}

/** With OR, one licence must be allowed, and with AND each. An expression with inner brackets needs all. */
function allowsLicense(expression: string, allowed: readonly string[]): boolean {
  const isAllowed = (id: string): boolean =>
    allowed.some((pattern) => matchesWildcards(pattern.toLowerCase(), id.replace(/[()]/g, '').trim().toLowerCase()));
  const plain = expression.replace(/^\(([^()]*)\)$/, '$1');
  if (isAllowed(plain) && !/ (?:AND|OR) /.test(plain)) return true;
  return plain.includes('(')
    ? plain.split(/ (?:AND|OR) /).every(isAllowed)
    : plain.split(' OR ').some((choice) => choice.split(' AND ').every(isAllowed));
}
