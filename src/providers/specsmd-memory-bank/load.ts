// specs.md is a spec-driven development framework. Its memory bank is a folder of Markdown: intents (what to build),
// split into units and stories, and bolts (rounds of construction work). This file loads the part that one role needs.
import { join } from 'node:path';
import { type Disclosure, discloseWith } from '../../disclosure/disclosure.js';
import { type Diagnostic, warningAt } from '../../errors/diagnostics.js';
import { checkChoice } from '../../errors/skillfold-error.js';
import { isFolder } from '../../fs/paths.js';
import { unique } from '../../util/collections.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type Provided, type ProvidedFile, type Provider, renderProvided } from '../provider.js';
import { type BankArtifacts, SELECTIONS } from './artifacts.js';
import { Bank, folderOf } from './bank.js';
import { type BankConfig, createConfig, readConfig } from './config.js';
import { findFocus } from './focus.js';
import { describeBank } from './overview.js';
import { type BankProgress, progressOf } from './progress.js';
import { type BankRequest, type BankRole, ROLES } from './role.js';
import { type WantedFile, wantedFiles } from './wanted-files.js';

export interface MemoryBankOptions extends Omit<BankRequest, 'role'> {
  /** List the files with their sizes, without their content. */
  readonly listOnly?: boolean;
  /** Write the default config where there is none. */
  readonly createConfig?: boolean;
}

export interface MemoryBank extends Disclosure {
  readonly config: BankConfig;
  readonly project: BankProgress;
  readonly artifacts: BankArtifacts;
  /** What is missing. */
  readonly notes: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export async function memoryBank(
  workspace: Workspace,
  role: BankRole,
  options: MemoryBankOptions = {},
): Promise<MemoryBank> {
  checkChoice(role, ROLES, 'role');
  const read = readConfig(workspace);
  const { config, diagnostics: created } =
    read.path === null && options.createConfig ? createConfig(workspace, read) : { config: read, diagnostics: [] };
  const { overview, files, diagnostics, ...loaded } = await loadBank(workspace, config, { ...options, role });
  return discloseWith(renderProvided({ overview, files }), {
    config,
    ...loaded,
    diagnostics: [...created, ...diagnostics],
  });
}

export const provideMemoryBank: Provider<BankRequest> = async (workspace, request, signal) =>
  loadBank(workspace, readConfig(workspace), request, signal);

async function loadBank(
  workspace: Workspace,
  config: BankConfig,
  request: BankRequest & MemoryBankOptions,
  signal?: AbortSignal,
): Promise<Provided & Pick<MemoryBank, 'project' | 'artifacts' | 'notes'>> {
  const { role, listOnly } = request;
  const bank = new Bank(workspace, config.schema, signal);
  const [intents, bolts, standards] = [
    await bank.intents(),
    await bank.bolts(),
    bank.markdownIn(config.schema.standards),
  ];
  const focus = findFocus(intents, bolts, request);
  const wanted = wantedFiles(workspace, config, role);
  const selection = SELECTIONS[role]({ ...focus, bank, intents, bolts, standards, wanted });

  const given = unique([...wanted.flatMap(({ path, isRequired }) => (isRequired ? path : [])), ...selection.given]);
  const paths = unique([...given, ...wanted.map(({ path }) => path), ...selection.listed]);
  const found = paths
    .flatMap((path) => bank.file(path) ?? [])
    .map((file) => (listOnly ? { ...file, text: null } : file));
  const fileAt = (path: string): ProvidedFile | null => found.find((file) => file.path === path) ?? null;

  const project = progressOf(intents, bolts, standards.length);
  const artifacts = { ...selection.artifacts(fileAt), context: wanted.flatMap(({ path }) => fileAt(path) ?? []) };
  const notes = [
    ...(role === 'inception' || role === 'construction' ? focus.notes : []),
    ...misplaced(workspace, config),
    ...given.filter((path) => !fileAt(path)).map((path) => `${path} is missing or cannot be read.`),
  ];
  const lacking = wanted.filter(({ path, isCritical }) => isCritical && !fileAt(path));
  return {
    project,
    artifacts,
    notes,
    overview: describeBank(project, artifacts, notes),
    files: found.map((file) => (given.includes(file.path) ? file : { ...file, text: null })),
    diagnostics: [...bank.diagnostics, ...lacking.map((file) => missingWarning(workspace, file, role))],
  };
}

function misplaced({ root }: Workspace, { path, schema }: BankConfig): string[] {
  const folder = folderOf(schema.intents);
  return path && !isFolder(join(root, folder)) ? [`${folder}, where ${path} puts the intents, does not exist.`] : [];
}

function missingWarning({ root }: Workspace, { path, purpose }: WantedFile, role: BankRole): Diagnostic {
  const hint = purpose ? `It should hold: ${purpose}.` : 'Write it first.';
  return warningAt(join(root, path), {
    code: 'missing-context',
    message: `is missing, and ${role} depends on it`,
    hint,
  });
}
