import { isOffered } from '../../disclosure/offered.js';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { unqualified } from '../../errors/near-names.js';
import { hasCode } from '../../errors/skillfold-error.js';
import { pathsUnder } from '../../fs/posix-paths.js';
import { describeItem } from '../../items/describe.js';
import { bareEntry } from '../../items/item.js';
import { EVALS_FOLDER, isRequestFile } from '../../items/layout.js';
import { openSnapshot } from '../../registry/open-snapshot.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { replayRequests } from '../../search/replay.js';
import { type SkillText, skillTextOf, skillTextOnDisk } from '../../search/skill-text.js';
import { reopenWorkspace, type Workspace } from '../../workspace/workspace.js';
import { ownedFolder } from '../pipeline/item-files.js';
import type { DownloadedContent, SyncTarget } from '../pipeline/sync-run.js';

/** What the sources of a dry run or a diff would become, to tell what that does to the rest of the library. */
export class Preview {
  private readonly incoming = new Map<string, (snapshot: Snapshot) => SkillText[]>();

  readonly onPreview: NonNullable<SyncTarget['onPreview']> = (source, skills) => {
    this.incoming.set(source, (snapshot) =>
      'entries' in skills
        ? skills.entries
            .filter((entry) => entry.kind === 'skill' && isOffered(entry, snapshot))
            .map((entry) => skillTextOnDisk(snapshot, entry))
        : downloadedSkills(snapshot, source, skills),
    );
  };

  async warnings(workspace: Workspace): Promise<Diagnostic[]> {
    if (this.incoming.size === 0) return [];
    const snapshot = await openSnapshot(await reopenWorkspace(workspace), {});
    try {
      return await replayRequests(
        snapshot,
        new Map([...this.incoming].map(([source, read]) => [source, read(snapshot)])),
      );
    } catch (error) {
      // This is only advice, so the command goes on without it.
      if (hasCode(error, 'SQLITE_UNAVAILABLE')) return [];
      throw error;
    }
  }
}

function downloadedSkills(snapshot: Snapshot, source: string, { content, store }: DownloadedContent): SkillText[] {
  const { limits } = snapshot.workspace.settings;
  const paths = [...content.files.keys()].sort();
  const stampOf = (path: string): string => content.files.get(path)?.sha256 ?? '';
  const read = (path: string): Buffer => store.require(stampOf(path));
  return content.items.flatMap((item) => {
    const { id, kind, path } = item;
    const folder = ownedFolder(item);
    if (kind !== 'skill' || folder === undefined) return [];
    const name = unqualified(id);
    const described = describeItem(kind, { path, limits, folderName: name, bytes: read(path) }).item;
    const entry = bareEntry({ ...described, kind, name, id, path, source });
    const requestFiles = pathsUnder(paths, folder).filter((file) =>
      isRequestFile(file.slice(folder.length).replace(`${EVALS_FOLDER}/`, '')),
    );
    return isOffered(entry, snapshot) ? skillTextOf(entry, { requestFiles, read, stampOf }) : [];
  });
}
