import { basename, dirname, join } from 'node:path';
import { namesIn, statOrUndefined } from '../fs/paths.js';
import { compareText } from '../util/collections.js';
import { isMarkdown, isWorkflowEntry } from './kinds.js';

/** What the name of a step file says, as in `step-v-02b-check.md`. */
export interface StepName {
  readonly mode: string;
  /** Undefined for a step outside the order, such as `step-oneshot.md`. */
  readonly number: number | undefined;
  readonly letter: string;
  readonly slug: string;
}

export interface StepFile extends StepName {
  readonly name: string;
  /** From the entry file's folder, which is `.`. */
  readonly folder: string;
  readonly path: string;
}

const NUMBERED = /^(step[-_ ]?(?:([a-z]{1,12})[-_])?)?(\d{1,4}(?:\.\d{1,3})?)([a-z]?)(?:[-_. ]+(.*))?$/;
const UNNUMBERED = /^step[-_](.+)$/;
const STEP_FOLDER = /(?:^|[-_])steps?(?:$|[-_])/i;
const MAX_POINTER_BYTES = 1024;

/** `isCertain` says that the text can only mean a step, so that it needs no `step-` before its number. */
export function parseStepName(text: string, isCertain: boolean): StepName | undefined {
  const stem = text.toLowerCase().replace(/\.md$/, '');
  const [, prefix, mode = '', number, letter = '', slug = ''] = NUMBERED.exec(stem) ?? [];
  if (number !== undefined) return prefix || isCertain ? { mode, number: Number(number), letter, slug } : undefined;
  const unnumbered = UNNUMBERED.exec(stem)?.[1];
  return unnumbered === undefined ? undefined : { mode: '', number: undefined, letter: '', slug: unnumbered };
}

/** Whether a skill has step files, or is no more than a pointer to a workflow file beside it. */
export function isStepSkill(path: string): boolean {
  const names = namesIn(dirname(path));
  const isPointer = names.some(isWorkflowEntry) && (statOrUndefined(path)?.size ?? 0) <= MAX_POINTER_BYTES;
  return isPointer || findStepFiles(path, names).length > 0;
}

/** The step files beside an entry file and in its step folders, in order. `names` are those in its folder. */
export function findStepFiles(entryPath: string, names = namesIn(dirname(entryPath))): StepFile[] {
  const top = dirname(entryPath);
  // Files that lie directly in `workflows` are each a workflow, and own nothing beside them.
  if (basename(top) === 'workflows' && !isWorkflowEntry(basename(entryPath))) return [];
  const files = [
    ...stepsAmong(names, top, '.'),
    ...names.filter((name) => STEP_FOLDER.test(name) && !isMarkdown(name)).flatMap((name) => stepsIn(top, name)),
  ];
  const rank = ({ number }: StepFile): number => number ?? Number.MAX_SAFE_INTEGER;
  return files.some(({ number }) => number !== undefined)
    ? files.sort((a, b) => rank(a) - rank(b) || compareText(a.letter, b.letter) || compareText(a.name, b.name))
    : [];
}

function stepsIn(top: string, folder: string): StepFile[] {
  const names = namesIn(join(top, folder));
  return names.some(isWorkflowEntry) ? [] : stepsAmong(names, top, folder);
}

function stepsAmong(names: readonly string[], top: string, folder: string): StepFile[] {
  return names.flatMap((name) => {
    const parsed = isMarkdown(name) ? parseStepName(name, folder !== '.') : undefined;
    return parsed ? { ...parsed, name, folder, path: join(top, folder, name) } : [];
  });
}
