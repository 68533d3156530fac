import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { withMutex } from '../fs/mutex.js';
import { HOST_NAMES } from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import { HostCopies } from './copies.js';
import { type HostChanges, planExport, readExportConfig } from './export.js';
import { hostPathsOf } from './host-paths.js';

/** Brings every export of one tier up to date. One that fails is reported, and costs no other. */
export async function refreshCopies(
  workspace: Workspace,
  scope: Scope,
): Promise<{ paths: string[]; diagnostics: Diagnostic[] }> {
  const paths: string[] = [];
  const problems: Diagnostic[] = [];
  for (const host of HOST_NAMES.map((name) => hostPathsOf(name, workspace, scope.tier))) {
    try {
      if (!readExportConfig(host, workspace)) continue;
      const copies = new HostCopies(host, workspace);
      const plan = async (): Promise<HostChanges> => {
        const config = readExportConfig(host, workspace);
        return config
          ? planExport(copies, host, workspace, config, { isStored: true })
          : { changes: [], diagnostics: [] };
      };
      // Without the mutex files can move underfoot, so this look only tells whether there is anything to do.
      const preview = await plan().catch(() => undefined);
      if (preview?.changes.length === 0 && preview.diagnostics.length === 0 && !copies.hasLeftovers) continue;
      await withMutex(scope.lockFile, scope.guard, async () => {
        copies.recover();
        const { changes, diagnostics } = await plan();
        for (const { apply } of changes) apply();
        paths.push(...changes.map(({ path }) => path));
        problems.push(...diagnostics, ...copies.diagnostics);
      });
    } catch (error) {
      problems.push(skippedFile(host.skillsFolder, error));
    }
  }
  return { paths, diagnostics: problems };
}
