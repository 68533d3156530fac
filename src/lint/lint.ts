import { basename, dirname, join, resolve, sep } from 'node:path';
import { findAgent, isAgentPath } from '../activation/agent.js';
import type { DiagnosticCode } from '../errors/diagnostic-codes.js';
import { type Diagnostic, errorAt, type Problem, skippedFile, warningAt } from '../errors/diagnostics.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { ancestorsOf, isEntry, isFile, isFolder, isWithin, namesIn } from '../fs/paths.js';
import { readText } from '../fs/read-file.js';
import { ownsFolder } from '../items/files.js';
import { bareEntry, type Entry } from '../items/item.js';
import { isSkillFile, isWorkflowEntry, type Kind } from '../items/kinds.js';
import { PLUGIN_MANIFESTS } from '../items/layout.js';
import type { Root } from '../items/root.js';
import { findStepFiles, isStepSkill } from '../items/step-files.js';
import { openSnapshot } from '../registry/open-snapshot.js';
import { findRoots, type RootOptions } from '../registry/roots.js';
import type { Snapshot } from '../registry/snapshot.js';
import { InstallLayout } from '../sources/install-layout.js';
import { findInvisible } from '../text/invisible.js';
import { compareText } from '../util/collections.js';
import { findWorkflow } from '../workflows/find-workflow.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';
import { checkAgent } from './agent-rules.js';
import { checkSkill } from './skill-rules.js';
import { checkWorkflow } from './workflow-rules.js';

export interface LintOptions {
  /** Files or folders to check. Defaults to the project's own items: not the user's, and not synced copies. */
  readonly paths?: readonly string[];
}

export interface LintResult {
  readonly diagnostics: Diagnostic[];
  /** How many items were checked. */
  readonly checked: number;
}

type ItemRule = (snapshot: Snapshot, entry: Entry) => Diagnostic[] | Promise<Diagnostic[]>;

const CHECKS: Readonly<Partial<Record<Kind, ItemRule>>> = {
  // The Agent Skills specification is about folders. A command is held only to what its reader says.
  skill: (snapshot, entry) =>
    ownsFolder(entry)
      ? [...checkSkill(snapshot, entry), ...(isStepSkill(entry.path) ? checkWorkflow(snapshot, entry) : [])]
      : [],
  agent: checkAgent,
  workflow: checkWorkflow,
};

/** The reader lets these pass, but the Agent Skills specification does not. */
const BROKEN_RULES: ReadonlySet<DiagnosticCode> = new Set(['name-missing', 'name-invalid', 'description-missing']);

export async function lintItems(workspace: Workspace, options: RootOptions & LintOptions): Promise<LintResult> {
  const paths = await Promise.all((options.paths ?? []).map((typed) => pathOf(typed, workspace, options)));
  const dirs = [...(await rootsFor(paths, workspace, options)), ...(options.dirs ?? [])];
  const snapshot = await openSnapshot(workspace, { ...options, dirs });
  const isWanted = (path: string): boolean =>
    paths.length > 0 ? paths.some((place) => isWithin(place, path)) : isProjectsOwn(snapshot, path);

  const known = snapshot.allEntries().filter(({ path }) => isWanted(path));
  const entries = new Map(known.map((entry) => [entry.path, entry]));
  const found = snapshot.diagnostics.filter(
    (diagnostic) =>
      (paths.length === 0 && snapshot.setupDiagnostics.includes(diagnostic)) || isWanted(diagnostic.path ?? ''),
  );
  for (const place of paths) {
    if ([...entries.keys(), ...found.map(({ path = '' }) => path)].some((path) => isWithin(place, path))) continue;
    const loose = looseItem(snapshot, place);
    if (loose) entries.set(loose.path, loose);
    else found.push(warningAt(place, NOTHING_THERE));
  }
  for (const entry of entries.values()) found.push(...(await checkEntry(snapshot, entry)));
  return { diagnostics: atChosenLevels(tidy(found), workspace), checked: entries.size };
}

const NOTHING_THERE: Problem = {
  code: 'nothing-to-check',
  message: 'holds no skill, agent, template or workflow',
  hint: 'Name a SKILL.md, an agent file, or a folder that has some.',
};

/** Where there is no such path, it may be a skill's name. */
async function pathOf(typed: string, workspace: Workspace, options: RootOptions): Promise<string> {
  const path = resolve(workspace.cwd, typed);
  const lookup = isEntry(path) ? undefined : (await openSnapshot(workspace, options)).names('skill').lookUp(typed);
  return lookup?.outcome === 'found' ? lookup.entry.path : path;
}

/** What must be scanned for the paths to be seen: each one's plugin, where it has one, so that names resolve as in use. */
async function rootsFor(paths: readonly string[], workspace: Workspace, options: RootOptions): Promise<string[]> {
  const { roots } = await findRoots(workspace, options);
  return paths.flatMap((path) => {
    if (!isFolder(path) && !isFile(path)) {
      throw new SkillfoldError('NOT_FOUND', `there is nothing at ${path}`, { hint: 'Check the path.' });
    }
    // A folder of synced sources is checked as it is used. Read as a bundle, its items would be found a second time.
    if (roots.some((root) => isWithin(root.path, path))) return [];
    if (
      roots.some(
        (root) => root.installed && isWithin(path, root.path) && isWithin(dirname(root.installed.folder), path),
      )
    )
      return [];
    const plugin = ancestorsOf(path).find((folder) =>
      PLUGIN_MANIFESTS.some((manifest) => isFile(join(folder, manifest))),
    );
    return plugin ?? (isFolder(path) ? path : isSkillFile(basename(path)) ? dirname(path) : []);
  });
}

function isProjectsOwn({ roots, workspace }: Snapshot, path: string): boolean {
  const isInstalled = (root: Root): boolean =>
    root.installed !== undefined || (!!root.packageName && root.path.split(sep).includes('node_modules'));
  if (scopesOf(workspace).some((scope) => isWithin(new InstallLayout(scope).folder, path))) return false;
  return roots.some((root) => root.tier === 'project' && !isInstalled(root) && isWithin(root.path, path));
}

/** An item that no root holds: a workflow, named by its folder or any of its files, or else an agent's file. */
function looseItem(snapshot: Snapshot, path: string): Entry | undefined {
  const entries = ancestorsOf(path)
    .slice(0, 3)
    .flatMap((folder) => namesIn(folder).flatMap((name) => (isWorkflowEntry(name) ? join(folder, name) : [])));
  const owns = (entry: string): boolean =>
    [entry, dirname(entry), ...findStepFiles(entry).map((step) => step.path)].includes(path);
  const workflow = entries.find(owns) ?? (isFile(path) && /\.ya?ml$/i.test(path) ? path : undefined);
  if (workflow) return bareEntry({ ...findWorkflow(snapshot, workflow, true), kind: 'workflow' });
  return isFile(path) && isAgentPath(basename(path))
    ? bareEntry({ ...findAgent(snapshot, path), kind: 'agent' })
    : undefined;
}

async function checkEntry(snapshot: Snapshot, entry: Entry): Promise<Diagnostic[]> {
  try {
    const { text } = readText(entry.path, snapshot.guardOf(entry));
    const invisible = findInvisible(text).map((found) => errorAt(entry.path, found));
    return [...invisible, ...((await CHECKS[entry.kind]?.(snapshot, entry)) ?? [])];
  } catch (error) {
    return [skippedFile(entry.path, error)];
  }
}

/** Each problem once, with a line, in the order of the files. */
function tidy(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const distinct = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    const { path, line = 1, code, message, severity } = diagnostic;
    const tidied = { ...diagnostic, line, severity: BROKEN_RULES.has(code) ? 'error' : severity } as const;
    distinct.set([path, line, code, message].join('\0'), tidied);
  }
  return [...distinct.values()].sort(
    (a, b) => compareText(a.path ?? '', b.path ?? '') || (a.line ?? 0) - (b.line ?? 0),
  );
}

export function atChosenLevels(diagnostics: readonly Diagnostic[], { settings }: Workspace): Diagnostic[] {
  return diagnostics.flatMap((diagnostic) => {
    const severity = settings.lint?.[diagnostic.code] ?? diagnostic.severity;
    return severity === 'off' ? [] : { ...diagnostic, severity };
  });
}
