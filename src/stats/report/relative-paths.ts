import { basename } from 'node:path';
import { isWithin, toPosix } from '../../fs/paths.js';
import type { Snapshot } from '../../registry/snapshot.js';

/** Takes this machine's folders out of a path or a message, so that a report can be shared. */
export function relativePaths({ workspace, roots }: Snapshot): (text: string) => string {
  const { root, home } = workspace;
  const elsewhere = roots.filter(
    ({ path, tier }) => !isWithin(root, path) && (tier !== 'user' || !isWithin(home, path)),
  );
  const prefixes = new Map([
    ...elsewhere.map(({ path }): [string, string] => [path, `${basename(path)}/`]),
    [home, '~/'],
    [root, ''],
  ]);
  const longestFirst = [...prefixes].sort(([a], [b]) => b.length - a.length);
  return (text) =>
    longestFirst.reduce(
      (rest, [folder, prefix]) => rest.replaceAll(`${toPosix(folder)}/`, () => prefix),
      toPosix(text),
    );
}
