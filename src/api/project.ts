import type { HandoffStatus } from '../context/handoff/status.js';
import type { LocationOptions } from '../project/environment.js';
import { openWorkspace } from '../project/workspace.js';
import { createHandoff, type Handoff, listHandoffs } from './handoffs.js';

/** What a project knows of itself. Unlike a registry it is no snapshot: every call reads the disk as it is. */
export interface Project {
  readonly root: string;
  handoff(run: string): Handoff;
  /** Where each run stands. */
  handoffs(): Promise<HandoffStatus[]>;
}

export async function openProject(options: LocationOptions = {}): Promise<Project> {
  const workspace = await openWorkspace(options);
  return {
    root: workspace.root,
    handoff: (run) => createHandoff(workspace, run),
    handoffs: async () => listHandoffs(workspace),
  };
}
