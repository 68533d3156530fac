import { readlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { copyEntry, moveEntry, removeEntry } from '../../fs/entries.js';
import type { Guard } from '../../fs/guard.js';
import { isEntry, isFile, isLink } from '../../fs/paths.js';
import { readBytes } from '../../fs/read-file.js';
import { ownsFolder } from '../../items/files.js';
import { portableSkillFile } from '../../items/flat-copy.js';
import type { Entry } from '../../items/item.js';
import { type Kind, ruleOf, SKILL_FILE } from '../../items/kinds.js';
import { CLAUDE_PLUGIN_MANIFEST } from '../../items/layout.js';
import type { LockedSource } from '../../sources/lock.js';
import { installedContent } from '../../sources/receipt.js';
import { printJson } from '../../util/wording.js';
import { remoteSources, remoteSpec } from '../pipeline/configured-sources.js';
import { type InstalledCopy, isInPlace, readInstalled } from '../pipeline/installed.js';
import { filesOfItem, ownedFolder } from '../pipeline/item-files.js';
import { belongsInCopy, pathInCopy, placeFile, saveBase, upstreamSide } from '../pipeline/merge/ejected.js';
import { obtainLocked } from '../pipeline/obtain.js';
import { planSource } from '../pipeline/plan.js';
import { finishSwaps } from '../pipeline/swap.js';
import { SyncRun, type SyncTarget } from '../pipeline/sync-run.js';
import { findInstalledItem, type InstalledItem } from './find-installed.js';

export interface Ejection {
  readonly id: string;
  readonly kind: Kind;
  /** The main file of the copy. */
  readonly path: string;
  /** How many edited or added files moved out with it. */
  readonly edits: number;
}

/** Copies a synced item, edits and all, to `.skills`, where it wins. The installed one is put back, so that sync can go on. */
export function eject(target: SyncTarget, name: string, options: { readonly kind?: Kind } = {}): Promise<Ejection> {
  return SyncRun.with(target, {}, async (run) => {
    await run.store.hold();
    const { settings, lock } = run.readFiles();
    const found = findInstalledItem(run, remoteSources(run, settings), lock, name, options.kind);
    const { config } = found;
    // The copy is worth making even where the original cannot be had just now: the next sync restores it.
    if (lock.has(config.name)) await obtainLocked(run, config, remoteSpec(run, config), lock).catch(() => {});

    return run.change(() => {
      finishSwaps(run);
      try {
        return moveOut(run, found, lock.get(config.name));
      } finally {
        finishSwaps(run);
      }
    });
  });
}

function moveOut(run: SyncRun, { config, item }: InstalledItem, locked: LockedSource | undefined): Ejection {
  const { layout, scope } = run;
  const installed = layout.installed(config.name);
  const folder = ownedFolder(item);
  // A command is one file, and gets a folder like any other skill.
  const ownName = folder !== undefined || item.kind === 'skill' ? item.name : posix.basename(item.path);
  const within = (path: string): string => pathInCopy(item, path);
  const [staging, kindFolder] = [join(layout.work, 'ejected'), join(scope.itemsFolder, ruleOf(item.kind).folder)];
  const [staged, destination] = [join(staging, ownName), join(kindFolder, ownName)];

  const { copy, edits } = planSource(layout, config.name, locked, locked);
  if (!copy.files.has(item.path)) {
    throw new SkillfoldError('NOT_FOUND', `${item.id} is not installed`, {
      hint: `Run ${run.command('install')} first.`,
    });
  }
  const files = filesOfItem(item, [...copy.files.keys()].sort()).filter((path) =>
    belongsInCopy(item.kind, within(path)),
  );
  for (const path of files) copyEntry(join(installed, path), join(staged, within(path)), layout.guard);
  if (item.kind === 'skill') completeSkill(run, { ...item, path: join(installed, item.path) }, staged);

  const moved = files.filter((path) => edits.includes(path));
  const isCopied = (path: string): boolean =>
    isSameEntry(join(destination, within(path)), join(staged, within(path)), scope.guard);
  // A run that was killed has left the copy, which has all the edits that are still to be taken back.
  const isResumed = moved.length > 0 && moved.every(isCopied);
  if (!isEntry(destination)) {
    const content = installedContent(layout, config.name) ?? locked;
    const id = content?.items.find(({ path }) => path === item.path)?.id ?? item.id;
    const base = (content && upstreamSide({ id, kind: item.kind }, content, run.store)) ?? new Map();
    saveBase(run, { source: config.name, id, kind: item.kind, path: destination, base });
    moveEntry(staged, destination, scope.guard);
  } else if (!isResumed) {
    throw new SkillfoldError('ALREADY_EXISTS', `${destination} already exists`, {
      hint: 'Edit that copy, or move it aside first.',
    });
  }
  putBack(run, config.name, moved, copy, locked);
  return { id: item.id, kind: item.kind, path: join(destination, within(item.path)), edits: moved.length };
}

/** As a plugin of its own, a skill keeps its id, so every manifest that names it gets the copy. */
function completeSkill({ layout, workspace }: SyncRun, skill: Entry, folder: string): void {
  const guard = layout.guard.withLimits(workspace.settings.limits);
  if (!ownsFolder(skill)) writeAtomically(join(folder, SKILL_FILE), portableSkillFile(skill, skill.name, guard), guard);
  writeAtomically(
    join(folder, CLAUDE_PLUGIN_MANIFEST),
    printJson({ name: skill.plugin, agents: [], commands: [] }),
    guard,
  );
}

/** Takes the edits back out of the installed copy. A file that has changed again since it was copied stays. */
function putBack(
  { layout, store }: SyncRun,
  name: string,
  edits: readonly string[],
  copied: InstalledCopy,
  locked: LockedSource | undefined,
): void {
  const original = (installedContent(layout, name) ?? locked)?.files;
  const now = readInstalled(layout.installed(name), [copied.files], layout.guard);
  for (const path of edits.filter((edit) => isInPlace(now.files.get(edit), copied.files.get(edit)))) {
    const [record, file] = [original?.get(path), join(layout.installed(name), path)];
    const bytes = record && store.get(record.sha256);
    if (bytes) placeFile(layout, file, bytes, record.executable, layout.guard);
    else removeEntry(file, layout.guard);
  }
}

function isSameEntry(one: string, other: string, guard: Guard): boolean {
  if (isLink(one) || isLink(other)) return isLink(one) && isLink(other) && readlinkSync(one) === readlinkSync(other);
  return isFile(one) && readBytes(one, guard, 'fileBytes').equals(readBytes(other, guard, 'fileBytes'));
}
