import { isMarkdown } from '../items/kinds.js';
import { parseStepName } from '../items/step-files.js';
import { firstMatches } from '../util/collections.js';
import type { Sequence, Step } from './definition.js';

/** An entry of `stepsCompleted`. */
export type CompletedStep = string | number;

/** The steps that a text could mean: as a file name, stem or slug, or as a number with or without its letter. */
export function stepsCalled(written: CompletedStep, steps: readonly Step[]): Step[] {
  const text = (String(written).split(/[/\\]/).at(-1) ?? '').trim().toLowerCase();
  const name = parseStepName(text, true);
  const isNumbered = (step: Step): boolean => name?.number !== undefined && step.number === name.number;
  const isSpelt = (label: unknown): boolean =>
    typeof label === 'string' && label !== '' && label.toLowerCase().replaceAll(' ', '-') === text.replaceAll(' ', '-');
  const tests: ((step: Step) => boolean)[] = [
    ({ id }) => id === String(written),
    ({ id }) => id.toLowerCase() === text || id.toLowerCase() === `${text}.md`,
    ({ slug }) => slug !== '' && slug === text,
    ({ id }) => text !== '' && Number(id) === Number(text),
    // Agents sometimes extend a slug, as in `step-05-domain-skipped`.
    (step) =>
      isNumbered(step) &&
      step.letter === name?.letter &&
      (name.slug === '' || (step.mode === name.mode && `${name.slug}-`.startsWith(`${step.slug}-`))),
    (step) => isNumbered(step) && name?.letter === '' && name.slug === '',
    ({ title }) => isSpelt(title),
    ({ values }) => isSpelt(values.name) || isSpelt(values.title),
  ];
  return firstMatches(steps, tests);
}

/** Formats a step for `stepsCompleted` in the style of the previous entry, or else as a number, as BMAD expects. */
export function entryFor(step: Step, { steps }: Sequence, earlier: readonly CompletedStep[]): CompletedStep {
  const { id, number, letter, slug } = step;
  const model = String(earlier.at(-1) ?? 0);
  const inStyle = (numeric: string): CompletedStep =>
    typeof earlier.at(-1) === 'string' ? numeric : numberOrText(numeric);
  if (!isMarkdown(id)) return inStyle(id);
  if (isMarkdown(model)) return model.slice(0, model.lastIndexOf('/') + 1) + id;

  const stem = id.slice(0, -'.md'.length);
  const digits = String(number).padStart(/^(?:step-)?0\d/i.test(model) ? 2 : 1, '0');
  const forms = /^\d[\d.]*[a-z]?$/.test(model)
    ? [inStyle(digits), digits + letter]
    : /^step-\d+[a-z]?$/i.test(model)
      ? [`step-${digits}${letter}`]
      : [parseStepName(model, true) ? stem : slug];
  const isClear = (form: CompletedStep): boolean =>
    !earlier.map(String).includes(String(form)) && stepsCalled(form, steps).includes(step);
  return forms.find(isClear) ?? stem;
}

/** Converts to a number only if that loses nothing: `3` becomes a number, while `03` and `3b` stay text. */
export function numberOrText(text: string): CompletedStep {
  return String(Number(text)) === text ? Number(text) : text;
}

/** Whether an entry says more than a number, and so can tell one workflow from another. */
export function hasSlug(entry: CompletedStep): boolean {
  return /[a-z]{3}/i.test(String(entry).replace(/^step|\.md$/gi, ''));
}
