import { existsSync } from 'node:fs';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { limitExceeded } from '../../errors/limits.js';
import { withMutex } from '../../fs/mutex.js';
import type { Entry } from '../../items/item.js';
import { policiesOf } from '../../policy/rules.js';
import type { SourceConfig } from '../../sources/config.js';
import { specOf } from '../../sources/config.js';
import { InstallLayout } from '../../sources/install-layout.js';
import type { LockedSource } from '../../sources/lock.js';
import { type Content, type Lock, readLock } from '../../sources/lock.js';
import type { SourceSpec } from '../../sources/spec.js';
import { startTimer } from '../../util/deadline.js';
import { BASELINE, readSettingsWithBaseline } from '../../workspace/baseline.js';
import type { Policy } from '../../workspace/policy-settings.js';
import { commandIn } from '../../workspace/scope-commands.js';
import type { Scope } from '../../workspace/scopes.js';
import type { SettingsFile } from '../../workspace/settings-file.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { BackendOptions } from '../backends/backend.js';
import { HttpClient, type Traffic } from '../http/client.js';
import { Downloader } from '../http/downloader.js';
import { SyncState } from '../store/state.js';
import { Store } from '../store/store.js';
import { keyListsFor } from './signed.js';

export interface SyncProgress {
  /** Downloads finished, of those known so far. */
  readonly done: number;
  readonly total: number;
  readonly bytes: number;
}

export interface SyncRunOptions {
  /** Ignore ETags, and ask for every index in full. */
  readonly refresh?: boolean;
  readonly onProgress?: (progress: SyncProgress) => void;
}

/** The tier that a command works on. */
export interface SyncTarget {
  readonly workspace: Workspace;
  readonly scope: Scope;
  /** Called before the first change to the project, so that a command with nothing to do pays nothing for it. */
  readonly beforeChange?: () => Promise<unknown>;
  /** Told what a source would become, by a command that changes nothing. */
  readonly onPreview?: (source: string, items: DownloadedContent | { readonly entries: readonly Entry[] }) => void;
}

export interface DownloadedContent {
  readonly content: Content;
  readonly store: Store;
}

/** What the sources of one command share. */
export class SyncRun {
  readonly workspace: Workspace;
  readonly scope: Scope;
  readonly layout: InstallLayout;
  readonly store: Store;
  readonly state: SyncState;
  readonly traffic: Traffic = { requests: 0, bytes: 0 };
  readonly diagnostics: Diagnostic[] = [];
  /** The folders to which edits were copied. */
  readonly backups: string[] = [];
  readonly downloader: Downloader;
  /** The baseline that this command has fetched. It counts at once, and is locked with the first change. */
  baseline: LockedSource | undefined;
  private knownPolicies: Policy[] | undefined;
  private readonly client: HttpClient;
  private readonly downloads = { done: 0, total: 0 };

  private constructor(
    readonly target: SyncTarget,
    private readonly options: SyncRunOptions,
  ) {
    const { workspace, scope } = target;
    const { cacheFolder, settings } = workspace;
    this.workspace = workspace;
    this.scope = scope;
    this.layout = new InstallLayout(scope);
    this.store = new Store(cacheFolder);
    this.state = new SyncState(cacheFolder, this.warn);
    this.client = new HttpClient(settings.limits, this.traffic);
    this.downloader = new Downloader(this.client, this.store, this.state, settings.limits, options.refresh === true);
  }

  static async with<Result>(
    target: SyncTarget,
    options: SyncRunOptions,
    work: (run: SyncRun) => Promise<Result>,
  ): Promise<Result> {
    const run = new SyncRun(target, options);
    try {
      return await work(run);
    } finally {
      await run.client.close();
      await run.store.release();
    }
  }

  readonly warn = (diagnostic: Diagnostic): void => {
    this.diagnostics.push(diagnostic);
  };

  /** A command for a hint, which works on this run's tier. */
  command(words: string): string {
    return commandIn(this.scope, this.workspace, words);
  }

  specOf({ from }: Pick<SourceConfig, 'from'>): SourceSpec {
    return specOf(from, this.scope.folder, this.workspace);
  }

  get policies(): Policy[] {
    this.knownPolicies ??= policiesOf(this.workspace, this.scope, this.readSettings());
    return this.knownPolicies;
  }

  useBaseline(baseline: LockedSource): void {
    [this.baseline, this.knownPolicies] = [baseline, undefined];
  }

  private readSettings(): SettingsFile {
    return existsSync(this.scope.settingsFile)
      ? readSettingsWithBaseline(this.scope, { pinned: this.baseline }).settings
      : {};
  }

  /** Runs `work` while no other process changes this tier's sources. */
  async change<Result>(work: () => Result): Promise<Result> {
    await this.target.beforeChange?.();
    return withMutex(this.scope.lockFile, this.scope.guard, work);
  }

  /** Always from the disk: another process may have changed either since this one started. */
  readFiles(): { settings: SettingsFile; lock: Lock } {
    const settings = this.readSettings();
    const lock = new Map(readLock(this.scope.lockFile, this.scope.guard));
    if (this.baseline) lock.set(BASELINE, this.baseline);
    if (!settings.extends) lock.delete(BASELINE);
    return { settings, lock };
  }

  /** Gives `work` a source's context, and stops that source's downloads when it is over. */
  async forSource<Result>(
    config: SourceConfig,
    lock: Lock,
    work: (context: BackendOptions) => Promise<Result>,
  ): Promise<Result> {
    const { workspace, store, downloader, traffic, warn } = this;
    const stop = new AbortController();
    const { limits } = workspace.settings;
    const deadline = startTimer(limits.sourceSeconds * 1000, () =>
      stop.abort(limitExceeded(config.name, 'the time that it takes', 'sourceSeconds', limits)),
    );
    const locked = lock.get(config.name);
    try {
      return await work({
        config,
        locked: locked?.from === config.from ? locked : undefined,
        keyLists: keyListsFor(config, config.name === BASELINE ? [] : this.policies),
        scope: this.scope,
        workspace,
        limits,
        refresh: this.options.refresh === true,
        signal: stop.signal,
        track: (download) => this.track(download),
        ...{ store, downloader, traffic, warn },
      });
    } finally {
      clearTimeout(deadline);
      stop.abort();
    }
  }

  private async track<Result>(download: Promise<Result>): Promise<Result> {
    const report = (): void => this.options.onProgress?.({ ...this.downloads, bytes: this.traffic.bytes });
    this.downloads.total++;
    report();
    try {
      return await download;
    } finally {
      this.downloads.done++;
      report();
    }
  }
}
