import type { RegistryOptions } from '../disclosure/context.js';
import type { ProjectCheck } from '../doctor/check.js';
import { check as checkProject } from '../doctor/check.js';
import type { Audit, AuditOptions } from '../sync/commands/audit.js';
import { audit as auditItems } from '../sync/commands/audit.js';
import { openWorkspace } from '../workspace/workspace.js';

/** What items can do. `subject` is a path, a source's or an item's name, or an address; without it, all that can be loaded. */
export async function audit(subject?: string, options: RegistryOptions & AuditOptions = {}): Promise<Audit> {
  return auditItems(await openWorkspace(options), subject, options);
}

/** All that CI should hold a project to, with no request. */
export async function check(options: RegistryOptions = {}): Promise<ProjectCheck> {
  return checkProject(await openWorkspace(options), options);
}
