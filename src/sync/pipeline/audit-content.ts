import { posix } from 'node:path';
import { Auditor, folderOfFile } from '../../audit/audit-items.js';
import type { Auditable, AuditedItem } from '../../audit/fact.js';
import type { Gain } from '../../audit/gains.js';
import { gainsBetween } from '../../audit/gains.js';
import type { AuditProgress } from '../../audit/on-disk.js';
import { foldersAbove, pathsUnder } from '../../fs/posix-paths.js';
import { isSkillFile } from '../../items/kinds.js';
import type { Content, FileRecord, Files } from '../../sources/lock.js';
import { isSameContent } from '../../sources/lock.js';
import { groupBy, once } from '../../util/collections.js';
import { filesOfItem } from './item-files.js';
import { pathsOf } from './plan.js';
import type { SyncRun } from './sync-run.js';

type Lists = { readonly items: readonly Auditable[]; readonly files: ReadonlyMap<string, Pick<FileRecord, 'sha256'>> };

/** Audits a version of a source from the store. */
export function auditContent(
  { store, workspace }: SyncRun,
  { items, files }: Lists,
  onProgress?: AuditProgress,
): AuditedItem[] {
  const paths = [...files.keys()].sort();
  const names = once(() => groupBy(paths, folderOfFile));
  const mainFiles = items.map(({ path }) => path).sort();
  const auditor = new Auditor(
    {
      of(item) {
        // A skill that is a whole repository does not own the skills in it.
        const inner = pathsUnder(mainFiles, folderOfFile(item.path))
          .filter((path) => path !== item.path && isSkillFile(posix.basename(path)))
          .map(folderOfFile);
        return filesOfItem(item, paths).filter((path) => !inner.some((folder) => path.startsWith(folder)));
      },
      foldersAround: ({ path }) => foldersAbove(path).toSorted((a, b) => b.length - a.length),
      namesIn: (folder) =>
        names()
          .get(folder)
          ?.map((path) => path.slice(folder.length)) ?? [],
      has: (path) => files.has(path),
      read: (path) => store.get(files.get(path)?.sha256 ?? ''),
    },
    workspace.settings.limits,
  );
  return items.map((item, at) => {
    onProgress?.(at, items.length);
    return auditor.audit(item);
  });
}

const audited = new WeakMap<Files, AuditedItem[]>();

/** As `auditContent`, once for each version, since the report and each rule of a policy ask. */
export function factsOf(run: SyncRun, content: Content | undefined): AuditedItem[] {
  if (!content) return [];
  const items = audited.get(content.files) ?? auditContent(run, content);
  audited.set(content.files, items);
  return items;
}

export function gainsOf(run: SyncRun, before: Content | undefined, after: Content | undefined): Gain[] {
  if (!after || isSameContent(before, after)) return [];
  // Where only the main files of skills differ, as is usual, no other item need be read.
  const changed = pathsOf(before?.files, after.files)
    .filter((path) => before?.files.get(path)?.sha256 !== after.files.get(path)?.sha256)
    .sort();
  const isPlain = (path: string): boolean => isSkillFile(posix.basename(path));
  if (!before || !changed.every(isPlain)) return gainsBetween(factsOf(run, before), factsOf(run, after));
  const touched = ({ items, files }: Content): AuditedItem[] =>
    auditContent(run, { files, items: items.filter(({ path }) => changed.includes(path)) });
  return gainsBetween(touched(before), touched(after));
}
