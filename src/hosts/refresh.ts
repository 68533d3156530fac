import { type Diagnostic, skippedFile } from '../core/diagnostics.js';
import { HOST_NAMES } from '../project/hosts.js';
import type { Scope } from '../project/scopes.js';
import type { Workspace } from '../project/workspace.js';
import { planExport, readOrder } from './export.js';
import { placeOf } from './place.js';

/** Brings every export of one tier up to date. One that fails is reported, and costs no other. */
export async function refreshCopies(
  workspace: Workspace,
  tier: Scope['tier'],
): Promise<{ paths: string[]; diagnostics: Diagnostic[] }> {
  const paths: string[] = [];
  const problems: Diagnostic[] = [];
  for (const place of HOST_NAMES.map((name) => placeOf(name, workspace, tier))) {
    try {
      const order = readOrder(place, workspace);
      if (!order) continue;
      const { changes, diagnostics } = await planExport(place, workspace, order);
      for (const { apply } of changes) apply();
      paths.push(...changes.map(({ path }) => path));
      problems.push(...diagnostics);
    } catch (error) {
      problems.push(skippedFile(place.skillsFolder, error));
    }
  }
  return { paths, diagnostics: problems };
}
