import { basename, dirname, join } from 'node:path';
import { type Diagnostic, skippedFile } from '../../errors/diagnostics.js';
import { fileError, hasCode } from '../../errors/skillfold-error.js';
import type { Guard } from '../../fs/guard.js';
import { isFile } from '../../fs/paths.js';
import { readText } from '../../fs/read-file.js';
import { readDeclaredNames } from '../../items/declared-names.js';
import { isMarkdown, isSkillFile } from '../../items/kinds.js';
import { findStepFiles, type StepFile } from '../../items/step-files.js';
import { readDocument } from '../../text/frontmatter/read.js';
import { findHeadings, trimBlankLines } from '../../text/markdown.js';
import { compareText, groupBy, narrow } from '../../util/collections.js';
import { paragraphs } from '../../util/wording.js';
import { type Definition, inlineStep, type Sequence, type Step, straightSequence } from '../definition.js';
import { CONTROL_KEYS, readControls, unknownKeys, variablesIn } from './step-controls.js';
import { StepFileSequence } from './step-order.js';
import { splitAtStepTags } from './step-tags.js';

const INSTRUCTIONS_FILES = ['instructions.md', 'instructions.xml'];
const STEP_KEYS = ['name', 'description', 'title', 'skills', 'nextStepFile', ...CONTROL_KEYS];

/** Reads a Markdown entry file or a SKILL.md. Without step files, the steps are in its text or in a file it names. */
export function readMarkdownWorkflow(path: string, guard: Guard): Definition {
  const document = readDocument(path, guard, { firstLineOnly: !isSkillFile(basename(path)) });
  const { data: values, body, bodyLine } = document;
  const filed = readStepFiles(
    path,
    { instructions: trimBlankLines(body), values, diagnostics: document.diagnostics },
    guard,
  );
  if (filed) return filed;

  const own = splitAtStepTags(body, path, bodyLine);
  const named = INSTRUCTIONS_FILES.filter((name) => body.includes(name)).map((name) => join(dirname(path), name));
  const other = own.steps.length === 1 ? named.find(isFile) : undefined;
  const tagged = other ? splitAtStepTags(readText(other, guard).text, other) : own;
  if (tagged.steps.length === 0) {
    throw fileError('INVALID_FILE', 'is empty, and has no step files', {
      path: other ?? path,
      hint: 'Add steps/step-01-NAME.md.',
    });
  }
  const skills = readDeclaredNames(path, document.fields);
  return {
    instructions: paragraphs([other && trimBlankLines(body), tagged.instructions]),
    values,
    sequences: [straightSequence(tagged.steps.map((step) => ({ ...step, skills })))],
    diagnostics: [...document.diagnostics, ...skills.diagnostics, ...tagged.diagnostics],
  };
}

/** Builds a definition from an entry file and the step files next to it. Undefined if there are none. */
export function readStepFiles(
  path: string,
  entry: Omit<Definition, 'sequences'>,
  guard: Guard,
): Definition | undefined {
  const diagnostics = [...entry.diagnostics];
  const sequences = [...groupIntoSets(findStepFiles(path))]
    .sort(([a], [b]) => compareText(a, b))
    .map(
      ([name, members]) =>
        new StepFileSequence(
          name,
          members.map((file) => readStep(file, guard, diagnostics)),
        ),
    )
    .filter(({ steps }) => steps.length > 0);
  // Several entry files may share a folder, so prefer the sequences that this one mentions.
  const text = `${Object.values(entry.values)
    .filter((value) => typeof value === 'string')
    .join(' ')}\n${entry.instructions}`;
  const own = narrow(sequences, [(sequence) => isNamedIn(text, sequence)]);
  return own.length > 0 ? { ...entry, sequences: own, diagnostics } : undefined;
}

/** Groups step files by folder, and also by mode if a folder has a separate first step for each mode. */
function groupIntoSets(files: readonly StepFile[]): Map<string, StepFile[]> {
  const folders = groupBy(files, ({ folder }) => folder);
  return groupBy(files, ({ folder, mode }) => {
    const others = folders.get(folder) ?? [];
    const isOtherFirstStep = (other: StepFile): boolean => other.mode !== mode && other.number === others[0]?.number;
    return mode !== '' && others.some(isOtherFirstStep) ? `${folder === '.' ? 'steps' : folder}-${mode}` : folder;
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

function readStep({ name, folder, ...file }: StepFile, guard: Guard, diagnostics: Diagnostic[]): Step {
  const empty = inlineStep({ ...file, id: name, title: file.slug, line: 1, body: '' });
  try {
    const document = readDocument(file.path, guard, { firstLineOnly: true });
    const skills = readDeclaredNames(
      file.path,
      document.fields.filter(({ key }) => key !== 'templates'),
    );
    const { controls, diagnostics: malformed } = readControls(
      file.path,
      document.fields.filter(({ key, value }) => key !== 'next' || !isStepLink(value)),
    );
    const unexplained = document.fields.filter(({ value }) => !namesFiles(value));
    const used = variablesIn([document.body, JSON.stringify(document.data)]);
    diagnostics.push(...document.diagnostics, ...skills.diagnostics, ...malformed);
    diagnostics.push(...unknownKeys(file.path, unexplained, STEP_KEYS, used));
    const title = findHeadings(document.body)[0]?.title ?? file.slug;
    return { ...empty, title, body: trimBlankLines(document.body), values: document.data, skills, controls };
  } catch (failure) {
    // One step that is too large costs only itself. When all together are, none after it could be read.
    if (hasCode(failure, 'LIMIT_EXCEEDED') && failure.path !== file.path) throw failure;
    diagnostics.push(skippedFile(file.path, failure));
    return { ...empty, failure };
  }
}

/** `next` with a file, or a list of files, sets the order as `nextStepFile` does. */
function isStepLink(value: unknown): boolean {
  return Array.isArray(value) || (typeof value === 'string' && isMarkdown(value));
}

/** BMAD's steps list their files in the frontmatter, whether or not their text uses them. */
function namesFiles(value: unknown): boolean {
  return /[/\\{]\w|\w\.[a-z]{2,4}"/i.test(JSON.stringify(value) ?? '');
}
