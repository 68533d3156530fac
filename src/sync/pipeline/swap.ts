import {
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../fs/atomic-write.js';
import type { InstallLayout } from '../../sources/install-layout.js';
import type { Content } from '../../sources/lock.js';
import { writeReceipt } from '../../sources/receipt.js';
import { isInPlace } from './installed.js';
import type { Plan } from './plan.js';
import type { SyncRun } from './sync-run.js';

// Everything here runs under the mutex, and may be killed between any two lines.

/** Makes a source's folder what the plan says, as a whole or not at all. */
export function applyPlan(run: SyncRun, plan: Plan): void {
  const { layout, store } = run;
  const { name, target, previous } = plan;
  if (plan.needsSwap) {
    try {
      if (target) {
        stage(run, plan, target);
        writeReceipt(layout.receipt(name), { installed: previous, incoming: target });
      }
      swap(layout, plan);
    } finally {
      finishSwaps(layout);
    }
    // A rollback will want what was just replaced.
    for (const [path, { sha256 }] of previous.files)
      if (target?.files.get(path)?.sha256 !== sha256) store.touch(sha256);
  }
  if (target) writeReceipt(layout.receipt(name), { installed: target });
  else rmSync(layout.receipt(name), { force: true });
}

/** Completes a swap that stopped between its renames, and clears away the rest. */
export function finishSwaps(layout: InstallLayout): void {
  const waiting = layout.next('');
  for (const name of existsSync(waiting) ? readdirSync(waiting) : []) {
    if (!existsSync(layout.installed(name))) renameSync(layout.next(name), layout.installed(name));
  }
  // Readers fall back on the next copy, so none may see it half deleted.
  if (existsSync(waiting)) renameSync(waiting, join(layout.work, `stale-${Date.now()}`));
  rmSync(layout.work, { recursive: true, force: true, maxRetries: 3 });
  for (const name of existsSync(layout.receipts) ? readdirSync(layout.receipts) : []) {
    if (name.endsWith('.tmp')) rmSync(join(layout.receipts, name), { force: true });
  }
}

/** Copies the edited files aside before `--force` replaces them. Gives the folder. */
export function backUpEdits({ scope, layout }: SyncRun, { name, edits }: Pick<Plan, 'name' | 'edits'>): string {
  const backups = join(scope.itemsFolder, 'backups');
  const folder = join(backups, `${name}-${new Date().toISOString().replace(/[:.]/g, '-')}`);
  writeAtomically(join(backups, '.gitignore'), '*\n');
  for (const path of edits) cpSync(join(layout.readable(name), path), join(folder, path), { verbatimSymlinks: true });
  return folder;
}

function stage({ layout, store }: SyncRun, { name, copy }: Plan, { files }: Content): void {
  const staging = join(layout.work, 'staging');
  const made = new Set<string>();
  mkdirSync(staging, { recursive: true });
  for (const [path, file] of files) {
    const destination = join(staging, path);
    if (!made.has(dirname(destination))) mkdirSync(dirname(destination), { recursive: true });
    made.add(dirname(destination));
    if (isInPlace(copy.files.get(path), file) && tryLink(join(layout.installed(name), path), destination)) continue;
    writeFileSync(destination, store.require(file.sha256), { mode: file.executable ? 0o777 : 0o666, flag: 'wx' });
  }
}

/** An unchanged file stays the same file, with its times, where the file system has hard links. */
function tryLink(existing: string, path: string): boolean {
  try {
    linkSync(existing, path);
    return true;
  } catch {
    return false;
  }
}

function swap(layout: InstallLayout, { name, target, copy }: Plan): void {
  const [installed, next, old] = [layout.installed(name), layout.next(name), join(layout.work, 'old')];
  mkdirSync(dirname(next), { recursive: true });
  if (target) renameSync(join(layout.work, 'staging'), next);
  if (copy.exists) renameSync(installed, old);
  if (!target) return;
  renameSync(next, installed);
  for (const path of copy.generated) {
    const [from, to] = [join(old, path), join(installed, path)];
    if (existsSync(from) && existsSync(dirname(to)) && !existsSync(to)) renameSync(from, to);
  }
}

const HEADER = '# Written by Skillfold, which follows `vendor:` in registry.yaml.\n';

/** The files that tell git how to treat the installed copies and are not yet right, each with a way to write it. */
export function outdatedGitFiles({ folder }: InstallLayout, vendor = false): (() => void)[] {
  // Converted line ends would no longer match the lock.
  const wanted = vendor ? { '.gitignore': '/.work/\n', '.gitattributes': '* -text\n' } : { '.gitignore': '*\n' };
  return Object.entries(wanted)
    .map(([name, rules]) => ({ path: join(folder, name), content: HEADER + rules }))
    .filter(({ path, content }) => !existsSync(path) || readFileSync(path, 'utf8') !== content)
    .map(
      ({ path, content }) =>
        () =>
          writeAtomically(path, content),
    );
}
