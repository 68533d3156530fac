import { existsSync } from 'node:fs';
import { memoize } from '../cache/memo.js';
import { type Diagnostic, type Problem, skippedFile, warningAt } from '../errors/diagnostics.js';
import { DEFAULT_LIMITS, type Limits } from '../errors/limits.js';
import { hasCode, SkillfoldError } from '../errors/skillfold-error.js';
import { Guard } from '../fs/guard.js';
import { ancestorsOf, isWithin } from '../fs/paths.js';
import { type Environment, type LocationOptions, readEnvironment } from './environment.js';
import {
  isOtherToolsSettings,
  MIN_FOREIGN_KEYS,
  projectAbove,
  projectFolders,
  projectScopeAt,
  type Scope,
  userScope,
} from './scopes.js';
import type { ReadSettings, SettingsFile } from './settings-file.js';

const DEFAULT_CATALOG_TOKENS = 4000;

export interface ConfiguredScope extends Scope, ReadSettings {}

/** The project's settings over the user's, over the defaults. */
interface Settings
  extends Omit<
    SettingsFile,
    | 'version'
    | 'paths'
    | 'sources'
    | 'sourceOrder'
    | 'vendor'
    | 'limits'
    | 'inherit'
    | 'disabled'
    | 'credentials'
    | 'autoInstall'
    | 'usage'
    | 'policy'
    | 'extends'
    | 'baseline'
  > {
  readonly catalogBudget: number;
  readonly limits: Limits;
}

/** Where a command runs, and how it is set up there. */
export interface Workspace extends Environment {
  /** The project root; in the home folder, which is no project, that folder. */
  readonly root: string;
  /** From the current folder up to the project root, and on to the last one that it inherits. */
  readonly projectFolders: readonly string[];
  readonly project: ConfiguredScope | undefined;
  /** The projects above it whose settings it takes on, nearest first. */
  readonly inherited: readonly ConfiguredScope[];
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
  const { inherited, diagnostics } = await inheritedBy(project, environment);
  const layers = [project, ...inherited, user].flatMap((scope) => scope?.settings ?? []).reverse();
  const limits: Limits = Object.assign({}, DEFAULT_LIMITS, ...layers.map((layer) => layer.limits));
  const guard = project?.guard ?? Guard.ofProject(environment.cwd, environment.home);
  const top = inherited.at(-1)?.folder;
  return {
    ...environment,
    root: root ?? environment.cwd,
    projectFolders:
      top === undefined ? folders : ancestorsOf(environment.cwd).filter((folder) => isWithin(top, folder)),
    project,
    inherited,
    user,
    settings: Object.assign({ catalogBudget: DEFAULT_CATALOG_TOKENS }, ...layers, {
      tracks: Object.assign({}, ...layers.map(({ tracks }) => tracks)),
      lint: Object.assign({}, ...layers.map(({ lint }) => lint)),
      limits,
    }),
    guard: guard.withLimits(limits),
    diagnostics: [...[project, ...inherited, user].flatMap((scope) => scope?.diagnostics ?? []), ...diagnostics],
  };
}

/** In order of precedence. */
export function scopesOf({ project, inherited, user }: Workspace): ConfiguredScope[] {
  return [project, ...inherited, user].filter((scope) => scope !== undefined);
}

async function inheritedBy(
  project: ConfiguredScope | undefined,
  environment: Environment,
): Promise<{ inherited: ConfiguredScope[]; diagnostics: Diagnostic[] }> {
  const folder = project && project.settings.inherit !== false ? projectAbove(project, environment) : undefined;
  if (!project || folder === undefined) return { inherited: [], diagnostics: [] };
  const scope = projectScopeAt(folder, environment);
  if (!project.settings.inherit) {
    const problem: Problem = {
      code: 'hides-settings',
      message: `hides ${scope.settingsFile}, so the sources and skills of that project are not used here`,
      hint: 'Add "inherit: true" to use them too, or "inherit: false" if that is what you want.',
    };
    return { inherited: [], diagnostics: [warningAt(project.settingsFile, problem)] };
  }
  const parent = await configure(scope, environment);
  const { inherited, diagnostics } = await inheritedBy(parent, environment);
  return { inherited: [parent, ...inherited], diagnostics };
}

const OTHER_TOOLS: Problem = {
  code: 'foreign-settings',
  message: "looks like another tool's file, so it was passed over",
  hint: 'Skillfold needs this name for sources and settings. To use those, move that file.',
};

async function configure(scope: Scope, { cacheFolder }: Environment): Promise<ConfiguredScope> {
  if (!existsSync(scope.settingsFile)) return { ...scope, settings: {}, diagnostics: [] };
  const read = await memoize<ReadSettings>(cacheFolder, ['settings', scope.settingsFile], async (recorder) => {
    const { readSettingsWithBaseline } = await import('./baseline.js');
    recorder.observe(scope.settingsFile);
    try {
      return readSettingsWithBaseline(scope, { recorder });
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
