import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { HOSTS, type Host, type HostName, type McpFile, SHARED_FOLDER } from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';

/** One host's files, in the project or for the user. */
export interface HostPaths {
  readonly name: HostName;
  readonly tier: Scope['tier'];
  readonly mcp: McpFile & { readonly path: string };
  readonly hooksFile: string | undefined;
  readonly skillsFolder: string;
  readonly isInUse: boolean;
}

export function hostPathsOf(name: HostName, workspace: Workspace, tier: Scope['tier']): HostPaths {
  const host: Host = HOSTS[name];
  const isProject = tier === 'project';
  const folder = isProject ? join(workspace.root, host.projectFolder) : resolve(host.userFolder(workspace));
  const shared = join(isProject ? workspace.root : workspace.home, SHARED_FOLDER);
  const mcp = isProject ? host.projectMcp : host.userMcp(workspace);
  const paths = mcp.paths.map((path) => resolve(isProject ? workspace.root : folder, path));
  const signs = isProject ? host.signs.map((sign) => join(workspace.root, sign)) : [folder];
  return {
    name,
    tier,
    mcp: { ...mcp, path: paths.find((path) => existsSync(path)) ?? paths[0] ?? '' },
    hooksFile: host.hooksFile && join(folder, host.hooksFile),
    skillsFolder: join(host.prefersShared ? shared : folder, 'skills'),
    isInUse: [...paths, ...signs].some((path) => existsSync(path)),
  };
}
