import { basename } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { type Diagnostic, skippedFile } from '../../core/diagnostics.js';
import { fileError } from '../../core/errors.js';
import { readDocument } from '../../core/frontmatter/read.js';
import type { Limits } from '../../core/limits.js';
import { findHeadings, trimBlankLines } from '../../core/markdown.js';
import { readDeclaredNames } from '../../registry/skill-lists.js';
import { findStepFiles, type StepFile } from '../../registry/step-files.js';
import { isSkillFile } from '../../registry/walk.js';
import { type Definition, inlineStep, type Sequence, type Step, straightSequence } from '../definition.js';
import { orderSteps } from './step-order.js';
import { splitAtStepTags } from './step-tags.js';

/** A Markdown entry file, or a SKILL.md, with the step files around it. Without any, its own text holds the steps. */
export function readMarkdownWorkflow(path: string, limits: Limits): Definition {
  const document = readDocument(path, limits, { firstLineOnly: !isSkillFile(basename(path)) });
  const { data: values, body, bodyLine } = document;
  const diagnostics = [...document.diagnostics];
  const files = findStepFiles(path);
  if (files.length === 0) {
    const tagged = splitAtStepTags(body, path, bodyLine);
    if (tagged.steps.length === 0) {
      throw fileError('INVALID_FILE', 'is empty, and has no step files', { path, hint: 'Add steps/step-01-NAME.md.' });
    }
    const skills = readDeclaredNames(path, document.fields);
    const steps = tagged.steps.map((step) => ({ ...step, skills }));
    return {
      ...tagged,
      values,
      sequences: [straightSequence(steps)],
      diagnostics: [...diagnostics, ...tagged.diagnostics],
    };
  }

  const sequences = [...groupIntoSets(files)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, members]) =>
      orderSteps(
        name,
        members.map((file) => readStep(file, limits, diagnostics)),
      ),
    )
    .filter(({ steps }) => steps.length > 0);
  // Several entry files may share one folder, each with a set of its own.
  const named = sequences.filter((sequence) => isNamedIn(`${Object.values(values).join(' ')}\n${body}`, sequence));
  return { instructions: trimBlankLines(body), values, sequences: named.length > 0 ? named : sequences, diagnostics };
}

/** By folder, and by mode as well where one folder has a first step for each of several. */
function groupIntoSets(files: readonly StepFile[]): Map<string, StepFile[]> {
  const folders = groupBy(files, ({ folder }) => folder);
  return groupBy(files, ({ folder, mode }) => {
    const others = folders.get(folder) ?? [];
    const isRival = (other: StepFile): boolean => other.mode !== mode && other.number === others[0]?.number;
    return mode !== '' && others.some(isRival) ? `${folder === '.' ? 'steps' : folder}-${mode}` : folder;
  });
}

function isNamedIn(text: string, { name, steps: [first] }: Sequence): boolean {
  if (name === '.' || first?.mode) {
    if (text.split(/[\s`'"()[\]]+/).some((word) => word.replace(/^(?:\.|\{[\w-]+\})\//, '') === first?.id)) return true;
  }
  return text
    .split(/[^\w./-]+/)
    .some((word) => `/${word}/`.includes(`/${name}/`) && word.includes('/') && name !== '.');
}

function readStep({ name, folder, ...file }: StepFile, limits: Limits, diagnostics: Diagnostic[]): Step {
  const empty = inlineStep({ ...file, id: name, title: file.slug, line: 1, body: '' });
  try {
    const document = readDocument(file.path, limits, { firstLineOnly: true });
    const skills = readDeclaredNames(
      file.path,
      document.fields.filter(({ key }) => key !== 'templates'),
    );
    diagnostics.push(...document.diagnostics, ...skills.diagnostics);
    const title = findHeadings(document.body)[0]?.title ?? file.slug;
    return { ...empty, title, body: trimBlankLines(document.body), values: document.data, skills };
  } catch (failure) {
    diagnostics.push(skippedFile(file.path, failure));
    return { ...empty, failure };
  }
}
