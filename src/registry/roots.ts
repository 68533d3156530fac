import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { isFolder, isWithin, namesIn, realPathOrUndefined } from '../fs/paths.js';
import { installedPluginRoots } from '../host-settings/claude/plugins.js';
import type { Tier } from '../items/item.js';
import { KINDS, type Kind, ruleOf } from '../items/kinds.js';
import { readingsOf } from '../items/layout.js';
import type { FoundRoots, Root } from '../items/root.js';
import { packageFolder, resolveSetting } from '../workspace/environment.js';
import { HOSTS, SHARED_FOLDER } from '../workspace/host-table.js';
import { AIOS_FOLDERS, BMAD_FOLDERS } from '../workspace/well-known-names.js';
import type { ConfiguredScope, Workspace } from '../workspace/workspace.js';
import { isFolderPattern, matchFolders, withPackageNames } from './packages.js';
import { sourceRoots } from './source-roots.js';

export interface RootOptions {
  /** More project roots, which win over all others: plugins, marketplaces or any folders of skills. */
  readonly dirs?: readonly string[];
  /** `false` leaves out the bundled tier. */
  readonly bundled?: boolean;
}

/** Every root that exists, in order of precedence. This is the one place where that order is set. */
export async function findRoots(workspace: Workspace, { dirs = [], bundled = true }: RootOptions): Promise<FoundRoots> {
  const { project, inherited, user } = workspace;
  const own = workspace.projectFolders.flatMap(projectRoots);
  const projects = [project ?? [], inherited].flat();
  const configured = await Promise.all(projects.map((scope) => configuredPaths(scope, workspace)));
  const packages = configured.flatMap(({ roots }) => roots.filter(({ packageName }) => packageName));
  // Inside a package, its own items keep their bare names, and so win over its siblings'.
  const packageOf = (root: Root): Root | undefined =>
    packages.find(({ path }) => isWithin(path, root.path) && !isWithin(path, workspace.cwd));
  const entered = new Set(own.map((root) => packageOf(root)?.path));
  const [ownPaths, ...inheritedPaths] = configured.map((part) => ({
    ...part,
    roots: part.roots.filter(({ path }) => !entered.has(path)),
  }));
  const isOwn = ({ path }: Root): boolean => isWithin(workspace.root, path);
  const conventional = own.map((root) =>
    packageOf(root) ? { ...root, packageName: packageOf(root)?.packageName } : root,
  );
  const [ownSources, ...inheritedSources] = await Promise.all(projects.map((scope) => sourceRoots(scope, workspace)));
  const found: (FoundRoots | undefined)[] = [
    plain(dirs.flatMap((dir) => namedRoots(resolve(workspace.cwd, dir)))),
    ownPaths,
    plain(conventional.filter(isOwn)),
    ownSources,
    ...inheritedPaths,
    plain(conventional.filter((root) => !isOwn(root))),
    ...inheritedSources,
    user && (await configuredPaths(user, workspace)),
    user && plain(userRoots(user, workspace)),
    user && (await installedPluginRoots(workspace)),
    user && (await sourceRoots(user, workspace)),
    bundled ? plain(kindRoots(packageFolder(), 'bundled')) : undefined,
  ];
  return {
    roots: distinct(found.flatMap((part) => part?.roots ?? [])),
    diagnostics: found.flatMap((part) => part?.diagnostics ?? []),
    withdrawn: found.flatMap((part) => part?.withdrawn ?? []),
  };
}

function plain(roots: readonly Root[]): FoundRoots {
  return { roots, diagnostics: [] };
}

export function namedRoots(path: string): Root[] {
  if (isFolder(path)) return bundleRoots(path, 'project');
  throw new SkillfoldError('NOT_FOUND', `${path} is not a folder`, {
    hint: 'Name a plugin, a marketplace or any folder of skills.',
  });
}

function bundleRoots(path: string, tier: Tier): Root[] {
  return readingsOf(basename(path), (name) => existsSync(join(path, name))).map((holds) => ({ path, tier, holds }));
}

async function configuredPaths(scope: ConfiguredScope, workspace: Workspace): Promise<FoundRoots> {
  const found = { roots: [] as Root[], diagnostics: [] as Diagnostic[] };
  const warn = (message: string): unknown =>
    found.diagnostics.push(
      warningAt(scope.settingsFile, {
        code: 'missing-path',
        message: `paths: ${message}`,
        hint: 'Correct or remove that entry.',
      }),
    );
  for (const written of scope.settings.paths ?? []) {
    const path = resolveSetting(scope.folder, written, workspace.home);
    if (isFolder(path)) found.roots.push(...bundleRoots(path, scope.tier));
    else if (!isFolderPattern(written)) warn(`${path} is not a folder`);
    else {
      const { folders, problem } = await matchFolders(written, scope, workspace);
      if (problem) warn(`${written} ${problem}`);
      found.roots.push(
        ...folders.flatMap((folder) => bundleRoots(folder, scope.tier).map((root) => ({ ...root, packageName: '' }))),
      );
    }
  }
  return { ...found, roots: withPackageNames(found.roots, workspace) };
}

function projectRoots(folder: string): Root[] {
  const hostFolders = Object.values(HOSTS).map((host) => join(folder, host.projectFolder));
  return conventionalRoots('project', folder, hostFolders, join(folder, HOSTS.claude.projectFolder));
}

function userRoots({ tier }: ConfiguredScope, workspace: Workspace): Root[] {
  const hostFolders = Object.values(HOSTS).map((host) => resolve(host.userFolder(workspace)));
  return conventionalRoots(tier, workspace.home, hostFolders, resolve(HOSTS.claude.userFolder(workspace)));
}

function conventionalRoots(tier: Tier, base: string, hostFolders: readonly string[], claudeFolder: string): Root[] {
  const root = (holds: Kind, ...path: string[]): Root => ({ path: join(...path), tier, holds });
  return [
    ...kindRoots(join(base, '.skills'), tier),
    ...[join(base, SHARED_FOLDER), ...hostFolders].map((folder) => root('skill', folder, 'skills')),
    root('agent', claudeFolder, 'agents'),
    ...AIOS_FOLDERS.flatMap((folder) => [
      root('agent', base, folder, 'development', 'agents'),
      root('agent', base, folder, 'agents'),
    ]),
    ...BMAD_FOLDERS.map((folder) => join(base, folder))
      .filter((folder) => existsSync(folder))
      .flatMap((folder) => namesIn(folder).map((module) => root('workflow', folder, module, 'workflows'))),
  ];
}

function kindRoots(folder: string, tier: Tier): Root[] {
  return KINDS.map((kind) => ({ path: join(folder, ruleOf(kind).folder), tier, holds: kind }));
}

/** Hosts' folders are often links to one another. */
function distinct(roots: readonly Root[]): Root[] {
  const seen = new Set<string>();
  return roots.filter(({ path, tier, holds, plugin }) => {
    if (!existsSync(path)) return false;
    const key = [tier, holds, plugin, realPathOrUndefined(path)].join('\0');
    return !seen.has(key) && seen.add(key);
  });
}
