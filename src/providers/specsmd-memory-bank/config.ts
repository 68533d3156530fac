import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod';
import { type Diagnostic, warningAt } from '../../errors/diagnostics.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { ancestorsOf, isFolder } from '../../fs/paths.js';
import { readYamlFile } from '../../text/data-file.js';
import { textList } from '../../text/schemas.js';
import type { Workspace } from '../../workspace/workspace.js';
import { projectPath } from '../project-file.js';

/** specs.md installs its config in the first folder; its design documents name the second. */
export const CONFIG_FOLDERS = ['.specsmd/aidlc', '.specsmd'] as const;
const CONFIG_NAME = 'memory-bank.yaml';

export interface BankConfig {
  /** From the project root. Null when the default is in use and was not written. */
  readonly path: string | null;
  /** Path templates, from the project root. */
  readonly schema: Readonly<Record<string, unknown>> & Readonly<Record<ArtifactFolder, string>>;
  readonly structure: readonly { readonly path: string; readonly description?: string }[];
  /** What each role writes. */
  readonly ownership: Readonly<Record<string, readonly string[]>>;
}

export type ArtifactFolder = 'intents' | 'units' | 'stories' | 'bolts' | 'standards' | 'operations';

const STRUCTURE = [
  { path: 'intents/', description: 'What is to be built, with its units and their stories' },
  { path: 'bolts/', description: 'Rounds of construction work' },
  { path: 'standards/', description: 'Rules that all the code follows' },
  { path: 'operations/', description: 'How the product is deployed and watched' },
];
const OWNERSHIP = {
  inception: ['intents', 'units', 'stories', 'bolts'],
  construction: ['units', 'bolts'],
  operations: ['operations'],
};

const template = z
  .string({ error: 'expected a path' })
  .transform((path) => path.replaceAll('\\', '/'))
  .optional();
const ownershipSchema = z.record(z.string(), textList).nullish();
const configSchema = z.object(
  {
    schema: z
      .looseObject({
        intents: template,
        units: template,
        stories: template,
        bolts: template,
        standards: template,
        operations: template,
        ownership: ownershipSchema,
      })
      .nullish(),
    structure: z
      .array(z.object({ path: z.string(), description: z.string().optional() }))
      .nullish()
      .catch(undefined),
    ownership: ownershipSchema,
  },
  { error: 'expected keys such as "schema:" and "structure:"' },
);

export function readConfig(workspace: Workspace): BankConfig {
  const path = CONFIG_FOLDERS.map((folder) => `${folder}/${CONFIG_NAME}`).find((file) =>
    existsSync(join(workspace.root, file)),
  );
  const written = path ? readYamlFile(join(workspace.root, path), configSchema, workspace.guard) : {};
  const { ownership, ...given } = written.schema ?? {};
  // Omitted templates are derived from the given ones, so moving the bank takes one line of config.
  const intents = withPlaceholder(given.intents ?? 'memory-bank/intents/', 'intent-name');
  const units = withPlaceholder(given.units ?? posix.join(intents, 'units/'), 'unit-name');
  const bank = bankFolder({ intents });
  return {
    path: path ?? null,
    schema: {
      ...given,
      intents,
      units,
      stories: given.stories ?? posix.join(units, 'stories/'),
      bolts: withPlaceholder(given.bolts ?? posix.join(bank, 'bolts/'), 'bolt-id'),
      standards: given.standards ?? posix.join(bank, 'standards/'),
      operations: given.operations ?? posix.join(bank, 'operations/'),
    },
    structure: written.structure ?? STRUCTURE,
    ownership: ownership ?? written.ownership ?? OWNERSHIP,
  };
}

/** Writes the default config. The defaults work without the file, so a failed write is only a warning. */
export function createConfig(
  workspace: Workspace,
  config: BankConfig,
): { config: BankConfig; diagnostics: Diagnostic[] } {
  const { schema, structure, ownership } = config;
  const file = `${CONFIG_FOLDERS[0]}/${CONFIG_NAME}`;
  const path = join(workspace.root, file);
  const outcome = (written: boolean, message: string, hint: string): ReturnType<typeof createConfig> => ({
    config: written ? { ...config, path: file } : config,
    diagnostics: [warningAt(path, { code: written ? 'config-created' : 'config-missing', message, hint })],
  });
  const above = ancestorsOf(workspace.root).find((folder) => isFolder(join(folder, '.specsmd')));
  if (above && above !== workspace.root && !existsSync(join(workspace.root, '.git'))) {
    return outcome(false, `is missing, but ${above} has a memory bank`, 'Run this there.');
  }
  try {
    const heading = '# Where the memory bank keeps each kind of artifact. Templates start at the project root.\n';
    writeAtomically(
      projectPath(workspace, file),
      heading + stringify({ structure, schema: { ...schema, ownership } }),
      workspace.guard,
      { replaces: null },
    );
    return outcome(true, 'was missing, so the default was written', 'Edit it if the memory bank is somewhere else.');
  } catch (error) {
    if (!(error instanceof SkillfoldError)) throw error;
    return outcome(
      false,
      'is missing and cannot be written, so the default is used',
      'Check that its folder is a real one.',
    );
  }
}

/** The bank's root, which is the parent of the intents folder. */
export function bankFolder({ intents }: Pick<BankConfig['schema'], 'intents'>): string {
  return posix.dirname(posix.dirname(`${intents.slice(0, intents.indexOf('{'))}x`));
}

function withPlaceholder(path: string, name: string): string {
  return path.includes(`{${name}}`) || /\{[\w-]+\}[^/]*\/?$/.test(path) ? path : posix.join(path, `{${name}}/`);
}
