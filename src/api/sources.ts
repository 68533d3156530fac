import type { Kind } from '../items/kinds.js';
import { type AddOptions, add } from '../sync/commands/add.js';
import { type Diff, type DiffOptions, diff } from '../sync/commands/diff.js';
import type { DisableOptions, DisableResult } from '../sync/commands/disable.js';
import { disable, enable } from '../sync/commands/disable.js';
import { type Ejection, eject } from '../sync/commands/eject.js';
import { withFollowUp } from '../sync/commands/follow-up.js';
import { type LockMerge, mergeLock } from '../sync/commands/merge-lock.js';
import type { SourceContents } from '../sync/commands/offer.js';
import { offer } from '../sync/commands/offer.js';
import type { Outdated } from '../sync/commands/outdated.js';
import { outdated } from '../sync/commands/outdated.js';
import { remove } from '../sync/commands/remove.js';
import { type InstallOptions, install, type SyncOptions, sync } from '../sync/commands/sync.js';
import { type Verification, verify } from '../sync/commands/verify.js';
import type { ChangeOptions } from '../sync/pipeline/reconcile.js';
import type { SyncReport } from '../sync/pipeline/report.js';
import { mergeReports } from '../sync/pipeline/report.js';
import type { SyncRunOptions, SyncTarget } from '../sync/pipeline/sync-run.js';
import type { LocationOptions } from '../workspace/environment.js';
import { openWorkspace, reopenWorkspace, writableScope } from '../workspace/workspace.js';

export interface SourcesOptions extends LocationOptions {
  /** Defaults to `project`. */
  readonly tier?: 'project' | 'user';
}

/** The sources of one tier. A source that fails is reported in `failed`; configuration errors are thrown. */
export interface Sources {
  /** Fetches a source, then writes it to registry.yaml and the lock. */
  add(source: string, options?: AddOptions): Promise<SyncReport>;
  /** What a source has. Nothing is installed. */
  offer(source: string, options?: AddOptions): Promise<SourceContents>;
  /** A source, or with `SOURCE:ITEM` one of its items. */
  remove(name: string, options?: ChangeOptions): Promise<SyncReport>;
  /** Each source's current, wanted and latest version, and the ejected items. */
  outdated(options?: SyncRunOptions): Promise<Outdated>;
  /** Leaves items of any tier out, by this tier's settings. */
  disable(names: readonly string[], options?: DisableOptions): Promise<DisableResult>;
  enable(names: readonly string[], options?: DisableOptions): Promise<DisableResult>;
  /** Updates from the sources, and rewrites the lock. */
  sync(options?: SyncOptions): Promise<SyncReport>;
  /** Reproduces the lock exactly, and never writes it. */
  install(options?: InstallOptions): Promise<SyncReport>;
  /** Resolves a git merge conflict in the lock, source by source. */
  mergeLock(): Promise<LockMerge>;
  /** Compares the installed files with the lock. */
  verify(): Promise<Verification>;
  /** Local edits and upstream changes: of all sources, of one, or of one item. */
  diff(name?: string, options?: DiffOptions): Promise<Diff>;
  /** Copies an item out of its source, to be edited. */
  eject(name: string, options?: { readonly kind?: Kind }): Promise<Ejection>;
}

export async function openSources(options: SourcesOptions = {}): Promise<Sources> {
  const workspace = await openWorkspace({ ...options, project: options.tier !== 'user' });
  return createSources({ workspace, scope: writableScope(workspace, options.tier === 'user') });
}

export function createSources(target: SyncTarget): Sources {
  return {
    add: (source, options) => withFollowUp(target, options, (own) => add(own, source, options)),
    remove: (name, options) => withFollowUp(target, options, (own) => remove(own, name, options)),
    sync: (options) => withFollowUp(target, options, (own) => sync(own, options)),
    async install(options) {
      const { workspace, scope } = target;
      const above = await Promise.all(
        (scope.tier === 'project' ? workspace.inherited : []).map((other) =>
          reopenWorkspace(workspace, { cwd: other.folder }),
        ),
      );
      const reports: SyncReport[] = [];
      for (const one of [
        ...above.map((other) => ({ workspace: other, scope: writableScope(other, false) })).reverse(),
        target,
      ])
        reports.push(await withFollowUp(one, options, (own) => install(own, options)));
      return reports.reduce(mergeReports);
    },
    offer: (source, options) => offer(target, source, options),
    outdated: (options) => outdated(target, options),
    disable: (names, options) => disable(target, names, options),
    enable: (names, options) => enable(target, names, options),
    mergeLock: () => mergeLock(target),
    verify: () => verify(target),
    diff: (name, options) => diff(target, name, options),
    eject: (name, options) => eject(target, name, options),
  };
}
