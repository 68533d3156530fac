import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod';
import { readYamlFile } from '../../text/data-file.js';
import { flag, text } from '../../text/schemas.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type BankConfig, bankFolder, CONFIG_FOLDERS } from './config.js';
import type { BankRole } from './role.js';

/** A file that a role should have. */
export interface WantedFile {
  readonly path: string;
  readonly purpose: string;
  readonly isRequired: boolean;
  /** If the file is missing, it gets a warning as well as a note. */
  readonly isCritical: boolean;
}

const entrySchema = z.object({ path: text, purpose: text.default(''), critical: flag.default(false) });
const entries = z
  .array(z.preprocess((entry) => (typeof entry === 'string' ? { path: entry } : entry), entrySchema))
  .nullish();
const roleSchema = z.object({
  required_context: entries,
  optional_context: entries,
  on_missing_critical: z.object({ action: text.default('warn') }).nullish(),
});
const contextConfigSchema = z.object({ agents: z.record(z.string(), roleSchema.nullable()).nullish() });

/**
 * Reads a role's files from context-config.yaml. By default, construction needs the tech stack and coding standards.
 */
export function wantedFiles(workspace: Workspace, { schema }: BankConfig, role: BankRole): WantedFile[] {
  const path = CONFIG_FOLDERS.map((folder) => join(workspace.root, folder, 'context-config.yaml')).find(existsSync);
  const entry = path && readYamlFile(path, contextConfigSchema, workspace.guard).agents?.[role];
  if (!entry) {
    const standards = role === 'construction' ? ['tech-stack.md', 'coding-standards.md'] : [];
    return standards.map((name) => ({
      path: posix.join(schema.standards, name),
      purpose: '',
      isRequired: true,
      isCritical: true,
    }));
  }
  const warns = entry.on_missing_critical?.action !== 'continue';
  const inBank = (file: string): string =>
    file.startsWith('standards/')
      ? posix.join(schema.standards, file.slice('standards/'.length))
      : posix.join(bankFolder(schema), file);
  return [entry.required_context, entry.optional_context].flatMap((list, index) =>
    (list ?? []).map(({ path: file, purpose, critical }) => ({
      path: inBank(file),
      purpose,
      isRequired: index === 0,
      isCritical: critical && warns,
    })),
  );
}
