import { SkillfoldError } from '../errors/skillfold-error.js';
import { realPathOrUndefined } from '../fs/paths.js';
import type { Entry } from '../items/item.js';
import { openSnapshot } from '../registry/open-snapshot.js';
import { usersFolderTest } from '../workspace/scopes.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';

/** Tells the user's own items, also where a project's link or setting has brought one into its own tier. */
export async function usersOwnTest(workspace: Workspace): Promise<(item: Entry) => boolean> {
  const files = await usersSkillFiles(workspace);
  const isInUsersFolder = usersFolderTest(workspace);
  return ({ tier, path }) => {
    if (tier !== 'project') return tier === 'user';
    const real = realPathOrUndefined(path) ?? path;
    return !workspace.guard.holds(real) && (files.has(real) || isInUsersFolder(real));
  };
}

/** They count even when the user tier is switched off. Settings that cannot be read leave only the usual folders. */
async function usersSkillFiles({ cwd, variables }: Workspace): Promise<Set<string | undefined>> {
  try {
    const snapshot = await openSnapshot(await openWorkspace({ cwd, env: variables, project: false }), {
      bundled: false,
    });
    return new Set(snapshot.names('skill').entries.map(({ path }) => realPathOrUndefined(path)));
  } catch (error) {
    if (error instanceof SkillfoldError) return new Set();
    throw error;
  }
}
