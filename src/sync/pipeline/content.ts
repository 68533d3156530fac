import { SkillfoldError } from '../../errors/skillfold-error.js';
import { withDeclared } from '../../items/declared-items.js';
import { compileFilter } from '../../items/filter.js';
import type { Entry } from '../../items/item.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Content, LockedSource, PinnedPlugin } from '../../sources/lock.js';
import { unique } from '../../util/collections.js';
import type { BackendOptions } from '../backends/backend.js';
import { backendFor, type RemoteSpec } from '../backends/table.js';
import type { Tree } from '../store/store.js';
import { archiveWarnings, warningsOf } from './content-warnings.js';
import { type Download, patternsFor } from './download.js';
import { installableFiles, REFUSALS } from './installable-files.js';
import type { TreeScan } from './scan-tree.js';
import { selectPaths } from './select.js';
import { siblingWarnings } from './siblings.js';

/** Decides what to install of a download, and warns of whatever the user might miss. */
export function chooseContent(
  download: Download,
  spec: RemoteSpec,
  options: BackendOptions,
  force: boolean,
): Content & Pick<LockedSource, 'needed'> {
  const { tree, scan, plugins } = download;
  const { config, store } = options;
  const { isRepository } = backendFor(spec);
  // A site's downloads were filtered by its index, and each is wanted whole.
  const named = new Set(
    scan.items
      .filter(({ entry }) =>
        plugins.some(({ name, path }) => entry.plugin === name && entry.path.startsWith(`${path}/`)),
      )
      .map(({ entry }) => entry.plugin),
  );
  const entries = scan.items.map(({ entry }) => entry);
  const chosen = entries.filter((entry) => isWanted(entry, config, plugins, named));
  const read = ({ path }: Entry): Buffer => store.require(tree.files.get(path)?.sha256 ?? '');
  const withNeeds = new Set(
    withDeclared(chosen, entries.filter(compileFilter({ exclude: config.exclude })), read, options.limits),
  );
  const wanted = scan.items.filter(({ entry }) => !isRepository || withNeeds.has(entry));
  const selection = isRepository
    ? selectPaths(tree, scan, wanted, store)
    : {
        own: new Set([...tree.files.keys(), ...tree.refused.keys()]),
        extra: new Set<string>(),
        itemFolders: new Set<string>(),
      };
  const { files, leftOut } = installableFiles(tree, selection, isRepository, options);
  if (!force) refuseBrokenItems(scan, tree, options);
  const others =
    download.unchosen ??
    entries.flatMap((entry) => (entry.kind === 'skill' && !withNeeds.has(entry) ? entry.name : []));
  for (const warning of [
    ...siblingWarnings(
      options,
      wanted.map(({ entry }) => entry),
      others,
      read,
    ),
    ...(spec.type === 'github' ? archiveWarnings(tree, spec, options) : []),
    ...warningsOf(download, wanted, leftOut, config),
  ])
    options.warn(warning);

  const items = scan.items.filter(({ entry }) => files.has(entry.path));
  return {
    needed: unique([...withNeeds].slice(chosen.length).map(({ id }) => id)),
    items: items.map(({ entry: { id, kind, path }, inheritedAliases }) => ({
      id,
      kind,
      path,
      ...(inheritedAliases.length > 0 && { aliases: [...inheritedAliases] }),
    })),
    files,
  };
}

/** An item of a plugin from another repository is wanted only through a pattern that names that plugin. */
function isWanted(
  entry: Entry,
  { only = [], exclude }: SourceConfig,
  plugins: readonly PinnedPlugin[],
  named: ReadonlySet<string | null>,
): boolean {
  const plugin = plugins.find(({ path }) => entry.path.startsWith(`${path}/`));
  // That repository may be a marketplace itself, with this plugin and others.
  if (plugin && named.has(plugin.name) && entry.plugin !== plugin.name) return false;
  const patterns = plugin ? patternsFor(plugin.name, only) : only;
  return compileFilter({ only: patterns, exclude })(entry);
}

/** An item that upstream still has, but in a file that cannot be read, was broken rather than withdrawn. */
function refuseBrokenItems({ diagnostics }: TreeScan, tree: Tree, { locked, store }: BackendOptions): void {
  const faults = new Map(
    diagnostics.filter(({ severity }) => severity === 'error').map(({ path, message }) => [path, message]),
  );
  for (const { id, path } of locked?.items ?? []) {
    const isEmptied =
      tree.files.get(path)?.size === 0 && store.get(locked?.files.get(path)?.sha256 ?? '')?.length !== 0;
    const fault = tree.refused.has(path)
      ? REFUSALS[tree.refused.get(path) ?? 'special-file']
      : isEmptied
        ? 'is empty'
        : faults.get(path);
    if (fault === undefined) continue;
    throw new SkillfoldError('INVALID_SOURCE', `upstream's ${path} cannot be read: ${fault}`, {
      hint: `${id} was kept as it is. Tell the owner of the source, or accept that with --force.`,
    });
  }
}
