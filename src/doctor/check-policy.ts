import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { auditEntries } from '../audit/on-disk.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { errorAt } from '../errors/diagnostics.js';
import { isWithin, toPosix } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { hostCommands, hostSkillFolders } from '../hosts/nested-host-folders.js';
import { guardOf } from '../items/access.js';
import { listItemFiles } from '../items/files.js';
import { folderOf } from '../items/item.js';
import type { Violation } from '../policy/rules.js';
import { addressViolations, itemViolations, judgesItems, revokedAmong } from '../policy/rules.js';
import { openFolders, openSnapshot } from '../registry/open-snapshot.js';
import type { RootOptions } from '../registry/roots.js';
import { sourcesIn } from '../sources/config.js';
import { isFolderSource } from '../sync/pipeline/configured-sources.js';
import { pinViolations, unreviewed } from '../sync/pipeline/enforce.js';
import { obtainEarlier } from '../sync/pipeline/obtain.js';
import type { SyncTarget } from '../sync/pipeline/sync-run.js';
import { SyncRun } from '../sync/pipeline/sync-run.js';
import { sha256 } from '../util/sha256.js';
import { resolveSetting } from '../workspace/environment.js';
import type { Workspace } from '../workspace/workspace.js';

export function policyProblems(target: SyncTarget, options: RootOptions): Promise<Diagnostic[]> {
  return SyncRun.with(target, {}, async (run) => {
    const { policies, scope, workspace } = run;
    const { settings, lock } = run.readFiles();
    const at =
      (place: string) =>
      ({ message, line, path = '' }: Violation): Diagnostic =>
        errorAt(isAbsolute(path) ? resolve(path) : place, {
          code: 'policy',
          message,
          line,
          hint: 'Leave it out, take another version, or ask the owner of the policy.',
        });
    const found: Diagnostic[] = [];
    for (const config of sourcesIn(settings)) {
      const locked = lock.get(config.name);
      if (locked && policies.some(({ review }) => review)) await obtainEarlier(run, config, lock, true);
      const violations = locked
        ? [...pinViolations(run, config, locked), ...unreviewed(run, locked)]
        : addressViolations(config.from, policies, scope, workspace);
      if (config.signedBy && isFolderSource(run, config))
        violations.push({ message: `${config.name} has signedBy, but a folder has no signature to check` });

      found.push(...violations.map(at(locked ? scope.lockFile : scope.settingsFile)));
    }
    // `policy.sources` also applies to `paths:` outside the project.
    const outside = (settings.paths ?? [])
      .map((path) => resolveSetting(scope.folder, path, workspace.home))
      .filter((path) => !isWithin(scope.folder, path));
    const others = [
      ...outside.flatMap((path) => addressViolations(path, policies, scope, workspace)),
      ...(policies.length > 0 ? await violationsOnDisk(run, options) : []),
    ];
    return [...found, ...others.map(at(scope.settingsFile))];
  });
}

/** A host loads what is in its folder, whether or not Skillfold reads that folder, and whatever is shadowed or disabled. */
async function violationsOnDisk({ workspace, policies }: SyncRun, options: RootOptions): Promise<Violation[]> {
  const snapshots = [
    (await openSnapshot(workspace, options)).withWithheld(),
    await openFolders(workspace, hostSkillFolders(workspace)),
  ];
  const entries = [
    ...new Map(
      [...snapshots.flatMap((snapshot) => snapshot.allEntries()), ...hostCommands(workspace)]
        .filter(({ tier }) => tier === 'project')
        .reverse()
        .map((entry) => [entry.path, entry]),
    ).values(),
  ].reverse();
  const ownPaths = new Set(
    entries
      .filter(({ path, source }) => source === null && isProjectsOwn(path, workspace))
      .map(({ path }) => toPosix(path)),
  );
  // What the project has written itself needs no licence from anyone.
  const forOwn = policies.map((policy) => ({ ...policy, licenses: undefined }));
  const digests = (
    policies.some(({ revoked }) => revoked) ? entries.filter(({ installFolder }) => installFolder === null) : []
  ).flatMap((entry) => {
    const guard = guardOf(entry, workspace.guard);
    const files = [entry.path, ...listItemFiles(entry, guard).files.map((file) => join(folderOf(entry), file))];
    return files.map((file) => [file, sha256(readBytes(file, guard, 'fileBytes'))] as const);
  });
  return [
    ...(judgesItems(policies) ? auditEntries(entries, workspace) : []).flatMap((item) =>
      itemViolations(item, ownPaths.has(item.path) ? forOwn : policies),
    ),
    ...revokedAmong(digests, policies),
    // A host may load what is past our limits, and a project can set those.
    ...(judgesItems(policies) ? snapshots.flatMap(({ diagnostics }) => diagnostics) : [])
      .filter(({ code, path }) => code === 'limit-exceeded' && isWithin(workspace.root, path ?? ''))
      .map(({ path, message }) => ({ path, message: `cannot be held to the policy: ${message}` })),
  ];
}

function isProjectsOwn(path: string, { root }: Workspace): boolean {
  const folders = relative(root, path).split(sep);
  return folders.includes('.skills') && !folders.includes('node_modules');
}
