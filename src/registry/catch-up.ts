import { join } from 'node:path';
import { memoize } from '../cache/memo.js';
import { statOrUndefined } from '../fs/paths.js';
import { startInBackground } from '../fs/processes.js';
import { MAIN_FILE, packageFolder } from '../workspace/environment.js';
import { flagsFor } from '../workspace/scope-commands.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';
import type { Snapshot } from './snapshot.js';

const MAX_WAIT_MS = 3000;
/** A server that is down must not cost each prompt its wait. */
const NETWORK_RETRY_MS = 60_000;

/**
 * For hooks and the server: brings the installed copies to the lock, and gives the snapshot as it then is. The work is
 * done by `install` in a process of its own, which never overwrites an edit, and goes on if it takes too long to wait for.
 */
export async function installIfOutdated(snapshot: Snapshot): Promise<Snapshot> {
  const { workspace, setupDiagnostics } = snapshot;
  const behind = scopesOf(workspace).filter(({ lockFile }) =>
    setupDiagnostics.some(({ code, path }) => code === 'install-outdated' && path === lockFile),
  );
  if (behind.length === 0) return snapshot;
  await Promise.all(
    behind.map(async (scope) => {
      const args = [
        join(packageFolder(), MAIN_FILE),
        'install',
        ...flagsFor(scope, workspace.root),
        ...((await mayDownload(scope, workspace)) ? [] : ['--offline']),
      ];
      await startInBackground(args, { cwd: workspace.root, env: workspace.variables, waitMs: MAX_WAIT_MS });
    }),
  );
  return snapshot.reopen();
}

async function mayDownload({ lockFile }: Scope, { user, cacheFolder }: Workspace): Promise<boolean> {
  let isDue = false;
  const noteTry = async (): Promise<boolean> => {
    isDue = true;
    return true;
  };
  const revision = String(statOrUndefined(lockFile)?.mtimeMs);
  if (user?.settings.autoInstall)
    await memoize(cacheFolder, ['download', lockFile], noteTry, { revision, maxAgeMs: NETWORK_RETRY_MS });
  return isDue;
}
