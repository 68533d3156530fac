import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { isAgentPath, openAgent } from '../activation/agent.js';
import { resolveDeclarations, unresolvedError } from '../activation/declarations.js';
import { writeAtomically } from '../core/atomic-write.js';
import { unique } from '../core/collections.js';
import { readJsonFile } from '../core/data-file.js';
import { type Diagnostic, skippedFile, warningAt } from '../core/diagnostics.js';
import { toPosix } from '../core/paths.js';
import { printJson } from '../core/wording.js';
import { EXPORT_MARK } from '../project/hosts.js';
import { openWorkspace, type Workspace } from '../project/workspace.js';
import { flatNames, readCleanSkillFiles } from '../registry/flat-copy.js';
import { type Entry, folderOf } from '../registry/item.js';
import type { RootOptions } from '../registry/roots.js';
import { openSnapshot, requireInstalled, type Snapshot } from '../registry/snapshot.js';
import { digestsIn, type Mark, markFor, readCopies, removeCopy, writeCopy } from './copies.js';
import { type Change, removeWithEmptyFolders } from './file-change.js';
import { type HostPlace, placeOf } from './place.js';

/** What was asked for, kept so that a sync can ask again. Paths are from the project root. */
const orderSchema = z.object({
  version: z.literal(1),
  agent: z.string().nullable(),
  dirs: z.array(z.string()),
  user: z.boolean(),
  bundled: z.boolean(),
});
export type Order = z.output<typeof orderSchema>;

export interface Plan {
  readonly changes: Change[];
  readonly diagnostics: Diagnostic[];
}

/** Claude Code keeps a folder of this name for itself. */
const RESERVED_NAMES = ['synced'];

export function orderFor(
  workspace: Workspace,
  { agent, dirs = [], bundled = true }: RootOptions & { agent?: string },
): Order {
  const portable = (path: string): string => toPosix(relative(workspace.root, resolve(workspace.cwd, path))) || '.';
  const named = agent !== undefined && isAgentPath(agent) ? portable(agent) : agent;
  return { version: 1, agent: named ?? null, dirs: dirs.map(portable), user: workspace.user !== undefined, bundled };
}

export function readOrder({ skillsFolder }: HostPlace, { settings }: Workspace): Order | undefined {
  const path = join(skillsFolder, EXPORT_MARK);
  return existsSync(path) ? readJsonFile(path, orderSchema, settings.limits) : undefined;
}

/** Makes the copies in a host's folder those of the order; without one, removes them all. */
export async function planExport(
  place: HostPlace,
  workspace: Workspace,
  order: Order | undefined,
  force = false,
): Promise<Plan> {
  const { limits } = workspace.settings;
  const present = readCopies(place.skillsFolder, limits);
  const usersOwn = [...present].flatMap(([name, mark]) => (mark ? [] : name.toLowerCase()));
  const skills = order ? await chooseSkills(place, workspace, order) : [];
  const wanted = new Map(
    [...flatNames(skills, [...usersOwn, ...RESERVED_NAMES])].map(([entry, name]) => [name, entry]),
  );
  const plan: Plan = { changes: [], diagnostics: [] };

  const planCopy = (name: string, skill: Entry | undefined, mark: Mark | undefined): void => {
    const path = join(place.skillsFolder, name);
    const files = skill ? readCleanSkillFiles(skill, name, limits) : [];
    const next = skill && markFor(skill.id, files);
    const actual = mark ? digestsIn(path, limits) : {};
    if (next && isDeepStrictEqual([mark, actual], [next, next.files])) return;
    if (!force && Object.entries(actual).some(([file, digest]) => mark?.files[file] !== digest)) {
      plan.diagnostics.push(warningAt(path, EDITED));
      return;
    }
    const apply = next ? (): void => writeCopy(path, next, files) : (): void => removeCopy(path);
    plan.changes.push({ path, what: 'skill', action: next ? (mark ? 'update' : 'create') : 'remove', apply });
  };
  for (const name of unique([...wanted.keys(), ...[...present.keys()].filter((name) => present.get(name))])) {
    try {
      planCopy(name, wanted.get(name), present.get(name));
    } catch (error) {
      plan.diagnostics.push(skippedFile(wanted.get(name)?.path ?? join(place.skillsFolder, name), error));
    }
  }
  return { ...plan, changes: [...plan.changes, ...planOrder(place, workspace, order)] };
}

const EDITED = {
  code: 'edited-copy',
  message: 'this copy was edited, so it was left as it is',
  hint: `Delete its ${EXPORT_MARK} to make it your own, or replace it with --force.`,
};

function planOrder(place: HostPlace, workspace: Workspace, order: Order | undefined): Change[] {
  const path = join(place.skillsFolder, EXPORT_MARK);
  const earlier = readOrder(place, workspace);
  if (isDeepStrictEqual(earlier, order)) return [];
  const apply = (): void => (order ? writeAtomically(path, printJson(order)) : removeWithEmptyFolders(path, workspace));
  return [{ path, what: 'what to export', action: order ? (earlier ? 'update' : 'create') : 'remove', apply }];
}

/** Less those that the host has already. */
async function chooseSkills(place: HostPlace, { root, variables, project }: Workspace, order: Order): Promise<Entry[]> {
  const workspace = await openWorkspace({
    cwd: root,
    env: variables,
    user: order.user,
    project: project !== undefined,
  });
  const snapshot = requireInstalled(await openSnapshot(workspace, order));
  const native = [place.skillsFolder, placeOf(place.name, workspace, 'user').skillsFolder];
  const skills = order.agent === null ? snapshot.winners('skill') : await skillsOf(snapshot, order.agent);
  return skills.filter((skill) => !native.includes(dirname(folderOf(skill))));
}

async function skillsOf(snapshot: Snapshot, name: string): Promise<Entry[]> {
  const agent = await openAgent(snapshot, name);
  const { required, optional, unresolved } = await resolveDeclarations(snapshot, agent);
  const blocking = unresolved.filter(({ isRequired, kind }) => isRequired && kind === 'skill');
  if (blocking.length > 0 && !snapshot.workspace.settings.allowMissing) throw unresolvedError(agent, blocking);
  return [...required, ...optional];
}
