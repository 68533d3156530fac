import { basename, join } from 'node:path';
import { type Diagnostic, errorAt, warningAt } from '../errors/diagnostics.js';
import { didYouMean, suggester } from '../errors/near-names.js';
import { readText } from '../fs/read-file.js';
import { listItemFiles } from '../items/files.js';
import type { Entry } from '../items/item.js';
import { folderOf } from '../items/item.js';
import { findStepFiles } from '../items/step-files.js';
import { NameResolver, unresolvedAt } from '../registry/resolve-names.js';
import type { Snapshot } from '../registry/snapshot.js';
import { findInvisible } from '../text/invisible.js';
import { countTokens } from '../text/tokens/count.js';
import { unique } from '../util/collections.js';
import { formatCount, plural } from '../util/wording.js';
import { allSteps, type Sequence, type Step, type Workflow } from '../workflows/definition.js';
import { linksOf, mentionsIn } from '../workflows/formats/step-links.js';
import { brokenOutcomes } from '../workflows/outcomes.js';
import { readWorkflow } from '../workflows/read-workflow.js';
import { duplicateNumbers } from '../workflows/run-warnings.js';
import { invisibleTextIn } from './invisible-text.js';

const STEP_TOKENS = { least: 1000, most: 2500 } as const;

export function checkWorkflow(snapshot: Snapshot, entry: Entry): Diagnostic[] {
  const guard = snapshot.guardOf(entry);
  const workflow = readWorkflow(entry, snapshot.workspace);
  const steps = allSteps(workflow).filter(({ failure }) => !failure);
  const files = findStepFiles(entry.path).map(({ name }) => name);
  const texts = new Map([entry, ...steps].map(({ path }) => [path, '']));
  for (const path of texts.keys()) texts.set(path, readText(path, guard).text);
  const otherFiles = listItemFiles(entry, guard)
    .files.map((file) => join(folderOf(entry), file))
    .filter((path) => !texts.has(path));
  return [
    ...workflow.diagnostics,
    ...workflow.sequences.flatMap(duplicateNumbers),
    ...steps.flatMap(checkSize),
    ...steps.flatMap((step) => checkNames(snapshot, workflow, step)),
    ...workflow.sequences.flatMap(checkDirection),
    ...workflow.sequences.flatMap((sequence) => sequence.steps.flatMap((step) => brokenOutcomes(sequence, step))),
    ...otherFiles.flatMap((path) => invisibleTextIn(path, guard)),
    ...[...texts].flatMap(([path, text]) => [
      ...findInvisible(text).map((found) => errorAt(path, found)),
      ...(files.length > 0 ? checkTargets(path, text, steps, files) : []),
    ]),
  ];
}

/** Short steps are the point of the YAML forms, so only a step with a file of its own can be too small. */
function checkSize({ id, path, line, body }: Step): Diagnostic[] {
  const tokens = countTokens(body);
  const isLarge = tokens > STEP_TOKENS.most;
  if (!isLarge && (tokens >= STEP_TOKENS.least || id !== basename(path))) return [];
  const range = `${formatCount(STEP_TOKENS.least)} to ${formatCount(STEP_TOKENS.most)}`;
  return [
    warningAt(path, {
      code: isLarge ? 'step-too-large' : 'step-too-small',
      message: `${id === basename(path) ? 'this step' : `step ${id}`} takes ${plural(tokens, 'token')}, outside the advised ${range}`,
      hint: isLarge ? 'Split it in two.' : 'Check that it can be followed alone, or join it with a neighbour.',
      line,
    }),
  ];
}

function checkNames(snapshot: Snapshot, { plugin }: Workflow, { path, line, skills, controls }: Step): Diagnostic[] {
  const resolver = new NameResolver(snapshot, plugin);
  resolver.skills(skills);
  if (controls.agent) resolver.resolveAll('agent', [controls.agent], true);
  return resolver.unresolved.map((problem) => unresolvedAt(path, line, problem));
}

/** Step files that a file names, in its frontmatter or its text, and that the workflow does not have. */
function checkTargets(path: string, text: string, steps: readonly Step[], files: readonly string[]): Diagnostic[] {
  const linked = steps
    .filter((step) => step.path === path)
    .flatMap(linksOf)
    .filter(({ key }) => /^(?:next|alt|continue)/i.test(key));
  const named = [...linked.map(({ file }) => file), ...mentionsIn(text).filter((file) => /\d/.test(file))];
  const lines = text.split('\n');
  const suggest = suggester(() => files);
  return unique(named)
    .filter((file) => !files.includes(file))
    .map((file) =>
      warningAt(path, {
        code: 'broken-step-link',
        message: `${file} is not a step of this workflow`,
        hint: didYouMean(suggest(file), 'Add that step, or correct the name.'),
        line: lines.findIndex((line) => line.includes(file)) + 1 || 1,
      }),
    );
}

function checkDirection({ steps }: Sequence): Diagnostic[] {
  return steps.flatMap((step, index) =>
    linksOf(step)
      .filter(({ key, file }) => key === 'nextStepFile' && steps.slice(0, index + 1).some(({ id }) => id === file))
      .map(({ file }) =>
        warningAt(step.path, {
          code: 'broken-step-link',
          message: `nextStepFile leads back to ${file}, so the order of the file names is used`,
          hint: 'Point it to a later step, or remove it.',
        }),
      ),
  );
}
