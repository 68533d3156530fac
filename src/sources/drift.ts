import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { StampRecorder } from '../cache/stamps.js';
import type { DiagnosticCode } from '../errors/diagnostic-codes.js';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import { listSome } from '../util/wording.js';
import { commandIn } from '../workspace/scope-commands.js';
import type { Scope } from '../workspace/scopes.js';
import type { Workspace } from '../workspace/workspace.js';
import type { SourceConfig } from './config.js';
import { InstallLayout } from './install-layout.js';
import { isSameContent, isSameSpec, type Lock, readLock } from './lock.js';
import { readReceipt } from './receipt.js';

/** The remote sources that the lock does not pin as registry.yaml specifies them. */
export function unlockedSources(remotes: readonly SourceConfig[], lock: Lock): string[] {
  const isLocked = (source: SourceConfig): boolean => isSameSpec(source, lock.get(source.name) ?? { from: '' });
  return remotes.filter((source) => !isLocked(source)).map(({ name }) => name);
}

/** Warns where registry.yaml, the lock and the installed copies have come apart, as after a `git pull`. */
export function findDrift(
  scope: Scope,
  workspace: Workspace,
  remotes: readonly SourceConfig[],
  recorder: StampRecorder,
): { diagnostics: Diagnostic[]; withdrawn: string[] } {
  const layout = new InstallLayout(scope);
  for (const path of [scope.lockFile, layout.folder, ...remotes.map(({ name }) => layout.receipt(name))])
    recorder.observe(path);
  let lock: Lock;
  try {
    lock = readLock(scope.lockFile, scope.guard);
  } catch (error) {
    return { diagnostics: [skippedFile(scope.lockFile, error)], withdrawn: [] };
  }

  const unlocked = unlockedSources(remotes, lock);
  const isInstalled = (name: string): boolean => {
    const receipt = readReceipt(layout.receipt(name), layout.guard);
    return (
      existsSync(layout.installed(name)) && !receipt?.incoming && isSameContent(receipt?.installed, lock.get(name))
    );
  };
  const behind = remotes.map(({ name }) => name).filter((name) => !unlocked.includes(name) && !isInstalled(name));
  const warn = (code: DiagnosticCode, names: readonly string[], problem: string, command: string): Diagnostic[] => {
    const hint = `Run ${commandIn(scope, workspace, command)}.`;
    return names.length > 0
      ? [warningAt(scope.lockFile, { code, message: `${problem} ${listSome(names, 5)}`, hint })]
      : [];
  };
  const withdrawn = (existsSync(scope.lockFile) ? [...unlocked, ...behind] : []).flatMap((name) => {
    const held = new Set(lock.get(name)?.items.map(({ kind, id }) => `${kind} ${id}`));
    const installed = readReceipt(layout.receipt(name), layout.guard)?.installed.items ?? [];
    return installed
      .filter(({ kind, id }) => !held.has(`${kind} ${id}`))
      .map(({ path }) => join(layout.installed(name), path));
  });
  const diagnostics = [
    ...warn('lock-outdated', unlocked, 'does not match registry.yaml for', `sync ${unlocked.join(' ')}`),
    ...warn('install-outdated', behind, 'differs from what is installed for', 'install'),
  ];
  return { diagnostics, withdrawn };
}
