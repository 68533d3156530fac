import { join } from 'node:path';
import type { DiagnosticCode } from '../errors/diagnostic-codes.js';
import type { Diagnostic } from '../errors/diagnostics.js';
import { errorAt, skippedFile } from '../errors/diagnostics.js';
import { toSkillfoldError } from '../errors/skillfold-error.js';
import { isFile, namesIn } from '../fs/paths.js';
import { readExportConfig } from '../hosts/export/export.js';
import { allExportTargets } from '../hosts/host-paths.js';
import { checkAgent } from '../lint/agent-rules.js';
import { atChosenLevels, lintItems } from '../lint/lint.js';
import { openSnapshot } from '../registry/open-snapshot.js';
import type { RootOptions } from '../registry/roots.js';
import type { Snapshot } from '../registry/snapshot.js';
import type { VerifyProblem } from '../sync/commands/verify.js';
import { verify } from '../sync/commands/verify.js';
import { requireBaseline } from '../sync/pipeline/fetch-baseline.js';
import type { SyncTarget } from '../sync/pipeline/sync-run.js';
import { groupBy } from '../util/collections.js';
import { plural } from '../util/wording.js';
import { EXPORT_MARKER } from '../workspace/well-known-names.js';
import type { Workspace } from '../workspace/workspace.js';
import { writableScope } from '../workspace/workspace.js';
import { policyProblems } from './check-policy.js';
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
  outdated: 'is left from another version than the lock pins',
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
