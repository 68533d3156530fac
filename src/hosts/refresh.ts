import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { HOST_NAMES } from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import { planExport, readExportConfig } from './export.js';
import { hostPathsOf } from './host-paths.js';

/** Brings every export of one tier up to date. One that fails is reported, and costs no other. */
export async function refreshCopies(
  workspace: Workspace,
  tier: Scope['tier'],
): Promise<{ paths: string[]; diagnostics: Diagnostic[] }> {
  const paths: string[] = [];
  const problems: Diagnostic[] = [];
  for (const host of HOST_NAMES.map((name) => hostPathsOf(name, workspace, tier))) {
    try {
      const config = readExportConfig(host, workspace);
      if (!config) continue;
      const { changes, diagnostics } = await planExport(host, workspace, config);
      for (const { apply } of changes) apply();
      paths.push(...changes.map(({ path }) => path));
      problems.push(...diagnostics);
    } catch (error) {
      problems.push(skippedFile(host.skillsFolder, error));
    }
  }
  return { paths, diagnostics: problems };
}
