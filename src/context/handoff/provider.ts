import { relative } from 'node:path';
import { SkillfoldError } from '../../core/errors.js';
import { isFile, toPosix } from '../../core/paths.js';
import { countTokens } from '../../core/tokens.js';
import { paragraphs } from '../../core/wording.js';
import type { Workspace } from '../../project/workspace.js';
import type { ContextFile, Provider } from '../provider.js';
import { check, describeNeeds } from './check.js';
import { phaseFilesCalled, readFile, readSummary } from './read.js';
import { RunFolder } from './run-folder.js';
import { statusOf } from './status.js';
import { describeStatus } from './status-text.js';

export interface HandoffRequest {
  readonly run: string;
  readonly needs: readonly string[];
}

/** An agent must not start without what it needs, so this is the one failure of a provider that counts. */
export function requireNeeds(workspace: Workspace, { run, needs }: HandoffRequest): void {
  const problems = needs.length > 0 ? check(new RunFolder(workspace, run), needs).problems : [];
  if (problems.length === 0) return;
  throw new SkillfoldError('UNMET_NEEDS', `the hand-off ${run} is not ready:\n${describeNeeds(problems)}`, {
    hint: 'Have the earlier agents record these first, with `skillfold handoff write` or `skillfold handoff gate`.',
    candidates: problems.map(({ name }) => name),
  });
}

/** The run's state and summary, and the content of what is needed. */
export const provideHandoff: Provider<HandoffRequest> = async (workspace, { run: name, needs }) => {
  const run = new RunFolder(workspace, name);
  const status = statusOf(run);
  const needed = needs.flatMap((need) => [run.normalize(need), ...phaseFilesCalled(run, need).map(({ file }) => file)]);
  const isNeeded = (file: string): boolean => needed.some((need) => file === need || file.startsWith(`${need}/`));
  const names = new Set([...needed, ...status.phases.flatMap(({ files }) => files), ...status.notes]);
  const files = [...names].flatMap((file): ContextFile[] => {
    try {
      const path = run.pathOf(
        phaseFilesCalled(run, file).find((phase) => phase.file === file)?.detail ?? run.locate(file) ?? file,
      );
      if (!isFile(path)) return [];
      const text = readFile(run, file);
      return [
        {
          path: toPosix(relative(workspace.root, path)),
          tokens: countTokens(text),
          text: isNeeded(file) ? text : null,
        },
      ];
    } catch (error) {
      // The status names what is corrupt.
      if (error instanceof SkillfoldError) return [];
      throw error;
    }
  });
  return {
    overview: paragraphs([describeStatus(status, { withNotes: false }), readSummary(run)]),
    files,
    diagnostics: status.diagnostics,
  };
};
