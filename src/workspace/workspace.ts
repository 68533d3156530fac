import { existsSync } from 'node:fs';
import { memoize } from '../cache/memo.js';
import { type Diagnostic, type Problem, skippedFile, warningAt } from '../errors/diagnostics.js';
import { DEFAULT_LIMITS, type Limits } from '../errors/limits.js';
import { hasCode, SkillfoldError } from '../errors/skillfold-error.js';
import { Guard } from '../fs/guard.js';
import { type Environment, type LocationOptions, readEnvironment } from './environment.js';
import { isOtherToolsSettings, projectFolders, projectScopeAt, type Scope, userScope } from './scopes.js';
import type { ReadSettings, SettingsFile } from './settings-file.js';

const DEFAULT_CATALOG_TOKENS = 4000;

export interface ConfiguredScope extends Scope, ReadSettings {}

/** The project's settings over the user's, over the defaults. */
export interface Settings
  extends Omit<SettingsFile, 'version' | 'paths' | 'sources' | 'sourceOrder' | 'vendor' | 'limits'> {
  readonly catalogBudget: number;
  readonly limits: Limits;
}

/** Where a command runs, and how it is set up there. */
export interface Workspace extends Environment {
  /** The project root; in the home folder, which is no project, that folder. */
  readonly root: string;
  /** From the current folder up to the project root. */
  readonly projectFolders: readonly string[];
  readonly project: ConfiguredScope | undefined;
  readonly user: ConfiguredScope | undefined;
  readonly settings: Settings;
  /** Confines reading and writing to the project, within the limits of the settings. */
  readonly guard: Guard;
  readonly diagnostics: readonly Diagnostic[];
}

interface WorkspaceOptions extends LocationOptions {
  /** `false` leaves that tier out. */
  readonly user?: boolean;
  readonly project?: boolean;
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const environment = readEnvironment(options);
  const folders = options.project === false ? [] : projectFolders(environment);
  const root = folders.at(-1);
  const project = root === undefined ? undefined : await configure(projectScopeAt(root, environment), environment);
  const user = options.user === false ? undefined : await configure(userScope(environment), environment);
  const limits = { ...DEFAULT_LIMITS, ...user?.settings.limits, ...project?.settings.limits };
  const guard = project?.guard ?? Guard.ofProject(environment.cwd, environment.home);
  return {
    ...environment,
    root: root ?? environment.cwd,
    projectFolders: folders,
    project,
    user,
    settings: {
      catalogBudget: DEFAULT_CATALOG_TOKENS,
      ...user?.settings,
      ...project?.settings,
      tracks: { ...user?.settings.tracks, ...project?.settings.tracks },
      limits,
    },
    guard: guard.withLimits(limits),
    diagnostics: [...(project?.diagnostics ?? []), ...(user?.diagnostics ?? [])],
  };
}

/** With fewer keys, a file that cannot be read is more likely a broken one of ours. */
const MIN_FOREIGN_KEYS = 2;
const OTHER_TOOLS: Problem = {
  code: 'foreign-settings',
  message: "looks like another tool's file, so it was passed over",
  hint: 'Skillfold needs this name for sources and settings. To use those, move that file.',
};

async function configure(scope: Scope, { cacheFolder }: Environment): Promise<ConfiguredScope> {
  if (!existsSync(scope.settingsFile)) return { ...scope, settings: {}, diagnostics: [] };
  const read = await memoize<ReadSettings>(cacheFolder, ['settings', scope.settingsFile], async (recorder) => {
    const { readSettingsFile } = await import('./settings-file.js');
    recorder.observe(scope.settingsFile);
    try {
      return readSettingsFile(scope);
    } catch (error) {
      if (hasCode(error, 'FORBIDDEN_PATH'))
        return { settings: {}, diagnostics: [skippedFile(scope.settingsFile, error)] };
      // At the project's root there is no other folder to go on to, so the project does without settings.
      if (scope.tier === 'user' || !isOtherToolsSettings(scope, MIN_FOREIGN_KEYS)) throw error;
      return { settings: {}, diagnostics: [warningAt(scope.settingsFile, OTHER_TOOLS)] };
    }
  });
  return { ...scope, ...read };
}

/** The scope that a command which writes files means: the user's when asked for, else the project's. */
export function writableScope({ project, user }: Workspace, wantsUser: boolean | undefined): ConfiguredScope {
  const scope = wantsUser ? user : project;
  if (scope) return scope;
  throw wantsUser
    ? new SkillfoldError('USAGE', 'the user tier is switched off', { hint: 'Leave out --no-user.' })
    : new SkillfoldError('USAGE', 'the home folder is not a project', {
        hint: 'Run this in a project, or add --user.',
      });
}

/** Reads the settings again, as after a command has changed them. A tier that was left out stays out. */
export function reopenWorkspace(
  workspace: Workspace,
  changes: Pick<WorkspaceOptions, 'cwd' | 'user'> = {},
): Promise<Workspace> {
  const { cwd, variables, project, user } = workspace;
  return openWorkspace({ cwd, env: variables, project: project !== undefined, user: user !== undefined, ...changes });
}

/** For the files of one tier. The user's own settings may be links to anywhere. */
export function guardFor(tier: Scope['tier'], { guard }: Workspace): Guard {
  return tier === 'user' ? Guard.trusting(guard.limits) : guard;
}
