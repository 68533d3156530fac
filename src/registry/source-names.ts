import { warningAt } from '../errors/diagnostics.js';
import { type Entry, idOf } from '../items/item.js';
import { sourcesIn } from '../sources/config.js';
import type { Workspace } from '../workspace/workspace.js';
import { scopesOf } from '../workspace/workspace.js';
import type { CachedScan } from './scan-cache.js';

/** Whether an item's plugin bears the name of a source other than its own. Two sources of one address may share it. */
function takenNameTest(workspace: Workspace): (source: string | null, plugin: string | null) => boolean {
  const sources = scopesOf(workspace)
    .reverse()
    .flatMap(({ settings }) => sourcesIn(settings));
  const places = new Map(sources.map(({ name, from }) => [name, from]));
  return (source, plugin) =>
    source !== null && plugin !== null && places.has(plugin) && places.get(plugin) !== places.get(source);
}

/** A source's name always means that source, so another source's plugin of that name goes by its own source's. */
export function withSourceNamesKept(scan: CachedScan, workspace: Workspace): CachedScan {
  const source = scan.entries[0]?.source ?? null;
  if (source === null) return scan;
  const isTakenFrom = takenNameTest(workspace);
  const isTaken = (plugin: string | null): boolean => isTakenFrom(source, plugin);
  const isTakenId = (alias: string): boolean => alias.includes(':') && isTaken(alias.slice(0, alias.indexOf(':')));
  const renamed = new Map<string | null, Entry>();
  const entries = scan.entries.map((entry) => {
    if (!isTaken(entry.plugin) && !isTaken(entry.formerPlugin) && !entry.aliases.some(isTakenId)) return entry;
    if (isTaken(entry.plugin)) renamed.set(entry.plugin, entry);
    const [plugin = null, formerPlugin = null] = [entry.plugin, entry.formerPlugin].map((name) =>
      isTaken(name) ? source : name,
    );
    return {
      ...entry,
      id: idOf(plugin, entry.name),
      plugin,
      formerPlugin,
      aliases: entry.aliases.filter((alias) => !isTakenId(alias)),
    };
  });
  const warnings = [...renamed].map(([name, { bundleFolder, path }]) =>
    warningAt(bundleFolder ?? path, {
      code: 'plugin-renamed',
      message: `${source} has a plugin called ${name}, which is the name of another source, so its items are ${source}:NAME`,
      hint: `If that plugin is the one you mean by ${name}, rename the other source.`,
    }),
  );
  return {
    ...scan,
    entries,
    diagnostics: [...scan.diagnostics, ...warnings],
    revision: scan.revision + [...renamed.keys()].join(),
  };
}
