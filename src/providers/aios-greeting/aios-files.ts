import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { memoize } from '../../cache/memo.js';
import { type Diagnostic, skippedFileWarning } from '../../errors/diagnostics.js';
import { isWithin } from '../../fs/paths.js';
import { readYamlFile } from '../../text/data-file.js';
import { AIOS_FOLDERS } from '../../workspace/well-known-names.js';
import type { Workspace } from '../../workspace/workspace.js';

/** Reads a project's AIOS files, from `.aios-core` or `.aiox-core`. All are optional; an unreadable one only warns. */
export class AiosFiles {
  readonly diagnostics: Diagnostic[] = [];
  private readonly coreFolders: readonly string[];

  constructor(
    readonly workspace: Workspace,
    agentPath: string,
  ) {
    const folders = AIOS_FOLDERS.map((name) => join(workspace.root, name));
    const own = folders.find((folder) => isWithin(folder, agentPath)) ?? folders.find(existsSync);
    this.coreFolders = folders.toSorted((a, b) => Number(b === own) - Number(a === own));
  }

  core(file: string): string {
    return firstExisting(this.coreFolders.map((folder) => join(folder, file)));
  }

  /** The path of a state file. These live in `.aios` or `.aiox`, next to the core folder. */
  state(file: string): string {
    return firstExisting(this.coreFolders.map((folder) => join(folder.replace(/-core$/, ''), file)));
  }

  /** Treats a missing file as empty. Returns undefined for a file that cannot be read. */
  async read<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema> | undefined> {
    if (!existsSync(path)) return schema.parse({});
    const { cacheFolder, settings, guard } = this.workspace;
    try {
      guard.checkRead(path);
      return await memoize(cacheFolder, ['aios', path, settings.limits], async (recorder) => {
        recorder.observe(path);
        return readYamlFile(path, schema, guard);
      });
    } catch (error) {
      this.warn(path, error);
      return undefined;
    }
  }

  warn(path: string, error: unknown): void {
    this.diagnostics.push(skippedFileWarning(path, error));
  }
}

function firstExisting(paths: readonly string[]): string {
  return paths.find(existsSync) ?? paths[0] ?? '';
}
