import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Host, McpFile } from '../workspace/host.js';
import {
  CLIENTS,
  type ClientName,
  EXPORT_NAMES,
  EXPORTS,
  type ExportName,
  SHARED_FOLDER,
} from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';

/** Where an agent takes an export, in the project or for the user. */
export interface ExportTarget {
  readonly name: ExportName;
  readonly tier: Scope['tier'];
  /** Its own folder, such as `.claude`. */
  readonly folder: string;
  readonly skillsFolder: string;
}

/** One host's files, in the project or for the user. */
export interface HostPaths extends ExportTarget {
  readonly name: ClientName;
  readonly row: Host;
  readonly mcp: McpFile & { readonly path: string };
  /** The last is the one that is the user's alone, where the host has such a file. */
  readonly hookFiles: readonly string[];
  readonly isInUse: boolean;
}

export function exportTargetOf(name: ExportName, workspace: Workspace, tier: Scope['tier']): ExportTarget {
  const { projectFolder, userFolder, prefersShared } = EXPORTS[name];
  const isProject = tier === 'project';
  const folder = isProject ? join(workspace.root, projectFolder) : resolve(userFolder(workspace));
  const shared = join(isProject ? workspace.root : workspace.home, SHARED_FOLDER);
  return { name, tier, folder, skillsFolder: join(prefersShared ? shared : folder, 'skills') };
}

/** Each folder once, under the first agent that reads it. */
export function allExportTargets(workspace: Workspace, tier: Scope['tier']): ExportTarget[] {
  const targets = EXPORT_NAMES.map((name) => exportTargetOf(name, workspace, tier));
  return targets.filter(
    (target) => targets.find(({ skillsFolder }) => skillsFolder === target.skillsFolder) === target,
  );
}

export function hostPathsOf(name: ClientName, workspace: Workspace, tier: Scope['tier']): HostPaths {
  const row = CLIENTS[name];
  const target = exportTargetOf(name, workspace, tier);
  const isProject = tier === 'project';
  const mcp = isProject ? row.projectMcp : row.userMcp(workspace);
  const paths = mcp.paths.map((path) => resolve(isProject ? workspace.root : target.folder, path));
  const signs = isProject ? (row.signs ?? []).map((sign) => join(workspace.root, sign)) : [target.folder];
  return {
    ...target,
    name,
    row,
    mcp: { ...mcp, path: paths.find((path) => existsSync(path)) ?? paths[0] ?? '' },
    hookFiles: [row.hooks?.file, isProject && row.hooks?.localFile].flatMap((file) =>
      file ? join(target.folder, file) : [],
    ),
    isInUse: [...paths, ...signs].some((path) => existsSync(path)),
  };
}

/** The project's files, then the user's, where each tier is there. */
export function tiersOf(name: ClientName, workspace: Workspace): HostPaths[] {
  return [workspace.project, workspace.user].flatMap((scope) =>
    scope ? hostPathsOf(name, workspace, scope.tier) : [],
  );
}

/** The folders in which a host looks for skills by itself. */
export function nativeFoldersOf({ row, tier, folder }: HostPaths, { projectFolders, home }: Workspace): string[] {
  const { project, home: inHome } = row.listing.alsoReads;
  const tops =
    tier === 'user'
      ? [folder, ...inHome.map((name) => join(home, name))]
      : projectFolders.flatMap((base) => [row.projectFolder, ...project].map((name) => join(base, name)));
  return tops.map((top) => join(top, 'skills'));
}
