import { isAbsolute, join, resolve, sep } from 'node:path';
import { auditEntries } from '../audit/on-disk.js';
import type { DiagnosticCode } from '../errors/diagnostic-codes.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { errorAt, skippedFile } from '../errors/diagnostics.js';
import { toSkillfoldError } from '../errors/skillfold-error.js';
import { isFile, isWithin, namesIn, toPosix } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { readExportConfig } from '../hosts/export/export.js';
import { allExportTargets } from '../hosts/host-paths.js';
import { hostCommands, hostSkillFolders } from '../hosts/project-folders.js';
import { guardOf } from '../items/access.js';
import { listItemFiles } from '../items/files.js';
import { folderOf } from '../items/item.js';
import { checkAgent } from '../lint/agent-rules.js';
import { atChosenLevels, lintItems } from '../lint/lint.js';
import type { Violation } from '../policy/rules.js';
import { addressViolations, itemViolations, judgesItems, revokedAmong } from '../policy/rules.js';
import type { RootOptions } from '../registry/roots.js';
import type { Snapshot } from '../registry/snapshot.js';
import { openFolders, openSnapshot } from '../registry/snapshot.js';
import { sourcesIn } from '../sources/config.js';
import { allEntries } from '../sync/commands/audit.js';
import type { VerifyProblem } from '../sync/commands/verify.js';
import { verify } from '../sync/commands/verify.js';
import { pinViolations, unreviewed } from '../sync/pipeline/enforce.js';
import { requireBaseline } from '../sync/pipeline/fetch-baseline.js';
import { obtainEarlier } from '../sync/pipeline/obtain.js';
import type { SyncTarget } from '../sync/pipeline/sync-run.js';
import { SyncRun } from '../sync/pipeline/sync-run.js';
import { groupBy } from '../util/collections.js';
import { sha256 } from '../util/sha256.js';
import { plural } from '../util/wording.js';
import { resolveSetting } from '../workspace/environment.js';
import { EXPORT_MARKER } from '../workspace/host-table.js';
import type { Workspace } from '../workspace/workspace.js';
import { writableScope } from '../workspace/workspace.js';
import { staleCopies } from './hosts.js';

export interface ProjectCheck {
  /** No diagnostic is an error. */
  readonly ok: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

const PROBLEMS: Readonly<Record<VerifyProblem['problem'], string>> = {
  modified: 'differs from what the lock pins',
  added: 'is not in the lock',
  missing: 'is not installed',
  outdated: 'is of another version than the lock pins',
  unlocked: 'does not match registry.yaml',
};
/** `verify` says these in more detail. */
const VERIFIED: readonly DiagnosticCode[] = ['install-outdated', 'lock-outdated', 'invalid-lock'];

/** All that CI should hold a project to. It makes no request, and changes nothing. A part that fails costs no other. */
export async function check(workspace: Workspace, options: RootOptions = {}): Promise<ProjectCheck> {
  const scope = writableScope(workspace, false);
  const snapshot = await openSnapshot(workspace, options);
  const parts: (() => Promise<readonly Diagnostic[]>)[] = [
    async () => {
      requireBaseline(scope.settings, scope);
      return [];
    },
    () => lockProblems({ workspace, scope }),
    () => policyProblems({ workspace, scope }, options),
    async () => (await lintItems(workspace, options)).diagnostics.filter(({ code }) => !VERIFIED.includes(code)),
    () => unresolvedManifests(snapshot),
    async () =>
      [...(await staleCopies(workspace, scope)), ...strayCopies(workspace)].map((found) => ({
        ...found,
        severity: 'error',
      })),
  ];
  const found: Diagnostic[] = [];
  for (const part of parts)
    found.push(
      ...(await part().catch((error) => [skippedFile(toSkillfoldError(error).path ?? scope.lockFile, error)])),
    );
  const diagnostics = [...new Map(found.map((one) => [[one.path, one.line, one.message].join(), one])).values()];
  return { ok: diagnostics.every(({ severity }) => severity !== 'error'), diagnostics };
}

async function lockProblems(target: SyncTarget): Promise<Diagnostic[]> {
  const { problems } = await verify(target);
  // A source that was never installed is one problem.
  return [
    ...groupBy(problems, ({ source, problem, path }) => `${source} ${problem === 'missing' ? '' : path}`).values(),
  ].map((group) => {
    const [{ source, problem, path }] = group as [VerifyProblem];
    const more =
      group.length > 1
        ? `, nor ${group.length > 2 ? 'are' : 'is'} ${plural(group.length - 1, 'other file')} of ${source}`
        : '';
    const isEdit = problem === 'modified' || problem === 'added';
    return errorAt(
      path,
      problem === 'unlocked'
        ? {
            code: 'lock-outdated',
            message: `${PROBLEMS[problem]} for ${source}`,
            hint: `Run \`skillfold sync ${source}\`.`,
          }
        : {
            code: isEdit ? 'local-edits' : 'install-outdated',
            message: PROBLEMS[problem] + more,
            hint: isEdit ? 'Eject the item, or run `skillfold install --force`.' : 'Run `skillfold install` first.',
          },
    );
  });
}

function policyProblems(target: SyncTarget, options: RootOptions): Promise<Diagnostic[]> {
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
      found.push(...violations.map(at(locked ? scope.lockFile : scope.settingsFile)));
    }
    // A folder outside the project is a source by another name.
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
      [...snapshots.flatMap(allEntries), ...hostCommands(workspace)]
        .filter(({ tier }) => tier === 'project')
        .reverse()
        .map((entry) => [entry.path, entry]),
    ).values(),
  ].reverse();
  const ownPaths = new Set(
    entries
      .filter(
        ({ path, source }) =>
          source === null && path.split(sep).includes('.skills') && !path.split(sep).includes('node_modules'),
      )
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

/** Lint has checked the project's own agents. */
async function unresolvedManifests(snapshot: Snapshot): Promise<Diagnostic[]> {
  const synced = snapshot.winners('agent').filter(({ tier, source }) => tier === 'project' && source !== null);
  const found = await Promise.all(
    synced.map((agent) => checkAgent(snapshot, agent).catch((error) => [skippedFile(agent.path, error)])),
  );
  return atChosenLevels(
    found.flat().filter(({ severity }) => severity === 'error'),
    snapshot.workspace,
  );
}

/** A scan passes over a folder with a copy's marker, so one that no export accounts for would escape all of this. */
function strayCopies(workspace: Workspace): Diagnostic[] {
  return allExportTargets(workspace, 'project')
    .filter((target) => !readExportConfig(target, workspace))
    .flatMap(({ skillsFolder }) =>
      namesIn(skillsFolder)
        .map((name) => join(skillsFolder, name, EXPORT_MARKER))
        .filter(isFile)
        .map((path) =>
          errorAt(path, {
            code: 'stale-copy',
            message: 'marks a copy that no export has asked for',
            hint: 'Delete this file, or the whole copy.',
          }),
        ),
    );
}
