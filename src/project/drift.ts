import { existsSync } from 'node:fs';
import { type Diagnostic, skippedFile, warningAt } from '../core/diagnostics.js';
import type { Witness } from '../core/evidence.js';
import { listSome } from '../core/wording.js';
import { isSameContent, isSameSpec, type Lock, readLock } from './lock.js';
import { readReceipt } from './receipt.js';
import type { Scope } from './scopes.js';
import { InstallLayout, type SourceConfig } from './sources.js';

/** The remote sources that the lock does not pin as registry.yaml specifies them. */
export function unlockedSources(remotes: readonly SourceConfig[], lock: Lock): string[] {
  const isLocked = (source: SourceConfig): boolean => isSameSpec(source, lock.get(source.name) ?? { from: '' });
  return remotes.filter((source) => !isLocked(source)).map(({ name }) => name);
}

/** Warns where registry.yaml, the lock and the installed copies have come apart, as after a `git pull`. */
export function findDrift(scope: Scope, remotes: readonly SourceConfig[], witness: Witness): Diagnostic[] {
  const layout = new InstallLayout(scope);
  for (const path of [scope.lockFile, layout.folder, ...remotes.map(({ name }) => layout.receipt(name))])
    witness.observe(path);
  let lock: Lock;
  try {
    lock = readLock(scope.lockFile);
  } catch (error) {
    return [skippedFile(scope.lockFile, error)];
  }

  const unlocked = unlockedSources(remotes, lock);
  const isInstalled = (name: string): boolean => {
    const receipt = readReceipt(layout.receipt(name));
    return (
      existsSync(layout.installed(name)) && !receipt?.incoming && isSameContent(receipt?.installed, lock.get(name))
    );
  };
  const behind = remotes.map(({ name }) => name).filter((name) => !unlocked.includes(name) && !isInstalled(name));
  const warn = (code: string, names: readonly string[], problem: string, command: string): Diagnostic[] => {
    const hint = `Run \`skillfold ${command}${scope.tier === 'user' ? ' --user' : ''}\`.`;
    return names.length > 0
      ? [warningAt(scope.lockFile, { code, message: `${problem} ${listSome(names, 5)}`, hint })]
      : [];
  };
  return [
    ...warn('lock-outdated', unlocked, 'does not match registry.yaml for', `sync ${unlocked.join(' ')}`),
    ...warn('install-outdated', behind, 'differs from what is installed for', 'install'),
  ];
}
