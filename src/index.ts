export type { Activation } from './activation/activate.js';
export type { Greeting } from './activation/greeting/greet.js';
export type { Handoff } from './api/handoffs.js';
export { connect, disconnect } from './api/hosts.js';
export { openProject, type Project } from './api/project.js';
export {
  lint,
  openRegistry,
  type Registry,
  type RegistryOptions,
  type Resolution,
} from './api/registry.js';
export type { Session } from './api/session.js';
export { cacheInfo, openSources, pruneCache, publish, type Sources } from './api/sources.js';
export type { Workflows } from './api/workflows.js';
export type { Docs } from './context/docs/query.js';
export type { HandoffStatus } from './context/handoff/status.js';
export type { MemoryBank } from './context/memory-bank/load.js';
export type { ProjectStatus } from './context/status/project-status.js';
export type { Diagnostic } from './core/diagnostics.js';
export { type ErrorCode, SkillfoldError } from './core/errors.js';
export type { Catalog } from './disclosure/catalog.js';
export type { Disclosure } from './disclosure/disclosure.js';
export type { LedgerEntry } from './disclosure/ledger.js';
export type { ConnectReport } from './hosts/connect.js';
export type { Stats } from './inspect/stats/shapes.js';
export type { Track } from './project/track.js';
export type { Item, Kind, Tier } from './registry/item.js';
export type { SyncReport } from './sync/report.js';
export type { WorkflowStep } from './workflows/run.js';
