import type { Diagnostic } from '../../errors/diagnostics.js';
import { hasCode } from '../../errors/skillfold-error.js';
import type { Entry, Item } from '../../items/item.js';
import { itemKey } from '../../items/item.js';
import { KINDS } from '../../items/kinds.js';
import type { ExternalPlugin } from '../../items/plugins.js';
import type { SourceConfig } from '../../sources/config.js';
import { sourcesIn } from '../../sources/config.js';
import { compareText } from '../../util/collections.js';
import { backendFor } from '../backends/table.js';
import { resolveRef } from '../backends/versions.js';
import { scanTree } from '../pipeline/scan-tree.js';
import type { SyncTarget } from '../pipeline/sync-run.js';
import { SyncRun } from '../pipeline/sync-run.js';
import type { Tree } from '../store/store.js';
import type { AddOptions } from './add.js';
import { scanFolder } from './folder-source.js';
import { defaultName, spellingsOf } from './pasted-source.js';

/** What a source has, whether or not it was added. */
export interface SourceContents {
  readonly items: readonly Pick<Item, 'id' | 'name' | 'kind' | 'description' | 'hidden'>[];
  /** The plugins that its marketplace lists in other repositories. `only` can name them. */
  readonly plugins: readonly string[];
}

/** A source's whole content. A download is in the store, and its paths are from its top. */
export interface OpenedSource {
  readonly config: SourceConfig;
  readonly entries: readonly Entry[];
  readonly plugins: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
  /** Absent for a folder. */
  readonly tree?: Tree;
}

export function offer(target: SyncTarget, typed: string, options: AddOptions = {}): Promise<SourceContents> {
  return SyncRun.with(target, options, async (run) => {
    const { entries, plugins } = await openSource(run, typed, options);
    // A copy that the source drops has its winner's id.
    const distinct = new Map(entries.toReversed().map((entry) => [itemKey(entry), entry]));
    const items = [...distinct.values()].sort(
      (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || compareText(a.id, b.id),
    );
    return {
      items: items.map(({ id, name, kind, description, hidden }) => ({ id, name, kind, description, hidden })),
      plugins,
    };
  });
}

/** Takes any address that `add` does, and changes nothing in the project. */
export async function openSource(run: SyncRun, typed: string, { name, allowHttp }: AddOptions): Promise<OpenedSource> {
  const { spec: typedSpec, spellings } = spellingsOf(typed, run.target);
  const sources = sourcesIn(run.readFiles().settings);
  const known = sources.find(({ from }) => spellings.includes(from));
  const configs = spellings.map((from) => ({
    name: name ?? known?.name ?? defaultName(typedSpec, sources),
    from,
    allowHttp: allowHttp || known?.allowHttp,
  }));
  const failures: unknown[] = [];
  for (const config of configs) {
    try {
      return await openConfig(run, config);
    } catch (error) {
      if (!hasCode(error, 'NOT_FOUND')) throw error;
      failures.push(error);
    }
  }
  throw failures[0];
}

async function openConfig(run: SyncRun, config: SourceConfig): Promise<OpenedSource> {
  const spec = run.specOf(config);
  const namesOf = (plugins: readonly ExternalPlugin[] = []): string[] => plugins.map((plugin) => plugin.name);
  if (spec.type === 'folder') {
    const scans = scanFolder(run, config, spec);
    return {
      config,
      entries: scans.flatMap(({ entries }) => entries),
      plugins: namesOf(scans[0]?.elsewhere),
      diagnostics: scans.flatMap(({ diagnostics }) => diagnostics),
    };
  }
  return run.forSource(config, new Map(), async (options) => {
    const backend = backendFor(spec).open(spec, options);
    const tree = await backend.fetch(await resolveRef(backend, spec, config));
    await run.downloader.saveEtags();
    const { items, elsewhere, diagnostics } = scanTree(tree, spec, options);
    return { config, tree, entries: items.map(({ entry }) => entry), plugins: namesOf(elsewhere), diagnostics };
  });
}
