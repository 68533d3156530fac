import type { Docs, DocsOptions } from '../context/docs/query.js';
import type { HandoffStatus } from '../context/handoff/status.js';
import type { MemoryBank, MemoryBankOptions } from '../context/memory-bank/load.js';
import type { Role } from '../context/memory-bank/role.js';
import type { ProjectStatus } from '../context/status/project-status.js';
import type { LocationOptions } from '../project/environment.js';
import { openWorkspace } from '../project/workspace.js';
import type { Handoff } from './handoffs.js';

/** What a project knows of itself. Unlike a registry it is no snapshot: every call reads the disk as it is. */
export interface Project {
  readonly root: string;
  /** The branch, the changes, the last commits and the current story. What git says is kept for up to a minute. */
  status(): Promise<ProjectStatus>;
  memoryBank(role: Role, options?: MemoryBankOptions): Promise<MemoryBank>;
  /** Brings the index up to date, then finds documents. */
  docs(options?: DocsOptions): Promise<Docs>;
  handoff(run: string): Handoff;
  /** Where each run stands. */
  handoffs(): Promise<HandoffStatus[]>;
}

export async function openProject(options: LocationOptions = {}): Promise<Project> {
  const workspace = await openWorkspace(options);
  const { createHandoff, listHandoffs } = await import('./handoffs.js');
  return {
    root: workspace.root,
    status: async () => (await import('../context/status/project-status.js')).projectStatus(workspace),
    memoryBank: async (role, more) =>
      (await import('../context/memory-bank/load.js')).memoryBank(workspace, role, more),
    docs: async (more) => (await import('../context/docs/query.js')).queryDocs(workspace, more),
    handoff: (run) => createHandoff(workspace, run),
    handoffs: async () => listHandoffs(workspace),
  };
}
