import { posix } from 'node:path';
import { type Limits, limitExceeded } from '../../errors/limits.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { findCollision, pathProblem } from '../../fs/portable-path.js';
import type { Entry } from '../../items/item.js';
import { pointersIn } from '../../items/pointers.js';
import type { Files } from '../../sources/lock.js';
import { unique } from '../../util/collections.js';
import type { Store, Tree } from '../store/store.js';
import { pathsUnder, Quota } from '../store/tree.js';
import { filesOfItem } from './item-files.js';

const ALWAYS_KEPT = /^(?:\.claude-plugin\/(?:plugin|marketplace)\.json|(?:licen[cs]e|copying|notice)(?:\.\w+)?)$/i;
const NOT_FOR_AGENTS = /(?:^|\/)(?:\.(?!claude-plugin\/|mcp\.json$)|(?:node_modules|tests?|fixtures)\/)/;

/**
 * The paths to install for some of a repository's items: their own files, the rest of their plugins, what
 * they point at, and the manifests and licences above them. The rest of a large repository stays behind.
 */
export function choosePaths(tree: Tree, all: readonly Entry[], wanted: readonly Entry[], store: Store): Set<string> {
  const paths = [...tree.files.keys(), ...tree.refused.keys()].sort();
  const owned = new Set(all.flatMap((item) => filesOfItem(item, paths)));
  const chosen = new Set(wanted.flatMap((item) => filesOfItem(item, paths)));
  const bundles = new Set(all.map(({ bundleFolder }) => asPrefix(bundleFolder ?? '')));
  const isSpare = (path: string, folder: string): boolean =>
    !owned.has(path) &&
    tree.files.has(path) &&
    !NOT_FOR_AGENTS.test(path.slice(folder.length)) &&
    !/(?:^|\/)skill\.md$/i.test(path);

  for (const folder of unique(wanted.flatMap((item) => surroundings(item, tree)))) {
    for (const path of pathsUnder(paths, folder)) {
      const isInOtherPlugin = foldersAbove(path).some((above) => above.length > folder.length && bundles.has(above));
      if (isSpare(path, folder) && !isInOtherPlugin) chosen.add(path);
    }
  }
  const textOf = (path: string): string => store.require(tree.files.get(path)?.sha256 ?? '').toString();
  const mainFiles = new Set(all.map(({ path }) => path));
  for (const target of unique(
    wanted.flatMap(({ path, bundleFolder }) => pointersIn(textOf(path), path, bundleFolder ?? '')),
  )) {
    // Another item's reference may come along, but not the file that would make it an item.
    if (owned.has(target) && tree.files.has(target) && !mainFiles.has(target)) chosen.add(target);
    for (const path of [target, ...pathsUnder(paths, `${target}/`)]) if (isSpare(path, '')) chosen.add(path);
  }
  const above = new Set(wanted.flatMap(({ path }) => foldersAbove(path)));
  for (const path of tree.files.keys()) {
    if (foldersAbove(path).some((folder) => above.has(folder) && ALWAYS_KEPT.test(path.slice(folder.length))))
      chosen.add(path);
  }
  return chosen;
}

/** The files at these paths, if every one can be installed on every system and within the limits. */
export function checkPaths(tree: Tree, paths: Iterable<string>, source: string, limits: Limits): Files {
  const quota = new Quota(source, limits);
  const refuse = (problem: string): SkillfoldError =>
    new SkillfoldError('FORBIDDEN_PATH', problem, {
      hint: 'Ask the owner of the source to change that, or leave the item out with exclude.',
    });
  const files = new Map(
    [...paths].sort().map((path) => {
      const [file, refusal] = [tree.files.get(path), tree.refused.get(path)];
      if (refusal === 'too-large' || (file?.size ?? 0) > limits.fileBytes)
        throw limitExceeded(path, 'its size', 'fileBytes', limits);
      if (refusal || !file)
        throw refuse(
          `"${path}" is ${refusal === 'outside-link' ? 'a link that leads outside its folder' : 'not a regular file'}`,
        );
      const problem = pathProblem(path);
      if (problem) throw refuse(`"${path}" ${problem}`);
      quota.spend(file.size);
      return [path, { sha256: file.sha256, executable: file.executable }];
    }),
  );
  const collision = findCollision(files.keys());
  if (collision)
    throw refuse(
      `"${collision[0]}" and "${collision[1]}" collide where letter case is ignored, as on macOS and Windows`,
    );
  return files;
}

/** A real plugin's folder; for a skill outside any, the folder that it shares with its siblings. */
function surroundings(item: Entry, tree: Tree): string[] {
  const bundle = asPrefix(item.bundleFolder ?? '');
  if (item.plugin !== item.source || tree.files.has(`${bundle}.claude-plugin/plugin.json`)) return [bundle];
  const parent = asPrefix(posix.dirname(posix.dirname(item.path)));
  return item.kind === 'skill' && parent !== '' && parent.startsWith(bundle) ? [parent] : [];
}

function asPrefix(folder: string): string {
  return folder === '' || folder === '.' ? '' : `${folder}/`;
}

/** `a/b/c` gives ``, `a/` and `a/b/`. */
export function foldersAbove(path: string): string[] {
  return ['', ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}
