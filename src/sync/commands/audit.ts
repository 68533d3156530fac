import { basename, dirname, join, resolve } from 'node:path';
import type { AuditedItem } from '../../audit/fact.js';
import type { AuditProgress } from '../../audit/on-disk.js';
import { auditEntries } from '../../audit/on-disk.js';
import type { Diagnostic } from '../../errors/diagnostics.js';
import { fileError } from '../../errors/skillfold-error.js';
import { ancestorsOf, isEntry, isFile, isFolder, isWithin } from '../../fs/paths.js';
import { hostCommands } from '../../hosts/nested-host-folders.js';
import { ownsFolder } from '../../items/files.js';
import type { Entry } from '../../items/item.js';
import { bareEntry, folderOf, itemKey } from '../../items/item.js';
import { isMarkdown, KINDS } from '../../items/kinds.js';
import { PLUGIN_MANIFESTS } from '../../items/layout.js';
import { openFolders, openSnapshot } from '../../registry/open-snapshot.js';
import type { RootOptions } from '../../registry/roots.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { sourcesIn } from '../../sources/config.js';
import { compareText, groupBy, unique } from '../../util/collections.js';
import type { Workspace } from '../../workspace/workspace.js';
import { scopesOf, writableScope } from '../../workspace/workspace.js';
import { auditContent } from '../pipeline/audit-content.js';
import { SyncRun } from '../pipeline/sync-run.js';
import type { AddOptions } from './add.js';
import { openSource } from './offer.js';

export interface AuditOptions extends RootOptions, Pick<AddOptions, 'allowHttp'> {
  readonly onProgress?: AuditProgress;
}

export interface Audit {
  readonly items: readonly AuditedItem[];
  /** Files that could not be read as items, and so were not audited. */
  readonly diagnostics: readonly Diagnostic[];
}

/** `subject` is a path, a source's, an item's or a plugin's name, or any address that `add` takes. Nothing is installed or run. */
export async function audit(
  workspace: Workspace,
  subject: string | undefined,
  options: AuditOptions = {},
): Promise<Audit> {
  const onDisk = (entries: readonly Entry[], diagnostics: readonly Diagnostic[] = []): Audit => ({
    items: sorted(auditEntries(entries, workspace, options.onProgress)),
    diagnostics: diagnostics.filter(({ severity }) => severity === 'error'),
  });
  const path = subject && resolve(workspace.cwd, subject);
  if (path && isEntry(path)) return onDisk(...(await entriesAt(path, workspace)));

  const snapshot = await openSnapshot(workspace, options);
  if (subject === undefined)
    return onDisk(
      [...KINDS.flatMap((kind) => snapshot.winners(kind)), ...hostCommands(workspace)],
      snapshot.diagnostics,
    );
  const source = scopesOf(workspace)
    .flatMap(({ settings }) => sourcesIn(settings))
    .find(({ name }) => name === subject);
  const ofSource = snapshot
    .withWithheld()
    .allEntries()
    .filter((entry) => entry.source === subject);
  if (ofSource.length > 0) return onDisk(ofSource);
  const kind = KINDS.find((one) => snapshot.names(one).lookUp(subject).outcome !== 'missing');
  const ofPlugin = kind ? [] : snapshot.allEntries().filter(({ plugin }) => plugin === subject);
  if (ofPlugin.length > 0) return onDisk(ofPlugin);
  if (!source && (kind || !/[/\\]|\.git\b/.test(subject))) return onDisk([snapshot.resolve(kind ?? 'skill', subject)]);

  const scope = workspace.project ?? writableScope(workspace, true);
  return SyncRun.with({ workspace, scope }, {}, async (run) => {
    const { entries, tree, diagnostics } = await openSource(run, source?.from ?? subject, {
      allowHttp: options.allowHttp,
    });
    if (!tree) return onDisk(entries, diagnostics);
    // A file that is too large to fetch is still worth naming.
    const unread = [...tree.refused]
      .filter(([, refusal]) => refusal === 'too-large')
      .map(([file]) => [file, { sha256: '', executable: false, size: 0 }] as const);
    const items = auditContent(run, { items: entries, files: new Map([...tree.files, ...unread]) }, options.onProgress);
    return { items: sorted(items), diagnostics: diagnostics.filter(({ severity }) => severity === 'error') };
  });
}

/** An item in a plugin is audited with that plugin. */
async function entriesAt(path: string, workspace: Workspace): Promise<[Entry[], Diagnostic[]]> {
  const folder = isFolder(path) ? path : dirname(path);
  const plugin = ancestorsOf(folder).find((above) =>
    PLUGIN_MANIFESTS.some((manifest) => isFile(join(above, manifest))),
  );
  for (const top of unique([plugin ?? folder, folder])) {
    const isWhole = path === top;
    const snapshot = await openFolders(workspace, [top], isWhole ? basename(top) : undefined);
    const entries = (isWhole ? offeredIn(snapshot) : snapshot.allEntries()).filter(
      (entry) => isWithin(path, entry.path) || (ownsFolder(entry) && !entry.isRoot && isWithin(folderOf(entry), path)),
    );
    if (entries.length > 0) return [entries, snapshot.diagnostics.filter((found) => isWithin(path, found.path ?? ''))];
  }
  if (isFile(path) && isMarkdown(path))
    return [
      [bareEntry({ kind: basename(folder) === 'agents' ? 'agent' : 'skill', name: basename(path, '.md'), path })],
      [],
    ];
  throw fileError('NOT_FOUND', 'holds no skill, agent, template or workflow', {
    path,
    hint: 'Name a folder that has some.',
  });
}

/** One copy of each item. A command that loses its name to a skill counts too, since a host may still run it. */
function offeredIn(snapshot: Snapshot): Entry[] {
  const commands = groupBy(
    snapshot.allEntries().filter(({ isCommand }) => isCommand),
    itemKey,
  );
  const winners = KINDS.flatMap((kind) => snapshot.winners(kind));
  for (const winner of winners) if (winner.isCommand) commands.delete(itemKey(winner));
  return [...winners, ...[...commands.values()].flatMap((copies) => copies.slice(0, 1))];
}

function sorted(items: readonly AuditedItem[]): AuditedItem[] {
  return items.toSorted((a, b) => compareText(a.id, b.id));
}
