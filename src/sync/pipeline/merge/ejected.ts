import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Diagnostic, Problem } from '../../../errors/diagnostics.js';
import { skippedFileWarning, warningAt } from '../../../errors/diagnostics.js';
import { decodeText } from '../../../fs/decode.js';
import { moveEntry, removeEntry, writeFolder } from '../../../fs/entries.js';
import type { Guard } from '../../../fs/guard.js';
import { isEntry, isFile, isFolder, namesIn, pathWithin } from '../../../fs/paths.js';
import { readBytes } from '../../../fs/read-file.js';
import { idOf } from '../../../items/item.js';
import { KINDS, ruleOf, SKILL_FILE } from '../../../items/kinds.js';
import { CLAUDE_PLUGIN_MANIFEST, MANIFESTS } from '../../../items/layout.js';
import { ejectionFile, readEjection, writeEjection } from '../../../sources/ejections.js';
import type { InstallLayout } from '../../../sources/install-layout.js';
import type { Content, Lock, LockedItem } from '../../../sources/lock.js';
import { readJsonFile } from '../../../text/data-file.js';
import { quoteShell } from '../../../util/escape.js';
import { sha256 } from '../../../util/sha256.js';
import { backUp } from '../../../workspace/backups.js';
import { commandIn } from '../../../workspace/scope-commands.js';
import type { Store } from '../../store/store.js';
import { NOT_A_FILE, readInstalled } from '../installed.js';
import { filesOfItem, ownedFolder } from '../item-files.js';
import { pathsOf } from '../plan.js';
import type { SyncRun } from '../sync-run.js';
import type { Side } from './merge-files.js';
import { isSameFile, MergeConflict, mergeFiles, refuseCollision } from './merge-files.js';

/** A copy that `eject` made, with the version that it was made from or last merged with. */
export interface EjectedItem {
  readonly source: string;
  readonly id: string;
  readonly kind: string;
  /** Its folder, or its one file. */
  readonly path: string;
  readonly base: Side;
}

/** A copy that the first release made has no record. The locked version is used instead. At worst, a change of upstream's then counts as yours. */
export function findEjected({ scope, store, warn }: SyncRun, lock: Lock): EjectedItem[] {
  const copies = KINDS.flatMap((kind) => {
    const folder = join(scope.itemsFolder, ruleOf(kind).folder);
    const names = scope.guard.mayRead(folder) ? namesIn(folder) : [];
    return names
      .filter((name) => kind !== 'skill' || isFile(join(folder, name, CLAUDE_PLUGIN_MANIFEST)))
      .map((name) => ({ kind, name, path: join(folder, name) }));
  });
  return copies.flatMap(({ kind, name, path }): EjectedItem[] => {
    try {
      const record = readEjection(scope, path);
      if (record) {
        const files = Object.entries(record.files).map(
          ([file, { text, ...rest }]) =>
            [file, { ...rest, bytes: text === undefined ? store.get(rest.sha256) : Buffer.from(text) }] as const,
        );
        return [{ ...record, path, base: new Map(files) }];
      }
      if (kind !== 'skill') return [];
      const id = idOf(
        readJsonFile(join(path, CLAUDE_PLUGIN_MANIFEST), z.object({ name: z.string().catch('') }), scope.guard).name,
        name,
      );
      return [...lock]
        .flatMap(([source, content]) => {
          const base = upstreamSide({ id, kind }, content, store);
          return base ? { source, id, kind, path, base } : [];
        })
        .slice(0, 1);
    } catch (error) {
      warn(skippedFileWarning(ejectionFile(scope, path), error));
      return [];
    }
  });
}

/** Where a file of a source lies in its item's ejected copy. A command is one file, and gets a folder like any other skill. */
export function pathInCopy(item: Pick<LockedItem, 'kind' | 'path'>, path: string): string {
  const folder = ownedFolder(item);
  return folder !== undefined ? path.slice(folder.length) : item.kind === 'skill' ? SKILL_FILE : '';
}

/** An ejected skill has a manifest of its own. */
export function belongsInCopy(kind: string, file: string): boolean {
  return kind !== 'skill' || !MANIFESTS.includes(file);
}

/** An item's files in one version of its source. Undefined where that lacks the item. */
export function upstreamSide(
  { id, kind }: Pick<LockedItem, 'id' | 'kind'>,
  { items, files }: Content,
  store: Store,
): Side | undefined {
  const item = items.find((other) => other.id === id && other.kind === kind);
  const paths = item ? filesOfItem(item, [...files.keys()].sort()) : [];
  return (
    item &&
    new Map(
      paths.flatMap((path) => {
        const [file, record] = [pathInCopy(item, path), files.get(path)];
        return record && belongsInCopy(kind, file) ? [[file, { ...record, bytes: store.get(record.sha256) }]] : [];
      }),
    )
  );
}

export function ownSide({ path, kind, base }: EjectedItem, { workspace, scope }: SyncRun): Side {
  const guard = scope.guard.withLimits(workspace.settings.limits);
  const files = isFolder(path)
    ? [...readInstalled(path, [base], guard).files].filter(
        ([file, { sha256 }]) => sha256 !== NOT_A_FILE && belongsInCopy(kind, file),
      )
    : [['', { executable: false }] as const];
  return new Map(
    files.map(([file, { executable }]) => {
      const bytes = readBytes(join(path, file), guard, 'fileBytes');
      return [file, { bytes, executable, sha256: sha256(bytes) }];
    }),
  );
}

export function differingFiles(one: Side, other: Side): string[] {
  return pathsOf(one, other)
    .filter((file) => !isSameFile(one.get(file), other.get(file)))
    .sort();
}

export function saveBase({ scope }: SyncRun, { source, id, kind, path, base }: EjectedItem): void {
  const files = [...base].map(([file, { sha256, executable, bytes }]) => [
    file,
    { sha256, executable, text: bytes && decodeText(bytes)?.text },
  ]);
  writeEjection(scope, path, { source, id, kind, files: Object.fromEntries(files) });
}

/** Merges a version of its source into a copy, and tells whether there was anything to merge. The base is saved last, so that an interrupted merge can be run again. */
export function mergeEjected(run: SyncRun, item: EjectedItem, content: Content, dryRun?: boolean): boolean {
  const { scope } = run;
  const theirs = upstreamSide(item, content, run.store);
  const files = theirs ? differingFiles(item.base, theirs) : [];
  if (!theirs || files.length === 0) return false;

  const pathOf = (file: string): string => join(item.path, file);
  const mine = ownSide(item, run);
  const { changes, conflicts } = mergeFiles(files, [item.base, mine, theirs], {
    name: item.id,
    scope,
    pathOf,
    dryRun,
  });
  if (conflicts.length > 0) throw new MergeConflict(conflicts, run.workspace.root);
  refuseCollision(item.id, new Map([...mine, ...changes]));
  if (dryRun) return true;

  const [folder, name] = [dirname(item.path), basename(item.path)];
  const replaced = [...changes.keys()].filter((file) => isEntry(pathOf(file))).map((file) => join(name, file));
  if (replaced.length > 0) run.backups.push(backUp(scope, name, folder, replaced));
  // Removals go first, since a file may take the place of a folder.
  for (const [file, version] of changes) if (!version) removeEntry(pathOf(file), scope.guard);
  for (const [file, version] of changes)
    if (version?.bytes) placeFile(run.layout, pathOf(file), version.bytes, version.executable, scope.guard);
  saveBase(run, { ...item, base: theirs });
  return true;
}

/** Warns where a copy was made from another version than this one. */
export function staleCopyWarnings(
  { store, scope, workspace }: SyncRun,
  item: EjectedItem,
  content: Content,
): Diagnostic[] {
  const theirs = upstreamSide(item, content, store);
  const problem: Problem = theirs
    ? {
        code: 'update-shadowed',
        message: `this copy wins over ${item.id}, and was made from another version`,
        hint: `See both changes with ${commandIn(scope, workspace, `diff ${quoteShell(item.id)} --offline`)}, and merge them with ${commandIn(scope, workspace, 'install --merge')}.`,
      }
    : {
        code: 'orphaned-copy',
        message: `this is a copy of ${item.id}, which ${item.source} no longer has or you no longer install`,
        hint: `Delete the copy; or to keep it as your own, delete ${pathWithin(workspace.root, ejectionFile(scope, item.path)) ?? ejectionFile(scope, item.path)}.`,
      };
  return !theirs || differingFiles(item.base, theirs).length > 0 ? [warningAt(item.path, problem)] : [];
}

/** Writes one file aside, and moves it to its place. */
export function placeFile(layout: InstallLayout, path: string, bytes: Buffer, executable: boolean, guard: Guard): void {
  const staging = join(layout.work, 'placed');
  writeFolder(staging, [{ path: 'file', executable, bytes: () => bytes }], layout.guard);
  moveEntry(join(staging, 'file'), path, guard);
}
