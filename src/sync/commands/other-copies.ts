import { join } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { isFolder, isLink, realPathOrUndefined } from '../../fs/paths.js';
import { pathProblem } from '../../fs/portable-path.js';
import { pathsUnder } from '../../fs/posix-paths.js';
import { hostPathsOf } from '../../hosts/host-paths.js';
import { ownsFolder } from '../../items/files.js';
import { copyItem } from '../../items/flat-copy.js';
import type { SourceConfig } from '../../sources/config.js';
import type { FileRecord, Files } from '../../sources/lock.js';
import { groupBy, unique } from '../../util/collections.js';
import { sha256 } from '../../util/sha256.js';
import { HOST_NAMES, SHARED_FOLDER } from '../../workspace/host-table.js';
import { editsIn, readInstalled } from '../pipeline/installed.js';
import { ownedFolder } from '../pipeline/item-files.js';
import { obtainLatest } from '../pipeline/obtain.js';
import type { SyncRun } from '../pipeline/sync-run.js';
import { scanFolder } from './folder-source.js';

/** A skill's folder that another tool has installed. */
export interface OtherCopy {
  readonly name: string;
  readonly path: string;
  /** Against what a sync would install. Only a copy that is the `same` can go without a loss. */
  readonly state: 'same' | 'differs' | 'unknown';
  /** Its files that upstream does not have as they are. */
  readonly files: readonly string[];
}

/** Finds the copies of these skills in the hosts' folders. The source is fetched only if there is one. */
export async function compareCopies(
  run: SyncRun,
  config: SourceConfig,
  names: readonly string[],
): Promise<OtherCopy[]> {
  const { workspace, scope } = run;
  const shared = join(scope.tier === 'user' ? workspace.home : scope.folder, SHARED_FOLDER, 'skills');
  const folders = unique([shared, ...HOST_NAMES.map((host) => hostPathsOf(host, workspace, scope.tier).skillsFolder)]);
  // The other tool links one copy into each host's folder.
  const copies = names
    .filter((name) => pathProblem(name) === undefined)
    .flatMap((name) => folders.map((folder) => ({ name, path: join(folder, name) })))
    .filter(({ path }) => isFolder(path) && !isLink(path) && scope.guard.mayRead(path));
  const distinct = [...groupBy(copies, ({ path }) => realPathOrUndefined(path)).values()].flatMap((same) =>
    same.slice(0, 1),
  );
  const upstream = distinct.length > 0 ? await upstreamOf(run, config) : undefined;

  return distinct.map(({ name, path }): OtherCopy => {
    const wanted = upstream?.(name);
    if (!wanted) return { name, path, state: 'unknown', files: [] };
    const files = editsIn(readInstalled(path, [wanted], scope.guard), [wanted]);
    return { name, path, state: files.length > 0 ? 'differs' : 'same', files };
  });
}

/** Gives the files of each skill by its name. Undefined where the source cannot be had. */
async function upstreamOf(
  run: SyncRun,
  config: SourceConfig,
): Promise<((name: string) => Files | undefined) | undefined> {
  try {
    const spec = run.specOf(config);
    if (spec.type === 'folder') {
      const entries = scanFolder(run, config, spec).flatMap((scan) => scan.entries);
      return (name) => {
        const skill = entries.find((entry) => entry.kind === 'skill' && entry.name === name && ownsFolder(entry));
        if (!skill) return undefined;
        const { files } = copyItem(skill, name, run.workspace.guard);
        return new Map(files.map(({ path, bytes, executable }) => [path, { sha256: sha256(bytes), executable }]));
      };
    }
    const { items, files } = await obtainLatest(run, config, spec, new Map());
    const paths = [...files.keys()].sort();
    return (name) => {
      const skill = items.find(({ kind, id }) => kind === 'skill' && id.endsWith(`:${name}`));
      const folder = skill && ownedFolder(skill);
      if (folder === undefined) return undefined;
      return new Map(
        pathsUnder(paths, folder).map((path) => [path.slice(folder.length), files.get(path) as FileRecord]),
      );
    };
  } catch (error) {
    if (error instanceof SkillfoldError) return undefined;
    throw error;
  }
}
