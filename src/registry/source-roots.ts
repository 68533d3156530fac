import { existsSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { memoize } from '../cache/memo.js';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import { isFolder, statOrUndefined } from '../fs/paths.js';
import { readingsOf } from '../items/layout.js';
import type { FoundRoots, Root } from '../items/root.js';
import { type SourceConfig, sourcesIn, specOf } from '../sources/config.js';
import { InstallLayout } from '../sources/install-layout.js';
import type { SourceSpec } from '../sources/spec.js';
import type { Scope } from '../workspace/scopes.js';
import type { ConfiguredScope, Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';

/** A root for each source of one tier, and warnings where what is installed lags behind. */
export async function sourceRoots(scope: ConfiguredScope, workspace: Workspace): Promise<FoundRoots> {
  const roots: Root[] = [];
  const remotes: SourceConfig[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const source of sourcesIn(scope.settings)) {
    try {
      const spec = specOf(source.from, scope.folder, workspace);
      if (spec.type !== 'folder') remotes.push(source);
      else if (!isFolder(spec.path)) diagnostics.push(missingFolder(scope, source.name, spec.path));
      roots.push(...rootsOfSource(scope, source, spec));
    } catch (error) {
      diagnostics.push(skippedFile(scope.settingsFile, error));
    }
  }
  if (remotes.length === 0) return { roots, diagnostics };
  const drift = await memoize(
    workspace.cacheFolder,
    ['drift', scope.lockFile, workspace.root, remotes],
    async (recorder) => {
      const { findDrift } = await import('../sources/drift.js');
      return findDrift(scope, workspace, remotes, recorder);
    },
  );
  return { roots, diagnostics: [...diagnostics, ...drift.diagnostics], withdrawn: drift.withdrawn };
}

/** A remote source is read from its installed copy. `has` looks in a download instead, at a path from its top. */
export function rootsOfSource(
  scope: Scope,
  source: SourceConfig,
  spec: SourceSpec,
  has?: (path: string) => boolean,
): Root[] {
  const { name, only, exclude, prefer } = source;
  const layout = new InstallLayout(scope);
  const installed = { folder: layout.readable(name), receipt: layout.receipt(name) };
  const within = 'path' in spec ? spec.path : '';
  const location =
    spec.type === 'folder'
      ? { path: spec.path, filter: { only, exclude } }
      : { path: join(installed.folder, within), installed, isRepository: 'path' in spec && within === '' };
  const exists = (file: string): boolean => has?.(posix.join(within, file)) ?? existsSync(join(location.path, file));
  return readingsOf(basename(within), exists).map((holds) => ({
    ...location,
    tier: scope.tier,
    holds,
    prefer,
    plugin: name,
    source: name,
  }));
}

/** Changes whenever a sync swaps an installed copy. */
export function installedIdentity(workspace: Workspace): string {
  const folders = scopesOf(workspace).flatMap((scope) =>
    sourcesIn(scope.settings).map(({ name }) => new InstallLayout(scope).installed(name)),
  );
  return folders.map((folder) => `${statOrUndefined(folder)?.ino}-${statOrUndefined(folder)?.ctimeMs}`).join();
}

function missingFolder(scope: Scope, name: string, path: string): Diagnostic {
  const message = `sources.${name}: ${path} is not a folder`;
  return warningAt(scope.settingsFile, { code: 'missing-path', message, hint: 'Correct or remove that entry.' });
}
