import { join, posix } from 'node:path';
import type { StampRecorder } from '../cache/stamps.js';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import type { Limits } from '../errors/limits.js';
import { groupBy } from '../util/collections.js';
import { type Described, describeItem } from './describe.js';
import { compileFilter } from './filter.js';
import { type Entry, idOf, type Kind } from './item.js';
import { PluginMap } from './plugins.js';
import type { Root } from './root.js';
import { isWorkflowEntry } from './step-files.js';
import { isSkillFile, walkRoot } from './walk.js';

export interface Scan {
  /** In bytewise order of their paths. */
  readonly entries: readonly Entry[];
  readonly diagnostics: readonly Diagnostic[];
  /** Plugins that a marketplace lists, but that live in another repository. */
  readonly elsewhere: readonly string[];
}

/** Finds and describes the items below one root. Files unchanged since the `earlier` scan are not read again. */
export function scanRoot(root: Root, limits: Limits, recorder: StampRecorder, earlier?: Scan): Scan {
  const walk = walkRoot(root, recorder);
  const plugins = new PluginMap(root.path, walk.files, limits, recorder);
  const earlierEntries = new Map(earlier?.entries.map((entry) => [entry.path, entry]));
  const earlierDiagnostics = groupBy(earlier?.diagnostics ?? [], ({ path }) => path);

  const describe = (kind: Kind, path: string): Described => {
    const item = recorder.observe(path).unchanged ? earlierEntries.get(path) : undefined;
    if (item?.kind === kind) return { item, diagnostics: earlierDiagnostics.get(path) ?? [] };
    try {
      return describeItem(kind, path, limits);
    } catch (error) {
      return { diagnostics: [skippedFile(path, error)] };
    }
  };

  const isWanted = compileFilter(root.filter ?? {});
  const entries: Entry[] = [];
  const diagnostics = [...walk.diagnostics, ...plugins.diagnostics];
  for (const file of walk.files) {
    const kind = kindOf(file, root, plugins);
    if (kind === undefined) continue;
    const path = join(root.path, file);
    const { item, diagnostics: found } = describe(kind, path);
    for (const diagnostic of found) diagnostics.push(diagnostic);
    if (!item) continue;
    const declared = plugins.pluginOf(file);
    const plugin = declared?.name ?? root.plugin ?? null;
    const { name, alias, description, hidden } = item;
    const entry: Entry = {
      id: idOf(plugin, name),
      name,
      alias,
      plugin,
      kind,
      tier: root.tier,
      description,
      hidden,
      path,
      source: root.source ?? null,
      bundleFolder: plugin === null ? null : join(root.path, declared?.folder ?? '.'),
    };
    if (isWanted(entry)) entries.push(entry);
  }
  return { entries, diagnostics, elsewhere: plugins.elsewhere };
}

/** A file's kind follows from the folders between it and its plugin or root. */
function kindOf(file: string, root: Root, plugins: PluginMap): Kind | undefined {
  const name = posix.basename(file);
  const holdsSkills = root.holds === 'skill' || root.holds === 'bundle';
  if (isSkillFile(name) && root.holds !== 'template') return holdsSkills ? 'skill' : undefined;
  if (name.startsWith('.') || name.endsWith('.json')) return undefined;

  const bundle = plugins.bundleFolderOf(file);
  const folders = posix
    .relative(`/${bundle ?? ''}`, `/${file}`)
    .split('/')
    .slice(0, -1);
  // A repository that is itself a project keeps its items in `.skills`.
  if (folders[0] === '.skills') folders.shift();
  if (!holdsSkills && bundle === undefined) folders.unshift(`${root.holds}s`);
  const isReadme = /^readme\./i.test(name);
  if (folders[0] === 'workflows')
    return isWorkflowEntry(name) || (folders.length === 1 && !isReadme) ? 'workflow' : undefined;
  if (!/\.md$/i.test(name)) return undefined;
  if (folders[0] === 'templates') return folders.length === 1 && !isReadme ? 'template' : undefined;
  return folders.includes('agents') ? 'agent' : undefined;
}
