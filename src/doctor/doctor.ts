import { join } from 'node:path';
import { type Diagnostic, errorAt, skippedFile } from '../errors/diagnostics.js';
import { temporaryName, writeAtomically } from '../fs/atomic-write.js';
import { removeEntry } from '../fs/entries.js';
import { Guard } from '../fs/guard.js';
import { isWithin } from '../fs/paths.js';
import { openDatabase } from '../fs/sqlite.js';
import { hasBlock, openAgentsMd } from '../hosts/agents-md.js';
import { hookCommands } from '../hosts/claude/hook-entries.js';
import { NOT_ON_PATH } from '../hosts/connect.js';
import { readExportConfig } from '../hosts/export.js';
import { UserFile } from '../hosts/file-change.js';
import { type HostPaths, hostPathsOf } from '../hosts/host-paths.js';
import { findLauncher, missingProgram } from '../hosts/launcher.js';
import { serverCommand, serverState } from '../hosts/server-entry.js';
import type { Tier } from '../items/item.js';
import { KINDS } from '../items/kinds.js';
import { brokenAgents } from '../lint/agent-rules.js';
import type { Snapshot } from '../registry/snapshot.js';
import { type SourceConfig, sourcesIn } from '../sources/config.js';
import { redactUrls } from '../sources/spec.js';
import { type Verification, verify } from '../sync/commands/verify.js';
import { ConfigText } from '../text/edit/config-text.js';
import { unique } from '../util/collections.js';
import { plural } from '../util/wording.js';
import { AGENTS_MD, HOST_NAMES } from '../workspace/host-table.js';
import type { ConfiguredScope, Workspace } from '../workspace/workspace.js';

export interface Checkup {
  readonly roots: readonly { path: string; tier: Tier; items: number }[];
  readonly sources: readonly {
    name: string;
    tier: Tier;
    from: string;
    ok: boolean;
    state: 'ok' | 'not installed' | 'differs from the lock' | 'unknown';
  }[];
  /** Those in use or connected. `connected` lists `mcp`, `hooks`, `export` and `catalog`. */
  readonly hosts: readonly { name: string; tier: Tier; connected: string[] }[];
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
  const attempt = async <Result>(path: string, check: () => Result | Promise<Result>): Promise<Result | undefined> => {
    try {
      return await check();
    } catch (error) {
      const found = skippedFile(path, error);
      if (!diagnostics.some((known) => known.path === path && known.code === found.code)) diagnostics.push(found);
      return undefined;
    }
  };

  const sources: Checkup['sources'][number][] = [];
  const hosts: Checkup['hosts'][number][] = [];
  for (const scope of [workspace.project, workspace.user].filter((found) => found !== undefined)) {
    const configured = sourcesIn(scope.settings);
    const verified =
      configured.length > 0 ? await attempt(scope.lockFile, () => verify({ workspace, scope })) : undefined;
    sources.push(...configured.map((config) => describeSource(config, scope, verified)));
    for (const host of HOST_NAMES.map((name) => hostPathsOf(name, workspace, scope.tier))) {
      const connected = (await attempt(host.mcp.path, () => connectionsOf(host, workspace))) ?? [];
      diagnostics.push(...((await attempt(host.mcp.path, () => deadCommands(host, workspace))) ?? []));
      if (host.isInUse || connected.length > 0) hosts.push({ name: host.name, tier: scope.tier, connected });
    }
  }
  if (workspace.project && (await attempt(workspace.root, () => hasBlock(openAgentsMd(workspace))))) {
    hosts.push({ name: AGENTS_MD, tier: 'project', connected: ['catalog'] });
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

function countRoots(snapshot: Snapshot): Checkup['roots'] {
  const items = KINDS.flatMap((kind) => snapshot.names(kind).entries);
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

function readConfig(path: string, host: HostPaths, workspace: Workspace): ConfigText {
  return new ConfigText(path, new UserFile(path, '', workspace, host.tier).text);
}

/** A server or hook whose program was moved or uninstalled fails at every start of the host, often unseen. */
function deadCommands(host: HostPaths, workspace: Workspace): Diagnostic[] {
  const { mcp, hooksFile, name } = host;
  const lines = [
    { path: mcp.path, line: serverCommand(readConfig(mcp.path, host, workspace), host) },
    ...(hooksFile
      ? hookCommands(readConfig(hooksFile, host, workspace), host).map((line) => ({ path: hooksFile, line }))
      : []),
  ];
  const hint = `Run \`skillfold connect ${name}${host.tier === 'user' ? ' --user' : ''}\` again.`;
  return [...new Map(lines.map(({ path, line }) => [path, missingProgram(line, workspace, host.tier)]))].flatMap(
    ([path, program]) =>
      program === undefined
        ? []
        : errorAt(path, { code: 'dead-command', message: `starts ${program}, which is not there`, hint }),
  );
}

function connectionsOf(host: HostPaths, workspace: Workspace): string[] {
  const configAt = (path: string): ConfigText => readConfig(path, host, workspace);
  const parts = {
    mcp: serverState(configAt(host.mcp.path), host) !== 'absent',
    hooks: host.hooksFile !== undefined && hookCommands(configAt(host.hooksFile), host).length > 0,
    export: readExportConfig(host, workspace) !== undefined,
  };
  return Object.entries(parts).flatMap(([part, isThere]) => (isThere ? part : []));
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
    const flag = tier === 'user' ? ' --user' : '';
    return [
      has('not installed') && `\`skillfold install${flag}\` installs what the lock pins.`,
      has('differs from the lock') &&
        `\`skillfold verify${flag}\` shows how the installed sources differ from the lock.`,
    ];
  });
  return [
    ...forSources,
    flawed > 0 && `\`skillfold list --verbose\` shows ${plural(flawed, 'problem')} in the items' files.`,
    roots.every(({ tier, items }) => tier === 'bundled' || items === 0) &&
      '`skillfold add SOURCE` or `skillfold new skill NAME` gives you a first skill.',
    unconnected.length > 0 && `\`skillfold connect ${unconnected.join(' ')}\` gives your agent the registry.`,
    hosts.length === 0 && '`skillfold connect HOST` gives your agent the registry.',
  ].filter((advice) => advice !== false);
}
