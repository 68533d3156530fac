import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { findAgent, isAgentPath, openAgent } from '../../activation/agent.js';
import { resolveDeclarations, unresolvedError } from '../../activation/declarations.js';
import { type Diagnostic, type Problem, skippedFile, warningAt } from '../../errors/diagnostics.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { decodeText } from '../../fs/decode.js';
import { removeEntry } from '../../fs/entries.js';
import { toPosix } from '../../fs/paths.js';
import { copyItem, flatNames, type ItemFile } from '../../items/flat-copy.js';
import type { Entry } from '../../items/item.js';
import { CODEX_SETTINGS } from '../../items/layout.js';
import { openSnapshot } from '../../registry/open-snapshot.js';
import type { RootOptions } from '../../registry/roots.js';
import { requireInstalled, type Snapshot } from '../../registry/snapshot.js';
import { readJsonFile } from '../../text/data-file.js';
import { setKey } from '../../text/edit/yaml.js';
import { unique } from '../../util/collections.js';
import { listSome, plural, printJson } from '../../util/wording.js';
import { CLIENTS, isHostName, SHARED_FOLDER } from '../../workspace/host-table.js';
import { rememberNamed, wasNamed } from '../../workspace/named-paths.js';
import { EXPORT_MARKER } from '../../workspace/well-known-names.js';
import { guardFor, reopenWorkspace, type Workspace } from '../../workspace/workspace.js';
import { connectionOf } from '../connection.js';
import type { HostChange, HostChanges } from '../file-change.js';
import { TARGET_TOKENS } from '../host-catalog.js';
import { type ExportTarget, exportTargetOf } from '../host-paths.js';
import { dropsSome, uncutTokens } from '../listing-cost.js';
import { SkillsFolder } from '../skills-folder.js';
import { usersOwnTest } from '../users-items.js';
import { type CopyMarker, editedFiles, type HostCopies, markerFor, readCopies } from './copies.js';
import { withPluginPaths } from './plugin-paths.js';

/** What was asked for, kept so that a sync can ask again. Paths are from the project root. */
const configSchema = z.object({
  version: z.literal(1),
  agent: z.string().nullable(),
  dirs: z.array(z.string()),
  user: z.boolean(),
  bundled: z.boolean(),
});
export type ExportConfig = z.output<typeof configSchema>;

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

export function readExportConfig({ skillsFolder, tier }: ExportTarget, workspace: Workspace): ExportConfig | undefined {
  const [path, guard] = [join(skillsFolder, EXPORT_MARKER), guardFor(tier, workspace)];
  // A folder that is a link to the user's own holds the user's export, not the project's.
  return existsSync(path) && guard.mayRead(skillsFolder) ? readJsonFile(path, configSchema, guard) : undefined;
}

interface ExportOptions {
  /** Replace or remove copies that were edited. */
  readonly force?: boolean;
  /** The config is the stored one. In a project anyone may have written that, so it cannot ask for the user's skills. */
  readonly isStored?: boolean;
}

/** Makes the copies in a host's folder those of the config; without one, removes them all. */
export async function planExport(
  copies: HostCopies,
  host: ExportTarget,
  workspace: Workspace,
  config: ExportConfig | undefined,
  { force = false, isStored = false }: ExportOptions = {},
): Promise<HostChanges> {
  if (config) copies.guard.checkWrite(copies.folder);
  const present = readCopies(copies.folder, copies.guard);
  const usersOwn = [...present].flatMap(([name, marker]) => (marker ? [] : name.toLowerCase()));
  const chosen = config ? await chooseSkills(host, workspace, config, isStored) : [];
  const mayBeUsers = host.tier === 'project' && chosen.length > 0;
  const privateSkills = new Set(mayBeUsers ? chosen.filter(await usersOwnTest(workspace)) : []);
  const earlier = new Map([...present].flatMap(([name, marker]) => (marker ? [[name, marker.id]] : [])));
  const exported = new Set(earlier.values());
  const mayExport = (skill: Entry): boolean => config?.user === true && (!isStored || exported.has(skill.id));
  const skills = chosen.filter((skill) => !privateSkills.has(skill) || mayExport(skill));
  const names = flatNames(skills, { taken: [...usersOwn, ...RESERVED_NAMES], earlier, allowsUnicode: true });
  const wanted = new Map([...names].map(([entry, name]) => [name, entry]));
  const plan: HostChanges = { changes: [], diagnostics: [] };
  const copiedPrivately: string[] = [];

  const planCopy = (name: string, skill: Entry | undefined, marker: CopyMarker | undefined): void => {
    // With the user tier switched off, nothing tells whether a copy's skill is gone or is the user's.
    if (isStored && (skill ? privateSkills.has(skill) : config?.user && !workspace.user)) return;
    const path = join(host.skillsFolder, name);
    const { files: own = [], diagnostics = [] } = skill ? copyItem(skill, name, workspace.guard) : {};
    const linked = skill ? withPluginPaths(own, skill, path, host, workspace) : own;
    const files =
      skill?.hidden && basename(dirname(host.skillsFolder)) === SHARED_FOLDER ? withCodexOptOut(linked) : linked;
    const next = skill && markerFor(skill.id, files);
    const actual = marker ? copies.digestsIn(path, marker) : {};
    if (next && isDeepStrictEqual([marker, actual], [next, next.files])) return;
    if (!force && editedFiles(actual, marker).length > 0) {
      plan.diagnostics.push(warningAt(path, EDITED));
      return;
    }
    plan.diagnostics.push(...diagnostics);
    if (skill && privateSkills.has(skill)) copiedPrivately.push(skill.id);
    const apply = (): void => copies.put(name, next && { marker: next, files }, actual);
    plan.changes.push({ path, what: 'skill', action: next ? (marker ? 'update' : 'create') : 'remove', apply });
  };
  for (const name of unique([...wanted.keys(), ...earlier.keys()])) {
    try {
      planCopy(name, wanted.get(name), present.get(name));
    } catch (error) {
      plan.diagnostics.push(skippedFile(wanted.get(name)?.path ?? join(host.skillsFolder, name), error));
    }
  }
  if (copiedPrivately.length > 0) plan.diagnostics.push(privateSkillsWarning(host, copiedPrivately));
  if (!isStored && config)
    plan.diagnostics.push(
      ...((await listingOffWarning(host, workspace)) ?? [
        ...floodWarning(host, skills),
        ...hiddenWarning(host, skills),
      ]),
    );
  return { ...plan, changes: [...plan.changes, ...planConfig(host, workspace, config)] };
}

/** Codex does not know `disable-model-invocation`, and has its own way to say so. */
function withCodexOptOut(files: readonly ItemFile[]): readonly ItemFile[] {
  const earlier = files.find(({ path }) => path === CODEX_SETTINGS);
  const text = setKey(
    (earlier && decodeText(earlier.bytes)?.text) ?? '',
    ['policy', 'allow_implicit_invocation'],
    false,
  );
  return [
    ...files.filter((file) => file !== earlier),
    { path: CODEX_SETTINGS, bytes: Buffer.from(text), executable: false },
  ];
}

function privateSkillsWarning({ skillsFolder }: ExportTarget, ids: readonly string[]): Diagnostic {
  return warningAt(skillsFolder, {
    code: 'private-skills',
    message: `this folder of the project gets ${plural(ids.length, 'skill')} of your own: ${listSome(ids, 5)}`,
    hint: 'Do not commit them, or export again with --no-user. A sync leaves these copies as they are.',
  });
}

async function listingOffWarning(
  { name, skillsFolder }: ExportTarget,
  workspace: Workspace,
): Promise<Diagnostic[] | undefined> {
  if (!isHostName(name) || !(await connectionOf(name, workspace)).isListingOff) return undefined;
  const problem: Problem = {
    code: 'unread-file',
    message: `the listing of ${name} is switched off, so it will not describe these copies`,
    hint: `Switch it on with \`skillfold connect ${name} --keep-native\`, or disconnect first.`,
  };
  return [warningAt(skillsFolder, problem)];
}

function floodWarning({ name, skillsFolder }: ExportTarget, skills: readonly Entry[]): Diagnostic[] {
  // An agent that was not measured is taken to list skills as Cursor does.
  const { listing } = CLIENTS[isHostName(name) ? name : 'cursor'];
  const listed = skills.filter(({ hidden }) => !hidden || !listing.hidesHidden);
  const tokens = Math.min(uncutTokens(listing, listed), listing.maxTokens ?? Number.POSITIVE_INFINITY);
  if (tokens <= TARGET_TOKENS) return [];
  const problem: Problem = {
    code: 'floods-host',
    message: `${plural(listed.length, 'skill')} will add about ${plural(tokens, 'token')} to every request${dropsSome(listing, listed) ? ', and some will be left out' : ''}`,
    hint: `Export one agent's skills with --agent${isHostName(name) ? `, or use \`skillfold connect ${name}\`` : ''}.`,
  };
  return [warningAt(skillsFolder, problem)];
}

function hiddenWarning({ name, skillsFolder }: ExportTarget, skills: readonly Entry[]): Diagnostic[] {
  const ids = skills.filter(({ hidden }) => hidden).map(({ id }) => id);
  if (ids.length === 0 || !isHostName(name) || CLIENTS[name].listing.hidesHidden) return [];
  const problem: Problem = {
    code: 'listed-by-host',
    message: `${name} offers hidden skills to its model too: ${listSome(ids, 5)}`,
    hint: `Leave them out with \`skillfold disable\`, or use \`skillfold connect ${name}\`.`,
  };
  return [warningAt(skillsFolder, problem)];
}

const EDITED: Problem = {
  code: 'edited-copy',
  message: 'this copy was edited, so it was left as it is',
  hint: `Delete its ${EXPORT_MARKER} to make it your own, or replace it with --force.`,
};

function planConfig(host: ExportTarget, workspace: Workspace, config: ExportConfig | undefined): HostChange[] {
  const path = join(host.skillsFolder, EXPORT_MARKER);
  const earlier = readExportConfig(host, workspace);
  if (isDeepStrictEqual(earlier, config)) return [];
  const guard = guardFor(host.tier, workspace);
  const apply = (): void => (config ? writeAtomically(path, printJson(config), guard) : removeEntry(path, guard));
  return [{ path, what: 'what to export', action: config ? (earlier ? 'update' : 'create') : 'remove', apply }];
}

/** Less those that the host has already. */
async function chooseSkills(
  host: ExportTarget,
  current: Workspace,
  config: ExportConfig,
  isStored: boolean,
): Promise<Entry[]> {
  const workspace = await reopenWorkspace(current, {
    cwd: current.root,
    user: config.user && current.user !== undefined,
  });
  const snapshot = requireInstalled(await openSnapshot(workspace, config));
  const native = [host, exportTargetOf(host.name, workspace, 'user')].map(
    ({ skillsFolder }) => new SkillsFolder(skillsFolder, workspace.guard),
  );
  const skills = config.agent === null ? snapshot.winners('skill') : await skillsOf(snapshot, config.agent, isStored);
  return skills.filter((skill) => !native.some((folder) => folder.holdsSame(skill, snapshot)));
}

async function skillsOf(snapshot: Snapshot, name: string, isStored: boolean): Promise<Entry[]> {
  const file = findAgent(snapshot, name);
  const agent = await openAgent(
    snapshot,
    isStored ? { ...file, isNamed: wasNamed(file.path, snapshot.workspace) } : file,
  );
  if (!isStored && file.isNamed) rememberNamed(file.path, snapshot.workspace);
  const { required, optional, unresolved } = await resolveDeclarations(snapshot, agent);
  const blocking = unresolved.filter(({ isRequired, kind }) => isRequired && kind === 'skill');
  if (blocking.length > 0 && !snapshot.workspace.settings.allowMissing) throw unresolvedError(agent, blocking);
  return [...required, ...optional];
}
