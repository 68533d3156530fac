import { SkillfoldError } from '../../errors/skillfold-error.js';
import { asPrefix } from '../../fs/posix-paths.js';
import { matchesItem } from '../../items/filter.js';
import type { Entry } from '../../items/item.js';
import type { ExternalPlugin } from '../../items/plugins.js';
import { githubOf } from '../../sources/github-hosts.js';
import type { Pin, PinnedPlugin } from '../../sources/lock.js';
import { PUBLIC_GITHUB, parseSource, type SourceSpec } from '../../sources/spec.js';
import { redactUrls } from '../../util/urls.js';
import type { Backend, BackendOptions } from '../backends/backend.js';
import { backendFor, type RemoteSpec } from '../backends/table.js';
import { transportRulesFor } from '../http/transport.js';
import type { Tree } from '../store/store.js';
import type { NewVersion } from './minimum-age.js';
import { scanTree, type TreeScan } from './scan-tree.js';
import { withSigner } from './signed.js';

/** One version of a source, with the plugins from other repositories that were asked for. */
export interface Download {
  readonly tree: Tree;
  readonly scan: TreeScan;
  readonly plugins: readonly PinnedPlugin[];
  /** The skills of a site that were not downloaded. */
  readonly unchosen?: readonly string[];
}

/** Adds to a marketplace's files those of its entries elsewhere that `only` names. Each is pinned by its commit. */
export async function withExternalPlugins(
  tree: Tree,
  spec: RemoteSpec,
  options: BackendOptions,
  choosePin: (candidate: NewVersion) => Promise<Pin>,
): Promise<Download> {
  const scan = scanTree(tree, spec, options);
  const asked = askedPlugins(
    scan.elsewhere,
    scan.items.map(({ entry }) => entry),
    options.config.only,
  );
  if (asked.length === 0) return { tree, scan, plugins: [] };

  const fetched = await Promise.all(
    asked.map(async ({ name, folder, from }) => {
      const { backend, path, ref } = openPlugin({ name, from }, spec, options);
      const locked = options.locked?.plugins?.find((plugin) => plugin.name === name && plugin.from === from);
      const pin = await choosePin({ backend, newest: await backend.latest(), locked, name });
      const { commit = '' } = await withSigner(backend, pin, ref, { ...options, locked: undefined });
      return { pin: { name, path: folder, from, commit }, tree: mount(await backend.fetch({ commit }), path, folder) };
    }),
  );
  const trees = [tree, ...fetched.map((plugin) => plugin.tree)];
  const whole = {
    files: new Map(trees.flatMap(({ files }) => [...files])),
    refused: new Map(trees.flatMap(({ refused }) => [...refused])),
  };
  return { tree: whole, scan: scanTree(whole, spec, options), plugins: fetched.map(({ pin }) => pin) };
}

/** The entries that a pattern names, as `kit`, `kit:*` or `kit:lint`. A bare name means an item where there is one. */
export function askedPlugins(
  elsewhere: readonly ExternalPlugin[],
  entries: readonly Entry[],
  only: readonly string[] = [],
): (ExternalPlugin & { from: string })[] {
  const patterns = only.filter(
    (pattern) => pattern.includes(':') || !entries.some((entry) => matchesItem(pattern, entry)),
  );
  return elsewhere.flatMap(({ from, ...plugin }) =>
    from !== undefined && patternsFor(plugin.name, patterns).length > 0 ? { ...plugin, from } : [],
  );
}

export function patternsFor(plugin: string, only: readonly string[]): string[] {
  return only.flatMap((pattern) =>
    pattern === plugin ? `${plugin}:*` : pattern.startsWith(`${plugin}:`) ? pattern : [],
  );
}

/** A marketplace is not trusted: it may list only repositories, and only a local marketplace may list a local one. */
export function openPlugin(
  { name, from }: Pick<PinnedPlugin, 'name' | 'from'>,
  marketplace: RemoteSpec,
  options: BackendOptions,
): { backend: Backend; path: string; ref: string | undefined } {
  const parsed = parseSource(from, { isFolder: () => false });
  // An entry with no host means github.com, even where GITHUB_API_URL is set.
  const spec = parsed.type === 'github' ? { host: PUBLIC_GITHUB, ...parsed } : parsed;
  const isHere = (repository: SourceSpec): boolean =>
    repository.type === 'git'
      ? repository.url.startsWith('file:') || transportRulesFor(repository.url).isLocal
      : repository.type === 'github' && transportRulesFor(`https://${repository.host}`).isLocal;
  const isMarketplaceHere =
    isHere(marketplace) ||
    (marketplace.type === 'github' && transportRulesFor(githubOf(marketplace.host, options.workspace).api).isLocal);
  if ((spec.type !== 'git' && spec.type !== 'github') || (isHere(spec) && !isMarketplaceHere)) {
    throw new SkillfoldError('INVALID_SOURCE', `its entry ${name} is not a remote repository: ${redactUrls(from)}`, {
      hint: 'If you trust that address, add it as a source of its own.',
    });
  }
  return { backend: backendFor(spec).open(spec, { ...options, locked: undefined }), path: spec.path, ref: spec.ref };
}

/** The part of a tree below `from`, moved to `to`. */
function mount({ files, refused }: Tree, from: string, to: string): Tree {
  const prefix = asPrefix(from);
  const moved = (path: string | undefined): string | undefined =>
    path?.startsWith(prefix) ? `${to}/${path.slice(prefix.length)}` : undefined;
  const move = <Value>(map: ReadonlyMap<string, Value>): [string, Value][] =>
    [...map].flatMap(([path, value]) => (path.startsWith(prefix) ? [[moved(path) ?? '', value]] : []));
  return {
    files: new Map(move(files).map(([path, file]) => [path, { ...file, realPath: moved(file.realPath) }])),
    refused: new Map(move(refused)),
  };
}
