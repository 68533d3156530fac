import { join, posix } from 'node:path';
import fastGlob from 'fast-glob';
import * as z from 'zod';
import { type Diagnostic, skippedFile } from '../../errors/diagnostics.js';
import type { Guard } from '../../fs/guard.js';
import { isFile, isFolder, namesIn } from '../../fs/paths.js';
import { isMarkdown } from '../../items/kinds.js';
import { readDocument } from '../../text/frontmatter/read.js';
import { text } from '../../text/schemas.js';
import { pacer } from '../../util/deadline.js';
import type { Workspace } from '../../workspace/workspace.js';
import { projectPath, readProjectFile } from '../project-file.js';
import type { ProvidedFile } from '../provider.js';
import type { BankConfig } from './config.js';

/** `name` is the file or folder name. `status` comes from the frontmatter, in lower case, or is `unknown`. */
export interface BankArtifact {
  readonly name: string;
  readonly status: string;
  /** From the project root. */
  readonly path: string;
}

/** A part of an intent that can be built separately. */
export interface Unit extends BankArtifact {
  readonly intent: string;
  readonly stories: readonly BankArtifact[];
}

/** Something to be built, such as a feature. */
export interface Intent extends BankArtifact {
  readonly units: readonly Unit[];
}

/** The specs.md term for one short round of construction work on a unit, like a small sprint. */
export interface Bolt extends BankArtifact {
  readonly intent: string | null;
  readonly unit: string | null;
  readonly stage: string | null;
}

const optional = text.nullable().default(null).catch(null);
const headerSchema = z.object({ status: optional, intent: optional, unit: optional, current_stage: optional });
type Header = z.output<typeof headerSchema>;

export function isFinished({ status }: BankArtifact): boolean {
  return /^(?:completed?|done|finished|closed|resolved)$/.test(status);
}

/** Reads a memory bank from disk. An unreadable file is skipped with a diagnostic. */
export class Bank {
  readonly diagnostics: Diagnostic[] = [];
  private readonly pace = pacer();
  private readonly metered: Guard;

  constructor(
    private readonly workspace: Workspace,
    readonly schema: BankConfig['schema'],
    private readonly signal?: AbortSignal,
  ) {
    this.metered = workspace.guard.metered('the memory bank', 'fileBytes');
  }

  async intents(): Promise<Intent[]> {
    const intents: Intent[] = [];
    for (const intent of this.folders(this.schema.intents, [])) {
      const units: Unit[] = [];
      for (const unit of this.folders(this.schema.units, [intent.name])) {
        const stories: BankArtifact[] = [];
        for (const path of this.markdownIn(fill(this.schema.stories, [intent.name, unit.name]))) {
          stories.push({ name: posix.parse(path).name, path, status: statusIn(await this.header(path)) });
        }
        units.push({
          ...unit,
          status: statusIn(await this.header(`${unit.path}/unit-brief.md`)),
          intent: intent.name,
          stories,
        });
      }
      intents.push({ ...intent, status: statusIn(await this.header(`${intent.path}/requirements.md`)), units });
    }
    return intents;
  }

  /** A bolt is a folder with a bolt.md or, in older banks, one file. */
  async bolts(): Promise<Bolt[]> {
    const bolts: Bolt[] = [];
    for (const place of this.matches(`${folderOf(this.schema.bolts)}{bolt-id}`, [])) {
      const isWhole = isMarkdown(place.path);
      const path = isWhole ? place.path : `${place.path}/bolt.md`;
      const header = await this.header(path);
      if (!header || (isWhole && header.status === null && !/\}\.md$/.test(this.schema.bolts))) continue;
      const { intent, unit, current_stage: stage } = header;
      bolts.push({ name: place.name.replace(/\.md$/i, ''), status: statusIn(header), path, intent, unit, stage });
    }
    return bolts;
  }

  markdownIn(folder: string): string[] {
    return this.filesIn(folder).filter((path) => isMarkdown(path) && !/\/readme\.md$/i.test(path));
  }

  filesIn(template: string): string[] {
    const folder = folderOf(template);
    return this.namesIn(folder)
      .map((name) => posix.join(folder, name))
      .filter((path) => isFile(join(this.workspace.root, path)));
  }

  filesBelow(folder: string): string[] {
    const cwd = projectPath(this.workspace, folder);
    const files = isFolder(cwd) ? fastGlob.sync('**', { cwd, followSymbolicLinks: false, suppressErrors: true }) : [];
    return files.sort().map((file) => posix.join(folder, file));
  }

  file(path: string): ProvidedFile | null {
    return this.attempt(path, () => readProjectFile(this.workspace, path, this.metered));
  }

  private folders(template: string, names: readonly string[]): Omit<BankArtifact, 'status'>[] {
    return this.matches(template, names).filter(({ path }) => isFolder(join(this.workspace.root, path)));
  }

  /** Lists the names that fit a template's next placeholder. It does not recurse: subfolders may hold other banks. */
  private matches(template: string, names: readonly string[]): Omit<BankArtifact, 'status'>[] {
    const [, folder = '', prefix = '', suffix = '', rest = ''] =
      /^([^{]*\/)?([^{/]*)\{[\w-]+\}([^/]*)(.*)$/.exec(fill(template, names)) ?? [];
    return this.namesIn(folder)
      .filter((name) => name.startsWith(prefix) && name.endsWith(suffix))
      .map((name) => ({ name, path: posix.join(folder, name, rest).replace(/\/$/, '') }));
  }

  private namesIn(folder: string): string[] {
    return namesIn(projectPath(this.workspace, folder)).filter((name) => !name.startsWith('.'));
  }

  private async header(path: string): Promise<Header | null> {
    await this.pace();
    this.signal?.throwIfAborted();
    const header = this.attempt(path, () => {
      const document = readDocument(projectPath(this.workspace, path), this.workspace.guard, {
        firstLineOnly: true,
      });
      this.diagnostics.push(...document.diagnostics.filter(({ code }) => code !== 'encoding'));
      return document.data;
    });
    return header || isFile(join(this.workspace.root, path)) ? headerSchema.parse(header ?? {}) : null;
  }

  private attempt<Value>(path: string, read: () => Value): Value | null {
    const whole = join(this.workspace.root, path);
    try {
      return isFile(whole) ? read() : null;
    } catch (error) {
      if (!this.diagnostics.some((known) => known.path === whole)) this.diagnostics.push(skippedFile(whole, error));
      return null;
    }
  }
}

function statusIn(header: Header | null): string {
  return header?.status?.trim().toLowerCase() || 'unknown';
}

/** Fills in the intent's and the unit's names. A placeholder stands for a whole folder name, number included. */
function fill(template: string, [intent, unit]: readonly string[]): string {
  const fillName = (name: string): string => {
    const which = /\{(intent|unit)[\w-]*\}/.exec(name)?.[1];
    return (which === 'intent' ? intent : which && unit) ?? name;
  };
  return template.split('/').map(fillName).join('/');
}

/** The folder part of a template, before its first placeholder. */
export function folderOf(template: string): string {
  return template.slice(0, template.includes('{') ? template.lastIndexOf('/', template.indexOf('{')) + 1 : undefined);
}

/** A cancelled bolt is neither finished nor active. */
export function isActive(bolt: Bolt): boolean {
  return !isFinished(bolt) && !/^(?:cancell?ed|abandoned|superseded)$/.test(bolt.status);
}
