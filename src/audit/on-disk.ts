import { join, posix, resolve } from 'node:path';
import { Guard } from '../fs/guard.js';
import { ancestorsOf, gitRootOf, isFile, isWithin, namesIn, realPathOrUndefined, toPosix } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { isSecretPath } from '../fs/secret-names.js';
import { guardOf } from '../items/access.js';
import { listItemFiles, ownsFolder } from '../items/files.js';
import type { Entry } from '../items/item.js';
import { folderOf } from '../items/item.js';
import { MARKETPLACE_MANIFESTS } from '../items/layout.js';
import type { Workspace } from '../workspace/workspace.js';
import { Auditor, folderOfFile } from './audit-items.js';
import type { Auditable, AuditedItem } from './fact.js';
import { LICENSE_FILE } from './license.js';

export type AuditProgress = (done: number, total: number) => void;

/** Audits items where they lie. Only what a model could be given is read. */
export function auditEntries(
  entries: readonly Entry[],
  { guard }: Workspace,
  onProgress?: AuditProgress,
): AuditedItem[] {
  const byPath = new Map(entries.map((entry) => [toPosix(entry.path), entry]));
  const entryOf = ({ path }: Auditable): Entry => byPath.get(path) as Entry;
  const auditor = new Auditor(
    {
      of(item) {
        const entry = entryOf(item);
        return [
          item.path,
          ...listItemFiles(entry, guardOf(entry, guard)).files.map((file) => folderOfFile(item.path) + file),
        ];
      },
      foldersAround(item) {
        const entry = entryOf(item);
        const own = entry.installFolder ?? entry.bundleFolder;
        // A folder that was named may be one plugin of a repository, whose licence lies at the top.
        const repository = own === null || entry.installFolder !== null ? undefined : gitRootOf(own);
        const top =
          repository !== undefined && !guard.isInProject(repository)
            ? repository
            : (entry.installFolder ??
              marketplaceAbove(own) ??
              own ??
              (ownsFolder(entry) ? folderOf(entry) : undefined));
        return ancestorsOf(folderOf(entry))
          .filter((folder) => top !== undefined && isWithin(top, folder))
          .map((folder) => `${toPosix(folder)}/`);
      },
      namesIn,
      has: isFile,
      read(path, item) {
        try {
          const isSecret = isSecretPath(posix.basename(realPathOrUndefined(path) ?? path));
          // A licence or a marketplace's manifest may lie outside the item's guard.
          const isLicenseOrMarketplace =
            LICENSE_FILE.test(posix.basename(path)) ||
            MARKETPLACE_MANIFESTS.some((manifest) => path.endsWith(`/${manifest}`));
          const isReal = realPathOrUndefined(path) === resolve(path);
          return isSecret
            ? undefined
            : readBytes(
                path,
                isLicenseOrMarketplace && isReal ? Guard.trusting(guard.limits) : guardOf(entryOf(item), guard),
                'fileBytes',
              );
        } catch {
          return undefined;
        }
      },
    },
    guard.limits,
  );
  return [...byPath].map(([path, { id, kind }], at) => {
    onProgress?.(at, byPath.size);
    return auditor.audit({ id, kind, path });
  });
}

function marketplaceAbove(plugin: string | null): string | undefined {
  return (plugin === null ? [] : ancestorsOf(plugin).slice(0, 4)).find((folder) =>
    MARKETPLACE_MANIFESTS.some((manifest) => isFile(join(folder, manifest))),
  );
}
