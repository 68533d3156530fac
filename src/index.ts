export type { ActivateOptions, Activation } from './activation/activate.js';
export type { Discloser } from './api/discloser.js';
export type { Handoff } from './api/handoffs.js';
export type { RegistryItem } from './api/items.js';
export { openProject, type Project } from './api/project.js';
export {
  lint,
  openRegistry,
  type Registry,
} from './api/registry.js';
export type { Session, SubAgentRunner } from './api/session.js';
export type { SourcesOptions } from './api/sources.js';
export { openSources, type Sources } from './api/sources.js';
export type { ExecuteOptions, Tool, ToolSchema } from './api/tools.js';
export { audit, check } from './api/trust.js';
export type { Workflows } from './api/workflows.js';
export type { AuditedItem, Fact } from './audit/fact.js';
export type { Gain } from './audit/gains.js';
export type { AuditProgress } from './audit/on-disk.js';
export type { BundledFile, SkillBundle } from './disclosure/bundle.js';
export type { CatalogOptions } from './disclosure/catalog.js';
export type { CatalogFormat } from './disclosure/catalog-formats.js';
export type { RegistryOptions } from './disclosure/context.js';
export type { Disclosure } from './disclosure/disclosure.js';
export type { Catalog } from './disclosure/fit-catalog.js';
export type { LedgerEntry } from './disclosure/ledger.js';
export type { LoadOptions } from './disclosure/load.js';
export type { ReadOptions } from './disclosure/read.js';
export type { TemplateOptions } from './disclosure/templates.js';
export type { ProjectCheck } from './doctor/check.js';
export type { DiagnosticCode, DocsProblemType } from './errors/diagnostic-codes.js';
export type { Diagnostic, Severity } from './errors/diagnostics.js';
export type { ErrorDetails } from './errors/skillfold-error.js';
export { type ErrorCode, SkillfoldError } from './errors/skillfold-error.js';
export type { ConnectOptions, ConnectReport } from './hosts/connect.js';
export { connect, disconnect } from './hosts/connect.js';
export type { Delivery } from './hosts/delivery.js';
export type { HostChange } from './hosts/file-change.js';
export type { HostConnection } from './hosts/plan-connection.js';
export type { Item, Tier } from './items/item.js';
export type { Kind } from './items/kinds.js';
export type { LintOptions } from './lint/lint.js';
export type { AgentConfig } from './providers/aios-greeting/agent-config.js';
export type { Greeting } from './providers/aios-greeting/greet.js';
export type { GreetingPreference, GreetOptions, SessionType } from './providers/aios-greeting/options.js';
export type { DocCategory } from './providers/cadi-docs/document.js';
export type { DocsRequest } from './providers/cadi-docs/match.js';
export type { IndexChanges } from './providers/cadi-docs/reindex.js';
export type { Doc, Docs, DocsIndex, DocsOptions } from './providers/cadi-docs/shapes.js';
export type { CheckOptions, HandoffCheck, UnmetNeed } from './providers/handoff/check.js';
export type { Compaction, CompactOptions } from './providers/handoff/compact.js';
export type { FailOptions, HandoffFailure } from './providers/handoff/failures.js';
export type { Gate, GateOptions } from './providers/handoff/gates.js';
export type { HandoffStatus, Phase } from './providers/handoff/status.js';
export type { WriteOptions, WrittenFile } from './providers/handoff/write.js';
export type { ProvidedFile } from './providers/provider.js';
export type { BankArtifacts, BankFile } from './providers/specsmd-memory-bank/artifacts.js';
export type { BankArtifact, Bolt, Intent, Unit } from './providers/specsmd-memory-bank/bank.js';
export type { ArtifactFolder, BankConfig } from './providers/specsmd-memory-bank/config.js';
export type { MemoryBank, MemoryBankOptions } from './providers/specsmd-memory-bank/load.js';
export type { BankProgress } from './providers/specsmd-memory-bank/progress.js';
export type { BankRequest, BankRole } from './providers/specsmd-memory-bank/role.js';
export type { GitFacts } from './providers/status/git.js';
export type { ProjectStatus, RecentWork, StatusFacts } from './providers/status/project-status.js';
export type { Story } from './providers/status/story.js';
export type { Publication, PublishOptions } from './publish/publish.js';
export { publish } from './publish/publish.js';
export type { ListOptions, Resolution } from './registry/list.js';
export type { RootOptions } from './registry/roots.js';
export type { ExampleRequest } from './search/requests.js';
export type { ScoredItem, SearchOptions } from './search/search.js';
export type { Suggestion } from './search/suggest.js';
export type { Miss, SkillTest, TestOptions, TestReport } from './search/test-skills.js';
export type {
  AgentStats,
  CatalogFit,
  Duplicates,
  FileStats,
  HostStats,
  Levels,
  PluginStats,
  SkillStats,
  SkillUsage,
  Stats,
  StatsOptions,
  UsageStats,
  WorkflowStats,
} from './stats/shapes.js';
export type { AddOptions } from './sync/commands/add.js';
export type { Audit, AuditOptions } from './sync/commands/audit.js';
export type { CacheInfo, PruneOptions, Pruning } from './sync/commands/cache.js';
export { cacheInfo, pruneCache } from './sync/commands/cache.js';
export type { Diff, DiffOptions } from './sync/commands/diff.js';
export type { DisableOptions, DisableResult } from './sync/commands/disable.js';
export type { Ejection } from './sync/commands/eject.js';
export type { FileDiff } from './sync/commands/file-diffs.js';
export type { LockMerge } from './sync/commands/merge-lock.js';
export type { SourceContents } from './sync/commands/offer.js';
export type { EjectedState, Outdated, SourceVersions } from './sync/commands/outdated.js';
export type { InstallOptions, SyncOptions } from './sync/commands/sync.js';
export type { Verification, VerifyProblem } from './sync/commands/verify.js';
export type { Conflict } from './sync/pipeline/merge/merge-files.js';
export type { ItemChanges } from './sync/pipeline/plan.js';
export type { ChangeOptions } from './sync/pipeline/reconcile.js';
export type { SourceFailure, SourceMove, SourceRevision, SyncReport } from './sync/pipeline/report.js';
export type { SyncProgress, SyncRunOptions } from './sync/pipeline/sync-run.js';
export type { SkillUse } from './usage/read-usage.js';
export type { TrackedWorkflow } from './workflows/bmad-tracks.js';
export type { DoneOptions, StartOptions } from './workflows/commands.js';
export type { WorkflowStep } from './workflows/run.js';
export type { CompletedStep } from './workflows/step-names.js';
export type { TrackEntry, TrackListing, Tracks } from './workflows/tracks.js';
export type { EnvironmentVariables, LocationOptions } from './workspace/environment.js';
export type { FactKind } from './workspace/fact-kinds.js';
export type { Track } from './workspace/track.js';
