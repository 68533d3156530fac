import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { isAgentPath, openAgent } from '../activation/agent.js';
import { resolveDeclarations, unresolvedError } from '../activation/declarations.js';
import { type Diagnostic, type Problem, skippedFile, warningAt } from '../errors/diagnostics.js';
import { writeAtomically } from '../fs/atomic-write.js';
import { realPathOrUndefined, toPosix } from '../fs/paths.js';
import { copyItem, flatNames } from '../items/flat-copy.js';
import { type Entry, folderOf } from '../items/item.js';
import type { RootOptions } from '../registry/roots.js';
import { openSnapshot, requireInstalled, type Snapshot } from '../registry/snapshot.js';
import { readJsonFile } from '../text/data-file.js';
import { unique } from '../util/collections.js';
import { printJson } from '../util/wording.js';
import { EXPORT_MARKER } from '../workspace/host-table.js';
import { reopenWorkspace, type Workspace } from '../workspace/workspace.js';
import {
  type CopyMarker,
  digestsIn,
  markerFor,
  readCopies,
  realSkillFilesIn,
  removeCopy,
  writeCopy,
} from './copies.js';
import { type Change, removeWithEmptyFolders } from './file-change.js';
import { type HostPaths, hostPathsOf } from './host-paths.js';

/** What was asked for, kept so that a sync can ask again. Paths are from the project root. */
const configSchema = z.object({
  version: z.literal(1),
  agent: z.string().nullable(),
  dirs: z.array(z.string()),
  user: z.boolean(),
  bundled: z.boolean(),
});
export type ExportConfig = z.output<typeof configSchema>;

export interface HostChanges {
  readonly changes: Change[];
  readonly diagnostics: Diagnostic[];
}

/** Claude Code keeps a folder of this name for itself. */
const RESERVED_NAMES = ['synced'];

export function exportConfigFor(
  workspace: Workspace,
  { agent, dirs = [], bundled = true }: RootOptions & { agent?: string },
): ExportConfig {
  const portable = (path: string): string => toPosix(relative(workspace.root, resolve(workspace.cwd, path))) || '.';
  const named = agent !== undefined && isAgentPath(agent) ? portable(agent) : agent;
  return { version: 1, agent: named ?? null, dirs: dirs.map(portable), user: workspace.user !== undefined, bundled };
}

export function readExportConfig({ skillsFolder }: HostPaths, { settings }: Workspace): ExportConfig | undefined {
  const path = join(skillsFolder, EXPORT_MARKER);
  return existsSync(path) ? readJsonFile(path, configSchema, settings.limits) : undefined;
}

/** Makes the copies in a host's folder those of the config; without one, removes them all. */
export async function planExport(
  host: HostPaths,
  workspace: Workspace,
  config: ExportConfig | undefined,
  force = false,
): Promise<HostChanges> {
  const { limits } = workspace.settings;
  const present = readCopies(host.skillsFolder, limits);
  const usersOwn = [...present].flatMap(([name, marker]) => (marker ? [] : name.toLowerCase()));
  const skills = config ? await chooseSkills(host, workspace, config) : [];
  const earlier = new Map([...present].flatMap(([name, marker]) => (marker ? [[name, marker.id]] : [])));
  const wanted = new Map(
    [...flatNames(skills, { taken: [...usersOwn, ...RESERVED_NAMES], earlier, allowsUnicode: true })].map(
      ([entry, name]) => [name, entry],
    ),
  );
  const plan: HostChanges = { changes: [], diagnostics: [] };

  const planCopy = (name: string, skill: Entry | undefined, marker: CopyMarker | undefined): void => {
    const path = join(host.skillsFolder, name);
    const { files = [], diagnostics = [] } = skill ? copyItem(skill, name, limits) : {};
    const next = skill && markerFor(skill.id, files);
    const actual = marker ? digestsIn(path, limits) : {};
    if (next && isDeepStrictEqual([marker, actual], [next, next.files])) return;
    if (!force && Object.entries(actual).some(([file, digest]) => marker?.files[file] !== digest)) {
      plan.diagnostics.push(warningAt(path, EDITED));
      return;
    }
    plan.diagnostics.push(...diagnostics);
    const apply = next ? (): void => writeCopy(path, next, files) : (): void => removeCopy(path);
    plan.changes.push({ path, what: 'skill', action: next ? (marker ? 'update' : 'create') : 'remove', apply });
  };
  for (const name of unique([...wanted.keys(), ...[...present.keys()].filter((name) => present.get(name))])) {
    try {
      planCopy(name, wanted.get(name), present.get(name));
    } catch (error) {
      plan.diagnostics.push(skippedFile(wanted.get(name)?.path ?? join(host.skillsFolder, name), error));
    }
  }
  return { ...plan, changes: [...plan.changes, ...planConfig(host, workspace, config)] };
}

const EDITED: Problem = {
  code: 'edited-copy',
  message: 'this copy was edited, so it was left as it is',
  hint: `Delete its ${EXPORT_MARKER} to make it your own, or replace it with --force.`,
};

function planConfig(host: HostPaths, workspace: Workspace, config: ExportConfig | undefined): Change[] {
  const path = join(host.skillsFolder, EXPORT_MARKER);
  const earlier = readExportConfig(host, workspace);
  if (isDeepStrictEqual(earlier, config)) return [];
  const apply = (): void =>
    config ? writeAtomically(path, printJson(config)) : removeWithEmptyFolders(path, workspace);
  return [{ path, what: 'what to export', action: config ? (earlier ? 'update' : 'create') : 'remove', apply }];
}

/** Less those that the host has already. */
async function chooseSkills(host: HostPaths, current: Workspace, config: ExportConfig): Promise<Entry[]> {
  const workspace = await reopenWorkspace(current, { cwd: current.root, user: config.user });
  const snapshot = requireInstalled(await openSnapshot(workspace, config));
  const native = [host.skillsFolder, hostPathsOf(host.name, workspace, 'user').skillsFolder];
  const skills = config.agent === null ? snapshot.winners('skill') : await skillsOf(snapshot, config.agent);
  const linked = new Set(native.flatMap((folder) => [...realSkillFilesIn(folder)]));
  // The host has a skill whose id is held by a mere copy of one of its own.
  const hostHas = (skill: Entry): boolean => {
    const differing = snapshot.shadowedBy(skill);
    const same = snapshot
      .names('skill')
      .rivalsOf(skill)
      .filter((other) => !differing.includes(other));
    return same.some(
      (other) => native.includes(dirname(folderOf(other))) || linked.has(realPathOrUndefined(other.path) ?? ''),
    );
  };
  return skills.filter((skill) => !hostHas(skill));
}

async function skillsOf(snapshot: Snapshot, name: string): Promise<Entry[]> {
  const agent = await openAgent(snapshot, name);
  const { required, optional, unresolved } = await resolveDeclarations(snapshot, agent);
  const blocking = unresolved.filter(({ isRequired, kind }) => isRequired && kind === 'skill');
  if (blocking.length > 0 && !snapshot.workspace.settings.allowMissing) throw unresolvedError(agent, blocking);
  return [...required, ...optional];
}
