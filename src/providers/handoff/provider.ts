import { relative } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { isFile, toPosix } from '../../fs/paths.js';
import { countTokens } from '../../text/tokens/count.js';
import { pacer } from '../../util/deadline.js';
import { paragraphs } from '../../util/wording.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ProvidedFile, Provider } from '../provider.js';
import { check, describeNeeds } from './check.js';
import { contentPathOf, phaseFilesCalled, readFile, readSummary } from './read.js';
import { RunFolder } from './run-folder.js';
import { statusOf } from './status.js';
import { describeStatus } from './status-text.js';

export interface HandoffRequest {
  readonly run: string;
  readonly needs: readonly string[];
}

/** An agent must not start without its inputs, so this is the only provider failure that stops an activation. */
export function requireNeeds(workspace: Workspace, { run, needs }: HandoffRequest): void {
  const problems = needs.length > 0 ? check(new RunFolder(workspace, run), needs).problems : [];
  if (problems.length === 0) return;
  throw new SkillfoldError('UNMET_NEEDS', `the hand-off ${run} is not ready:\n${describeNeeds(problems)}`, {
    hint: 'Have the earlier agents record these first, with `skillfold handoff write` or `skillfold handoff gate`.',
    candidates: problems.map(({ name }) => name),
  });
}

/** The run's state and summary, and the content of what is needed. */
export const provideHandoff: Provider<HandoffRequest> = async (workspace, { run: name, needs }, signal) => {
  const run = new RunFolder(workspace, name);

  const status = statusOf(run);
  const needed = needs.flatMap((need) => [run.normalize(need), ...phaseFilesCalled(run, need).map(({ file }) => file)]);
  const files: ProvidedFile[] = [];
  const pace = pacer();
  const meter = workspace.guard.metered(run.path, 'fileBytes');
  for (const file of new Set([...needed, ...status.phases.flatMap((phase) => phase.files), ...status.notes])) {
    await pace();
    signal?.throwIfAborted();
    const found = offer(workspace, run, file);
    const isNeeded = needed.some((need) => file === need || file.startsWith(`${need}/`));
    if (isNeeded) meter.charge(found?.text?.length ?? 0);
    if (found) files.push(isNeeded ? found : { ...found, text: null });
  }
  return {
    overview: paragraphs([describeStatus(status, { withNotes: false }), readSummary(run)]),
    files,
    diagnostics: status.diagnostics,
  };
};

/** Returns undefined for a need that is not a file, and for a corrupt file, which the status already reports. */
function offer({ root }: Workspace, run: RunFolder, file: string): ProvidedFile | undefined {
  try {
    const path = run.pathOf(contentPathOf(run, file));
    if (!isFile(path)) return undefined;
    const text = readFile(run, file);
    return { path: toPosix(relative(root, path)), tokens: countTokens(text), text };
  } catch (error) {
    if (error instanceof SkillfoldError) return undefined;
    throw error;
  }
}
