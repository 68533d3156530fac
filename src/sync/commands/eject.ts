import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { withMutex } from '../../fs/mutex.js';
import { portableSkillFile } from '../../items/flat-copy.js';
import { type Kind, ruleOf, SKILL_FILE } from '../../items/kinds.js';
import { CLAUDE_PLUGIN_MANIFEST, MANIFESTS } from '../../items/layout.js';
import { readReceipt } from '../../sources/receipt.js';
import { printJson } from '../../util/wording.js';
import { remoteSources, remoteSpec } from '../pipeline/goals.js';
import { filesOfItem, ownedFolder } from '../pipeline/item-files.js';
import { obtainLocked } from '../pipeline/obtain.js';
import { pathsOf, planSource } from '../pipeline/plan.js';
import { finishSwaps } from '../pipeline/swap.js';
import { SyncRun, type SyncTarget } from '../pipeline/sync-run.js';
import { findInstalledItem } from './find-installed.js';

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
    const { layout, scope, store } = run;
    const { settings, lock } = run.readFiles();
    const { config, item } = findInstalledItem(run, remoteSources(run, settings), lock, name, options.kind);
    // The copy is worth making even where the original cannot be had just now: the next sync restores it.
    if (lock.has(config.name)) await obtainLocked(run, config, remoteSpec(run, config), lock).catch(() => {});

    return withMutex(scope.lockFile, () => {
      finishSwaps(layout);
      const installed = layout.installed(config.name);
      const folder = ownedFolder(item);
      // A command is one file, and gets a folder like any other skill.
      const getsFolder = folder !== undefined || item.kind === 'skill';
      const destination = join(
        scope.itemsFolder,
        ruleOf(item.kind).folder,
        getsFolder ? item.name : posix.basename(item.path),
      );
      if (existsSync(destination)) {
        throw new SkillfoldError('ALREADY_EXISTS', `${destination} already exists`, {
          hint: 'Edit that copy, or move it aside first.',
        });
      }
      const locked = lock.get(config.name);
      const { copy, edits } = planSource(layout, config.name, locked, locked);
      if (!copy.files.has(item.path))
        throw new SkillfoldError('NOT_FOUND', `${item.id} is not installed`, {
          hint: 'Run `skillfold install` first.',
        });

      const staging = join(layout.work, 'ejected');
      const within = (path: string): string =>
        folder === undefined ? (getsFolder ? SKILL_FILE : '') : path.slice(folder.length);
      for (const path of filesOfItem(item, [...copy.files.keys()].sort())) {
        const isManifest = item.kind === 'skill' && MANIFESTS.includes(within(path));
        if (!isManifest) cpSync(join(installed, path), join(staging, within(path)), { verbatimSymlinks: true });
      }
      if (getsFolder && folder === undefined) {
        const original = { ...item, path: join(installed, item.path) };
        writeAtomically(
          join(staging, SKILL_FILE),
          portableSkillFile(original, item.name, run.workspace.settings.limits),
        );
      }
      // As a plugin of its own, a skill keeps its id, so every manifest that names it gets the copy.
      const manifest = { name: item.plugin, agents: [], commands: [] };
      if (item.kind === 'skill') writeAtomically(join(staging, CLAUDE_PLUGIN_MANIFEST), printJson(manifest));
      mkdirSync(dirname(destination), { recursive: true });
      renameSync(staging, destination);
      finishSwaps(layout);

      const original = (readReceipt(layout.receipt(config.name))?.installed ?? locked)?.files;
      const moved = filesOfItem(item, pathsOf(copy.files).sort()).filter((path) => edits.includes(path));
      for (const path of moved) {
        const bytes = store.get(original?.get(path)?.sha256 ?? '');
        if (bytes && copy.files.get(path)?.sha256 !== '') writeAtomically(join(installed, path), bytes);
        else rmSync(join(installed, path));
      }
      return { id: item.id, kind: item.kind, path: join(destination, within(item.path)), edits: moved.length };
    });
  });
}
