import { dirname, join, resolve } from 'node:path';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { isFile, isReallyWithin, toPosix } from '../fs/paths.js';
import { readText } from '../fs/read-file.js';
import { moduleConfigOf } from '../items/access.js';
import { fillIn } from '../text/fill-in.js';
import { parseLeniently } from '../text/frontmatter/read.js';
import { unique } from '../util/collections.js';
import { BMAD_FOLDERS } from '../workspace/well-known-names.js';
import type { Values, WorkflowReader } from './definition.js';

// Skips `${HOME}`, which the shell fills in. `{{date}}` is the model's to fill, unless the user gave a value for it.
const VARIABLE =
  /(?<![{$])\{config_source\}:([\w-]+)|(?<![{$])\{([\w-]{1,64})\}(?!\})|(?<!\$)\{\{ ?([\w-]{1,64}) ?\}\}/g;
/** These keys describe the file itself, so placeholders of the same names mean something else and are left alone. */
const NOT_VARIABLES: ReadonlySet<string> = new Set(['name', 'description', 'title', 'instructions', 'date']);
const DEFAULTS: Values = { output_folder: 'docs' };
const MAX_NESTING_DEPTH = 8;
const MAX_VALUE_CHARS = 4096;

/** Fills in a workflow's `{variables}`. One without a value stays as typed. */
export class Variables {
  readonly diagnostics: Diagnostic[] = [];
  private readonly given: Values;
  private configs: readonly Values[] | undefined;

  constructor(
    private readonly entryPath: string,
    private readonly declared: Values,
    private readonly reader: WorkflowReader,
    more: Values = {},
    private readonly fromUser: Readonly<Record<string, string>> = {},
  ) {
    // The actual folder overrides the declared one, which is wrong once a workflow has been copied.
    const folder = toPosix(dirname(entryPath));
    const root = toPosix(reader.root);
    const places = { installed_path: folder, workflow_path: folder, 'skill-root': folder };
    this.given = { 'project-root': root, project_root: root, ...places, ...more };
  }

  /** `own` is the frontmatter of the step that the text is from. */
  fill(text: string, own: Values = {}): string {
    const file = { path: this.entryPath, limits: this.reader.guard.limits };
    const known = new Map<string, string | undefined>();
    const expand = (written: string, depth: number): string =>
      fillIn(written, VARIABLE, file, ([typed, configKey, name, doubled]) => {
        const key = configKey ?? name ?? doubled ?? '';
        if (Object.hasOwn(this.fromUser, key) && !Object.hasOwn(this.given, key)) return this.fromUser[key] ?? '';
        if (doubled) return typed;
        if (!known.has(typed) && depth < MAX_NESTING_DEPTH) {
          // Leave the variable unset while it expands, which stops circular references.
          known.set(typed, undefined);
          const value = this.lookUp(key, configKey ? [] : [this.given, own, this.declared]);
          const isLiteral = name !== undefined && Object.hasOwn(this.given, name);
          const expanded = value === undefined || isLiteral ? value : expand(value, depth + 1);
          if (expanded !== undefined && expanded.length <= MAX_VALUE_CHARS) known.set(typed, expanded);
        }
        return known.get(typed) ?? typed;
      });
    return expand(text, 0);
  }

  private lookUp(name: string, scopes: readonly Values[]): string | undefined {
    if (NOT_VARIABLES.has(name)) return undefined;
    const among = (candidates: readonly Values[]): string | undefined =>
      candidates
        .map((values) => (Object.hasOwn(values, name) ? values[name] : undefined))
        .filter((value) => value !== undefined && typeof value !== 'object')
        .map(String)
        .find((value) => value !== `{${name}}`);
    return among(scopes) ?? among([...this.readConfigs(), DEFAULTS]);
  }

  private readConfigs(): readonly Values[] {
    const { guard } = this.reader;
    this.configs ??= this.configFiles().flatMap((path): Values[] => {
      try {
        const { data, diagnostics } = parseLeniently(readText(path, guard).text.split('\n'), 1, {
          path,
          limits: guard.limits,
        });
        this.diagnostics.push(...diagnostics);
        return [data];
      } catch (error) {
        this.diagnostics.push(skippedFile(path, error));
        return [];
      }
    });
    return this.configs;
  }

  /** Config files by precedence: those that the workflow names, its module's, then those of BMAD's `bmm` and `core`. */
  private configFiles(): string[] {
    const { root } = this.reader;
    const folder = dirname(this.entryPath);
    const named = [this.declared.config_source, this.declared.main_config]
      .filter((written) => typeof written === 'string')
      .map((written) =>
        resolve(
          folder,
          written.replace(/\{([\w-]+)\}/g, (typed, name) => String(this.given[name] ?? typed)),
        ),
      )
      .filter((path) => /\.ya?ml$/.test(path) && [root, folder].some((place) => isReallyWithin(place, path)));
    const shared = BMAD_FOLDERS.flatMap((bmad) => ['bmm', 'core'].map((name) => join(root, bmad, name, 'config.yaml')));
    return unique([...named, moduleConfigOf(this.entryPath) ?? '', ...shared]).filter(isFile);
  }
}
