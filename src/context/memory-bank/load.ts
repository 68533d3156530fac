import { join, posix } from 'node:path';
import { type Diagnostic, warningAt } from '../../core/diagnostics.js';
import { SkillfoldError } from '../../core/errors.js';
import { isFolder } from '../../core/paths.js';
import { type Disclosure, discloseWith } from '../../disclosure/disclosure.js';
import type { Workspace } from '../../project/workspace.js';
import { type ContextFile, type Provided, type Provider, renderProvided } from '../provider.js';
import { Bank, type Bolt, folderOf, type Intent, isActive, isFinished, type Unit } from './bank.js';
import { type BankConfig, createConfig, readConfig } from './config.js';
import { findFocus } from './focus.js';
import { describeBank } from './overview.js';
import { type Progress, progressOf } from './progress.js';
import { type BankRequest, ROLES, type Role } from './role.js';
import { wantedFiles } from './wanted-files.js';

export interface MemoryBankOptions extends Omit<BankRequest, 'role'> {
  /** Name the files with their sizes, and give none. */
  readonly listOnly?: boolean;
  /** Write the default config where there is none. */
  readonly createConfig?: boolean;
}

type File = ContextFile | null;

/** Each role gets its own of these. What the bank lacks is null or empty. */
export interface Artifacts {
  readonly intents?: readonly Intent[];
  /** For the master all, and for construction the active ones. */
  readonly bolts?: readonly Bolt[];
  readonly completedBolts?: readonly Bolt[];
  readonly currentIntent?:
    | (Intent & { readonly requirements: File; readonly systemContext: File; readonly unitsOverview: File })
    | null;
  readonly currentUnit?: (Unit & { readonly brief: File }) | null;
  /** `techStack`, `codingStandards` and `architecture`, and any other by its file's name in camel case. */
  readonly standards?: Readonly<Record<string, File>>;
  readonly deploymentContext?: readonly ContextFile[];
  /** What context-config.yaml names for the role. */
  readonly context: readonly ContextFile[];
}

export interface MemoryBank extends Disclosure {
  readonly config: BankConfig;
  readonly project: Progress;
  readonly artifacts: Artifacts;
  /** What is missing. */
  readonly notes: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export async function memoryBank(
  workspace: Workspace,
  role: Role,
  options: MemoryBankOptions = {},
): Promise<MemoryBank> {
  if (!ROLES.includes(role))
    throw new SkillfoldError('USAGE', `"${role}" is not a role`, { hint: `Use one of ${ROLES.join(', ')}.` });
  const read = readConfig(workspace);
  const { config, diagnostics: created } =
    read.path === null && options.createConfig ? createConfig(workspace, read) : { config: read, diagnostics: [] };
  const { overview, files, diagnostics, ...loaded } = await loadBank(workspace, config, { ...options, role });
  const text = renderProvided({ overview, files }, options.listOnly ? [] : files);
  return discloseWith(text, { config, ...loaded, diagnostics: [...created, ...diagnostics] });
}

export const provideMemoryBank: Provider<BankRequest> = async (workspace, request, signal) =>
  loadBank(workspace, readConfig(workspace), request, signal);

async function loadBank(
  workspace: Workspace,
  config: BankConfig,
  request: BankRequest,
  signal?: AbortSignal,
): Promise<Provided & Pick<MemoryBank, 'project' | 'artifacts' | 'notes'>> {
  const { role } = request;
  const bank = new Bank(workspace, config.schema, signal);
  const [intents, bolts] = [await bank.intents(), await bank.bolts()];
  const standardPaths = bank.markdownIn(config.schema.standards);
  const project = progressOf(intents, bolts, standardPaths.length);
  const focus = findFocus(intents, bolts, request);
  const notes = role === 'inception' || role === 'construction' ? [...focus.notes] : [];

  const home = folderOf(config.schema.intents);
  if (config.path && !isFolder(join(workspace.root, home)))
    notes.push(`${home}, where ${config.path} puts the intents, does not exist.`);

  /** Every file goes through here, so that it is offered once, and noted when it is missing. */
  const offered = new Map<string, ContextFile>();
  const take = (path: string, level: 'give' | 'list'): File => {
    const file = bank.file(path);
    if (file && !offered.get(path)?.text) offered.set(path, level === 'give' ? file : { ...file, text: null });
    if (!file && level === 'give') notes.push(`${path} is missing or cannot be read.`);
    return file;
  };
  const wanted = wantedFiles(workspace, config, role);
  const context = wanted.flatMap(({ path, isRequired, isCritical, purpose }) => {
    const file = take(path, isRequired ? 'give' : 'list');
    const problem = {
      code: 'missing-context',
      message: `is missing, and ${role} depends on it`,
      hint: purpose ? `It should hold: ${purpose}.` : 'Write it first.',
    };
    if (!file && isCritical) bank.diagnostics.push(warningAt(`${workspace.root}/${path}`, problem));
    return file ?? [];
  });
  const standards = (paths: readonly string[]): Artifacts['standards'] => ({
    techStack: null,
    codingStandards: null,
    architecture: null,
    ...Object.fromEntries(paths.map((path) => [standardKey(path), take(path, 'list')])),
  });

  const { intent, unit } = focus;
  const byRole: Record<Role, () => Omit<Artifacts, 'context'>> = {
    master: () => ({ intents, bolts, standards: standards(standardPaths) }),
    inception: () => ({
      intents,
      currentIntent: intent
        ? {
            ...intent,
            requirements: take(`${intent.path}/requirements.md`, 'give'),
            systemContext: take(`${intent.path}/system-context.md`, 'give'),
            unitsOverview: take(`${intent.path}/units.md`, 'give'),
          }
        : null,
    }),
    construction() {
      const currentUnit = unit ? { ...unit, brief: take(`${unit.path}/unit-brief.md`, 'give') } : null;
      for (const story of unit?.stories ?? []) take(story.path, 'list');
      const relevant = standardPaths.filter(
        (path) => MAIN_STANDARD.test(standardKey(path)) || wanted.some((file) => file.path === path),
      );
      return { currentUnit, standards: standards(relevant), bolts: bolts.filter(isActive) };
    },
    operations: () => ({
      completedBolts: bolts.filter(isFinished),
      deploymentContext: [
        ...bank.filesIn(config.schema.operations).map((path) => take(path, 'give')),
        ...bank
          .filesBelow(config.schema.operations)
          .filter((path) => !offered.has(path))
          .map((path) => take(path, 'list')),
      ].filter((file) => file !== null),
      standards: standards(standardPaths),
    }),
  };
  const artifacts = { ...byRole[role](), context };
  const overview = describeBank(project, artifacts, notes);
  return { project, artifacts, notes, overview, files: [...offered.values()], diagnostics: bank.diagnostics };
}

const MAIN_STANDARD = /^(?:techStack|codingStandards|architecture)$/;

function standardKey(path: string): string {
  const stem = posix
    .parse(path)
    .name.toLowerCase()
    .replace(/^system-(?=architecture$)/, '');
  return stem.replace(/[-_ ]+(.)/g, (_, letter: string) => letter.toUpperCase());
}
