import { queryDocs } from '../providers/cadi-docs/query.js';
import type { Docs, DocsOptions } from '../providers/cadi-docs/shapes.js';
import type { HandoffStatus } from '../providers/handoff/status.js';
import { type MemoryBank, type MemoryBankOptions, memoryBank } from '../providers/specsmd-memory-bank/load.js';
import type { BankRole } from '../providers/specsmd-memory-bank/role.js';
import { type ProjectStatus, projectStatus } from '../providers/status/project-status.js';
import type { LocationOptions } from '../workspace/environment.js';
import { openWorkspace } from '../workspace/workspace.js';
import { createHandoff, type Handoff, listHandoffs } from './handoffs.js';

/** A project's status, documents and hand-offs. Unlike a registry, it is not a snapshot: each call reads the disk. */
export interface Project {
  readonly root: string;
  /** The branch, the changes, the last commits and the current story. Git's output is cached for up to a minute. */
  status(): Promise<ProjectStatus>;
  memoryBank(role: BankRole, options?: MemoryBankOptions): Promise<MemoryBank>;
  /** Brings the index up to date, then finds documents. */
  docs(options?: DocsOptions): Promise<Docs>;
  handoff(run: string): Handoff;
  /** Where each run stands. */
  handoffs(): Promise<HandoffStatus[]>;
}

export async function openProject(options: LocationOptions = {}): Promise<Project> {
  const workspace = await openWorkspace(options);

  return {
    root: workspace.root,
    status: async () => projectStatus(workspace),
    memoryBank: async (role, more) => memoryBank(workspace, role, more),
    docs: async (more) => queryDocs(workspace, more),
    handoff: (run) => createHandoff(workspace, run),
    handoffs: async () => listHandoffs(workspace),
  };
}
