import { join } from 'node:path';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { temporaryName, writeAtomically } from '../fs/atomic-write.js';
import { removeEntry } from '../fs/entries.js';
import { Guard } from '../fs/guard.js';
import { isWithin } from '../fs/paths.js';
import { openDatabase } from '../fs/sqlite.js';
import { NOT_ON_PATH } from '../hosts/connect.js';
import { findLauncher } from '../hosts/launcher.js';
import type { Tier } from '../items/item.js';
import { brokenAgents } from '../lint/agent-rules.js';
import type { Snapshot } from '../registry/snapshot.js';
import { type SourceConfig, sourcesIn } from '../sources/config.js';
import { type Verification, verify } from '../sync/commands/verify.js';
import { unique } from '../util/collections.js';
import { redactUrls } from '../util/urls.js';
import { plural } from '../util/wording.js';
import { commandForTier } from '../workspace/scope-commands.js';
import type { ConfiguredScope } from '../workspace/workspace.js';
import { type Attempt, checkHosts, type HostCheckup } from './hosts.js';

export interface Checkup {
  readonly roots: readonly { path: string; tier: Tier; items: number }[];
  readonly sources: readonly {
    name: string;
    tier: Tier;
    from: string;
    ok: boolean;
    state: 'ok' | 'not installed' | 'differs from the lock' | 'unknown';
  }[];
  /** Those in use or connected. */
  readonly hosts: readonly HostCheckup[];
  readonly cache: { readonly path: string; readonly writable: boolean };
  readonly sqlite: { readonly version: string | null };
  readonly diagnostics: readonly Diagnostic[];
  /** What to run next. */
  readonly next: readonly string[];
}

/** Looks at the whole set-up, offline. A part that cannot be checked becomes a diagnostic. */
export async function doctor(snapshot: Snapshot): Promise<Checkup> {
  const { workspace } = snapshot;
  const diagnostics = [...snapshot.setupDiagnostics, ...(await brokenAgents(snapshot))];
  const attempt: Attempt = async (path, check) => {
    try {
      return await check();
    } catch (error) {
      const found = skippedFile(path, error);
      if (!diagnostics.some((known) => known.path === path && known.code === found.code)) diagnostics.push(found);
      return undefined;
    }
  };

  const sources: Checkup['sources'][number][] = [];
  const hosts: HostCheckup[] = [];
  for (const scope of [workspace.project, workspace.user].filter((found) => found !== undefined)) {
    const configured = sourcesIn(scope.settings);
    const verified =
      configured.length > 0 ? await attempt(scope.lockFile, () => verify({ workspace, scope })) : undefined;
    sources.push(...configured.map((config) => describeSource(config, scope, verified)));
    const checked = await checkHosts(snapshot, scope, attempt);
    hosts.push(...checked.hosts);
    diagnostics.push(...checked.diagnostics);
  }
  const needsCommand = hosts.some(
    ({ tier, connected }) => tier === 'project' && connected.some((part) => part !== 'export'),
  );
  if (needsCommand && findLauncher(workspace, 'shared').isMissing) diagnostics.push(NOT_ON_PATH);

  const path = workspace.cacheFolder;
  const checkup = {
    roots: countRoots(snapshot),
    sources,
    hosts,
    cache: { path, writable: (await attempt(path, () => probe(path))) ?? false },
    sqlite: { version: (await attempt('better-sqlite3', sqliteVersion)) ?? null },
    diagnostics,
  };
  return { ...checkup, next: adviceFor(checkup, snapshot) };
}

export function countRoots(snapshot: Snapshot): Checkup['roots'] {
  const items = snapshot.allEntries();
  return [...new Map(snapshot.roots.map((root) => [root.path, root])).values()].map(({ path, tier }) => ({
    path,
    tier,
    items: items.filter((item) => item.path.startsWith(path) && isWithin(path, item.path)).length,
  }));
}

function describeSource(
  { name, from }: SourceConfig,
  { tier }: ConfiguredScope,
  verified: Verification | undefined,
): Checkup['sources'][number] {
  const problems = verified?.problems.filter(({ source }) => source === name).map(({ problem }) => problem);
  const isBehind = problems?.every((problem) => problem === 'missing' || problem === 'outdated');
  const state = !problems
    ? 'unknown'
    : problems.length === 0
      ? 'ok'
      : isBehind
        ? 'not installed'
        : 'differs from the lock';
  return { name, tier, from: redactUrls(from), ok: state === 'ok', state };
}

function probe(folder: string): boolean {
  const path = join(folder, temporaryName());
  writeAtomically(path, '', Guard.trusting(), { durable: false });
  removeEntry(path, Guard.trusting());
  return true;
}

async function sqliteVersion(): Promise<string | undefined> {
  const database = await openDatabase(':memory:', Guard.trusting());
  try {
    database.exec('CREATE VIRTUAL TABLE probe USING fts5(text)');
    return database.prepare<[], string>('SELECT sqlite_version()').pluck().get();
  } finally {
    database.close();
  }
}

function adviceFor({ roots, sources, hosts }: Omit<Checkup, 'next'>, snapshot: Snapshot): string[] {
  const flawed = snapshot.diagnostics.length - snapshot.setupDiagnostics.length;
  const isConnected = (name: string): boolean => hosts.some((host) => host.name === name && host.connected.length > 0);
  const unconnected = unique(hosts.map(({ name }) => name)).filter((name) => !isConnected(name));
  const forSources = (['project', 'user'] as const).flatMap((tier) => {
    const has = (state: string): boolean => sources.some((source) => source.tier === tier && source.state === state);

    return [
      has('not installed') && `\`${commandForTier(tier, 'install')}\` installs what the lock pins.`,
      has('differs from the lock') &&
        `\`${commandForTier(tier, 'verify')}\` shows how the installed sources differ from the lock.`,
    ];
  });
  return [
    ...forSources,
    flawed > 0 && `\`skillfold list --verbose\` shows ${plural(flawed, 'problem')} in the items' files.`,
    roots.every(({ tier, items }) => tier === 'bundled' || items === 0) &&
      '`skillfold add SOURCE` or `skillfold new skill NAME` gives you a first skill.',
    unconnected.length > 0 && `\`skillfold connect ${unconnected.join(' ')}\` gives your agent the registry.`,
    ...hosts.map(
      ({ name, tier, outdated }) =>
        outdated !== undefined && `\`${commandForTier(tier, `connect ${name}`)}\` updates the connection: ${outdated}.`,
    ),
    hosts.length === 0 && '`skillfold connect HOST` gives your agent the registry.',
  ].filter((advice) => advice !== false);
}
