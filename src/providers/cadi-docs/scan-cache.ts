import { resolve } from 'node:path';
import { type Codec, memoize } from '../../cache/memo.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { pathWithin } from '../../fs/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { DocCategory, DocScan, ScannedDoc } from './document.js';

export function docFolders({ root, settings }: Workspace): string[] {
  return (settings.docFolders ?? ['docs']).map((written) => {
    const folder = pathWithin(root, resolve(root, written.replaceAll('\\', '/')));
    if (folder !== undefined) return folder || '.';
    throw new SkillfoldError('INVALID_CONFIG', `docFolders: ${written} is outside the project`, {
      hint: 'Correct it in registry.yaml.',
    });
  });
}

/** Scans through the memo, which notices every edit. CADI's schema stores a file's mtime only to the second. */
export function cachedDocScan(workspace: Workspace, signal?: AbortSignal): Promise<DocScan> {
  const folders = docFolders(workspace);
  return memoize(
    workspace.cacheFolder,
    ['docs', workspace.root, folders, workspace.settings.limits],
    async (recorder, earlier) =>
      (await import('./scan.js')).scanDocs(workspace, recorder, { folders, earlier, signal }),
    { codec: CODEC },
  );
}

const COLUMNS = 11;

/** The problems in JSON, then each document's fields. */
const CODEC: Codec<DocScan> = {
  encode: ({ docs, problems }) => [
    JSON.stringify(problems),
    ...docs.flatMap((doc) => [
      doc.path,
      doc.title,
      doc.category,
      doc.summary,
      doc.tags,
      doc.feature,
      doc.namesFeature ? 'y' : '',
      String(doc.tokens),
      String(doc.modified),
      doc.words,
      doc.superseded,
    ]),
  ],
  decode(texts) {
    const docs: ScannedDoc[] = [];
    for (let at = 1; at < texts.length; at += COLUMNS) {
      const field = (offset: number): string => texts[at + offset] ?? '';
      docs.push({
        path: field(0),
        title: field(1),
        category: field(2) as DocCategory,
        summary: field(3),
        tags: field(4),
        feature: field(5),
        namesFeature: field(6) !== '',
        tokens: Number(field(7)),
        modified: Number(field(8)),
        words: field(9),
        superseded: field(10),
      });
    }
    return { docs, problems: JSON.parse(texts[0] ?? '') };
  },
};
