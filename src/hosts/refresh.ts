import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Diagnostic, skippedFile, skippedFileWarning } from '../errors/diagnostics.js';
import { withMutex } from '../fs/mutex.js';
import { HOST_NAMES } from '../workspace/host-table.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import { planBlockRefresh } from './agents-md.js';
import { connectionOf } from './connection.js';
import { HostCopies } from './export/copies.js';
import { planExport, readExportConfig } from './export/export.js';
import { type HostChanges, joinPlans } from './file-change.js';
import { allExportTargets, hostPathsOf } from './host-paths.js';
import { planStubs } from './stubs/plan-stubs.js';

/** Something that `connect` made from the library, and that goes stale when the library changes. */
export interface Derived {
  readonly path: string;
  readonly kind: 'export' | 'stubs' | 'block';
  /** `recovers` completes what a killed command left, which needs the mutex. */
  readonly plan: (recovers: boolean) => Promise<HostChanges & { readonly hasLeftovers?: boolean }>;
}

export function derivedIn(workspace: Workspace, { tier }: Scope): Derived[] {
  const nothing = joinPlans([]);
  const exports = allExportTargets(workspace, tier).map(
    (host): Derived => ({
      path: host.skillsFolder,
      kind: 'export',
      async plan(recovers) {
        if (!readExportConfig(host, workspace)) return nothing;
        const copies = new HostCopies(host, workspace);
        if (recovers) copies.recover();
        const config = readExportConfig(host, workspace);
        const { changes, diagnostics } = config
          ? await planExport(copies, host, workspace, config, { isStored: true })
          : nothing;
        // Applying a change may add a warning of its own.
        copies.diagnostics.push(...diagnostics);
        return { changes, diagnostics: copies.diagnostics, hasLeftovers: copies.hasLeftovers };
      },
    }),
  );
  const stubs = HOST_NAMES.map((name) => hostPathsOf(name, workspace, tier)).map(
    (host): Derived => ({
      path: host.folder,
      kind: 'stubs',
      plan: async () =>
        existsSync(host.mcp.path) && (await connectionOf(host.name, workspace)).tiers.includes(tier)
          ? planStubs(host, workspace, true)
          : nothing,
    }),
  );
  const path = join(workspace.root, 'AGENTS.md');
  // A file that leads outside the project is not the project's to change.
  const block: Derived[] =
    tier === 'project' && workspace.guard.mayRead(path)
      ? [{ path, kind: 'block', plan: async () => ({ changes: await planBlockRefresh(workspace), diagnostics: [] }) }]
      : [];
  return [...exports, ...stubs, ...block];
}

/** Brings one tier's exports, stubs and AGENTS.md block up to date. One that fails is reported, and costs no other. */
export async function refreshGenerated(
  workspace: Workspace,
  scope: Scope,
): Promise<{ paths: string[]; diagnostics: Diagnostic[] }> {
  const paths: string[] = [];
  const problems: Diagnostic[] = [];
  for (const { path, kind, plan } of derivedIn(workspace, scope)) {
    try {
      // Without the mutex files can move underfoot, so this look only tells whether there is anything to do.
      const preview = await plan(false).catch(() => undefined);
      if (preview?.changes.length === 0 && preview.diagnostics.length === 0 && !preview.hasLeftovers) continue;
      await withMutex(scope.lockFile, scope.guard, async () => {
        const { changes, diagnostics } = await plan(true);
        for (const { apply } of changes) apply();
        // Stubs are not committed, so there is nothing about them to tell.
        if (kind === 'stubs') return;
        paths.push(...changes.map((change) => change.path));
        problems.push(...diagnostics);
      });
    } catch (error) {
      problems.push(kind === 'export' ? skippedFile(path, error) : skippedFileWarning(path, error));
    }
  }
  return { paths, diagnostics: problems };
}
